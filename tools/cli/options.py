"""Options that commands of several features share. Each is a decorator."""

from collections.abc import Callable

import click

from ...realtime import defaults
from .parameter_types import SCORE, SizeType

type CommandFunction = Callable[..., None]
type OptionDecorator = Callable[[CommandFunction], CommandFunction]


def combine_options(*options: OptionDecorator) -> OptionDecorator:
    """Return one decorator that adds all `options`, in this order in the help text."""

    def add_options(function: CommandFunction) -> CommandFunction:
        for add_option in reversed(options):
            function = add_option(function)
        return function

    return add_options


def format_size(size_wh: tuple[int, int]) -> str:
    """Return `size_wh` as the user types it, such as 1280x720."""
    width, height = size_wh
    return f"{width}x{height}"


def create_camera_size_option(default_description: str) -> OptionDecorator:
    """Return `--camera-size`. Its default is None, which the help text explains as `default_description`."""
    help_text = f"The frame size to request from a camera.  [default: {default_description}]"
    return click.option("--camera-size", "camera_size_wh", type=SizeType(int, 120, 8192), help=help_text)


def create_method_option(default: str | None = defaults.DEFAULT_METHOD) -> OptionDecorator:
    """Return `--method`. A `default` of None stands for the profile's method."""
    help_text = "How the eyes are found."
    if default is None:
        help_text += f"  [default: the profile's, or {defaults.DEFAULT_METHOD}]"
    return click.option("--method", type=click.Choice(defaults.METHOD_NAMES), default=default, help=help_text)


camera_size_option = create_camera_size_option(format_size(defaults.DEFAULT_CAMERA_SIZE_WH))
engine_option = click.option(
    "--engine",
    type=click.Choice(defaults.ENGINE_NAMES),
    default=defaults.DEFAULT_ENGINE,
    help="What runs the networks; auto takes the faster.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of the table.")
min_score_option = click.option(
    "--min-score", type=SCORE, default=defaults.DEFAULT_MIN_SCORE, help="Leave out what scores lower."
)
source_argument = click.argument("source_name", metavar="SOURCE")
optional_source_argument = click.argument("source_name", metavar="[SOURCE]", required=False)

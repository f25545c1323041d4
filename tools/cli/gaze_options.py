"""The options of the commands that calibrate or track gaze."""

from typing import TYPE_CHECKING, Any

import click

from ...realtime import defaults
from .options import OptionDecorator, combine_options, create_camera_size_option, format_size
from .parameter_types import PATH, ColorType, NumberRange, SizeType
from .usage import reject_options

if TYPE_CHECKING:
    from ...realtime.gaze.procedure.config import CalibrationConfig

MIN_LENGTH_MM = 50
MAX_LENGTH_MM = 10_000

profile_camera_size_option = create_camera_size_option(
    f"the profile's, or {format_size(defaults.DEFAULT_CAMERA_SIZE_WH)}"
)
distance_option = click.option(
    "--distance-mm", type=NumberRange(MIN_LENGTH_MM, MAX_LENGTH_MM), help="From the eyes to the screen, if measured."
)
screen_mm_option = click.option(
    "--screen-mm",
    type=SizeType(float, MIN_LENGTH_MM, MAX_LENGTH_MM),
    help="The screen's size in millimeters, if known.",
)
self_paced_option = click.option("--self-paced", is_flag=True, help="Each dot waits for Space or a click.")
background_option = click.option(
    "--background",
    "background_color",
    type=ColorType(),
    default=defaults.DEFAULT_BACKGROUND.removeprefix("#"),
    help="The color behind the dots.",
)


def create_trainer_option(default: str | None = defaults.DEFAULT_TRAINER) -> OptionDecorator:
    """Return `--trainer`. A `default` of None stands for the profile's optimizer."""
    help_text = "What fits the calibration."
    if default is None:
        help_text += f"  [default: the profile's, or {defaults.DEFAULT_TRAINER}]"
    return click.option("--trainer", type=click.Choice(defaults.TRAINER_NAMES), default=default, help=help_text)


def create_calibration_options(*, allow_self_paced: bool = True) -> OptionDecorator:
    """Return the options of a live calibration. Each parameter has the name of a field of `CalibrationConfig`."""
    options = [
        click.option(
            "--monitor", metavar="NUMBER|NAME", help="Where to calibrate, counted from 1.  [default: the main one]"
        ),
        click.option(
            "--points",
            "target_count",
            type=click.Choice(defaults.TARGET_COUNTS),
            default=defaults.DEFAULT_TARGET_COUNT,
            help="Calibration dots.",
        ),
        click.option("--dots", "targets_path", type=PATH, help="Your own dots instead: a CSV of x,y."),
        click.option("--head-step", is_flag=True, help="Add a dot to watch while moving your head."),
        click.option("--pursuit", is_flag=True, help="Add a moving dot to follow for 20 s."),
        click.option(
            "--dot-seconds",
            "target_duration_s",
            type=NumberRange(0.8, 30),
            default=defaults.DEFAULT_TARGET_DURATION_S,
            help="How long each dot is shown.",
        ),
    ]
    if allow_self_paced:
        options.append(self_paced_option)
    return combine_options(*options, background_option)


def create_calibration_config(method: str | None, **calibration_options: Any) -> CalibrationConfig:
    """Return the configuration for `calibration_options`, or raise a usage error if one would have no effect."""
    from ...realtime.gaze.procedure.config import CalibrationConfig

    config = CalibrationConfig(**calibration_options)
    if method == "hough":
        reject_options("has no effect with --method hough, which does not measure the head's rotation", "head_step")
    if config.targets_path:
        reject_options("has no effect with --dots", "target_count")
    return config

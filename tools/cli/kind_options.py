"""The options that apply only to some kinds. Each parameter has the name of a keyword of those kinds' `prepare`."""

from typing import Any

import click

from ...realtime import defaults
from ...realtime.kinds import Kind, find_kinds_with_option
from .options import combine_options, create_method_option
from .parameter_types import PATH, NumberRange
from .usage import is_option_given, reject_options

model_option = click.option("--model", type=PATH, help="The directory of a model that you have trained.")
dog_tracker_options = combine_options(
    click.option(
        "--tolerance",
        type=NumberRange(0.01, 1),
        default=defaults.DEFAULT_TOLERANCE,
        help="How uneven a facing dog's face may look.",
    ),
    click.option(
        "--landmarks",
        type=click.Choice(defaults.LANDMARK_METHODS),
        default=defaults.DEFAULT_LANDMARK_METHOD,
        help="What finds a dog's eyes, ears and muzzle.",
    ),
)
detection_options = combine_options(model_option, create_method_option(), dog_tracker_options)


def select_kind_options(kind: Kind, **options: Any) -> dict[str, Any]:
    """Return those of `options` that `kind` takes.

    Raises:
        click.UsageError: If the user gave an option of another kind, or `kind` requires a model and has none.
    """
    if kind.requires_model and not options.get("model"):
        train_command = "keypoints train" if kind.name == "keypoints" else "train"
        raise click.UsageError(
            f"{kind.name.title()} need --model, the directory that `eyecontact {train_command}` wrote."
        )
    for name in options:
        if name not in kind.option_names and is_option_given(name):
            kind_names = sorted(find_kinds_with_option(name), reverse=True)
            reject_options(f"is only for {' and '.join(kind_names)}", name)
    return kind.select_options(**options)

"""`eyecontact bench`."""

from pathlib import Path

import click

from ...realtime.kinds import list_kinds, load_kind
from .kind_options import model_option, select_kind_options
from .options import engine_option, optional_source_argument
from .parameter_types import NumberRange, SizeType
from .usage import reject_options


@click.command()
@optional_source_argument
@click.option(
    "--kind",
    "kind_names",
    type=click.Choice(list_kinds("bench")),
    multiple=True,
    help="Only this one; may be repeated.  [default: all, or that of --model]",
)
@model_option
@click.option("--profile", "profile_name", metavar="NAME|FILE", help="Of the person in SOURCE, to time gaze on it.")
@click.option(
    "--size", "size_wh", type=SizeType(int, 120, 4096), help="Of the simulated video or a camera.  [default: 640x480]"
)
@click.option("--seconds", "duration_s", type=NumberRange(0.1, 600), default=3, help="For each kind.")
@engine_option
def bench(
    source_name: str | None,
    kind_names: tuple[str, ...],
    model: Path | None,
    profile_name: str | None,
    size_wh: tuple[int, int] | None,
    duration_s: float,
    engine: str,
) -> None:
    """Time each stage of each kind on this machine.

    Without SOURCE, it uses a video of a simulated person. Close other programs first.

    \b
    Examples:
      eyecontact bench
      eyecontact bench 0 --kind eyes --size 1280x720
      eyecontact bench mouse.mp4 --model mouse-model
    """
    from ..bench.summary import generate_timing_tables

    if source_name is None:
        reject_options("needs a SOURCE that shows its person", "profile_name")
    elif Path(source_name).is_file() or Path(source_name).is_dir():
        reject_options("has no effect on a file", "size_wh")
    kinds = [load_kind(name, "bench") for name in kind_names]
    if (kinds or model) and not any(kind.requires_profile for kind in kinds):
        reject_options("is only for --kind gaze", "profile_name")
    for kind in kinds:
        if kind.requires_model:
            select_kind_options(kind, model=model)  # raises if `model` is missing
    for table in generate_timing_tables(source_name, kind_names, model, profile_name, size_wh, duration_s, engine):
        click.echo(table)

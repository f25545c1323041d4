"""`eyecontact watch`."""

from pathlib import Path

import click

from ...realtime.kinds import infer_model_kind, list_kinds, load_kind
from .kind_options import model_option, select_kind_options
from .options import camera_size_option, engine_option, min_score_option

KIND_NAMES = list_kinds("watch")
DEFAULT_KIND_NAME = "hands"


@click.command()
@click.argument("args", metavar=f"[{'|'.join(KIND_NAMES)}] [SOURCE]", nargs=-1)
@model_option
@min_score_option
@camera_size_option
@engine_option
def watch(
    args: tuple[str, ...], model: Path | None, min_score: float, camera_size_wh: tuple[int, int] | None, engine: str
) -> None:
    """Show hands, piths or your own model's objects or keypoints in a live window.

    SOURCE is the first camera unless given.

    \b
    Examples:
      eyecontact watch hands
      eyecontact watch belt.mp4 --model parts-model
    """
    from ...realtime.gui.detection_launcher import run_detection_window
    from ...realtime.sources.profile_source import open_source_for_profile

    kind_name, source_name = _parse_arguments(args, model)
    kind = load_kind(kind_name, "watch")
    processor_factory = kind.prepare(engine, min_score, **select_kind_options(kind, model=model))
    source = open_source_for_profile(source_name, None, camera_size_wh)
    run_detection_window(source, processor_factory, model.resolve().name if model else kind_name)


def _parse_arguments(args: tuple[str, ...], model: Path | None) -> tuple[str, str | None]:
    """Return the names of the kind and the source. Both arguments are optional, and `model` implies a kind."""
    source_names = list(args)
    if args and args[0] in KIND_NAMES:
        kind_name = source_names.pop(0)
    elif args and args[0] in list_kinds("detect"):
        raise click.UsageError("Eyes and dogs have windows of their own: `eyecontact track` and `eyecontact dogs`.")
    else:
        kind_name = infer_model_kind(model) if model else DEFAULT_KIND_NAME
    if len(source_names) > 1:
        raise click.UsageError(f"Give one of {', '.join(KIND_NAMES)}, and then at most one source.")
    return kind_name, source_names[0] if source_names else None

"""`eyecontact detect`."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from ...realtime.kinds import list_kinds, load_kind
from .kind_options import detection_options, select_kind_options
from .options import camera_size_option, engine_option, min_score_option, source_argument
from .parameter_types import PATH
from .progress import show_progress


@click.command()
@click.argument("kind_name", type=click.Choice(list_kinds("detect")))
@source_argument
@min_score_option
@click.option(
    "--draw", "annotated_path", type=PATH, help="Also save annotated frames: a directory, a .jpg or .png, or a .mp4."
)
@detection_options
@camera_size_option
@engine_option
def detect(
    kind_name: str,
    source_name: str,
    min_score: float,
    annotated_path: Path | None,
    camera_size_wh: tuple[int, int] | None,
    engine: str,
    **kind_options: Any,
) -> None:
    """Print what is in each frame, as one JSON line per frame.

    \b
    Examples:
      eyecontact detect eyes interview.mp4 > eyes.jsonl
      eyecontact detect hands signing.mp4 --draw hands.mp4
      eyecontact detect objects photos --model parts-model
    """
    from ...realtime import api
    from ...realtime.sources.profile_source import open_source_for_profile

    kind = load_kind(kind_name, "detect")
    options = select_kind_options(kind, **kind_options)
    source = open_source_for_profile(source_name, None, camera_size_wh)
    with ExitStack() as stack:
        result_handlers = [stack.enter_context(show_progress(lambda: source.frame_count, prints_results=True))]
        if annotated_path:
            from ...realtime.visualization.annotated_output import open_annotated_output

            result_handlers.append(stack.enter_context(open_annotated_output(annotated_path, source)))
        results = api.detect(kind_name, source, min_score=min_score, engine=engine, keep_all=True, **options)
        for result in stack.enter_context(closing(results)):
            # The line includes its newline, so that Ctrl-C cannot interrupt between two writes.
            print(kind.output_format.format_result(result), end="")
            for handle_result in result_handlers:
                handle_result(result)

"""The commands that track keypoints in videos, and measure the tracks."""

import logging
from contextlib import closing
from pathlib import Path
from threading import Event

import click

from ....realtime.defaults import DEFAULT_MIN_SCORE
from ..options import camera_size_option, engine_option, min_score_option, source_argument
from ..parameter_types import EXISTING_FILE, PATH, SCORE, NumberRange
from ..progress import show_progress
from .options import model_option

log = logging.getLogger(__name__)

_arena_option = click.option(
    "--arena", "arena_path", metavar="FILE", type=PATH, help="The scale and zones that `keypoints arena` saved."
)


# The flags from --draw to --overwrite have the names of the fields of `TrackingOptions`.
@click.command()
@source_argument
@model_option
@click.option(
    "--out",
    "output_directory",
    metavar="FOLDER",
    type=PATH,
    required=True,
    help="For the results, named after each video.",
)
@_arena_option
@click.option("--draw", is_flag=True, help="Also save the video with the points drawn on.")
@click.option("--maps", is_flag=True, help="Also save each frame's heatmaps, as a TIFF with one page per point.")
@click.option("--hdf5", is_flag=True, help="Also save the table as HDF5.")
@click.option("--overwrite", is_flag=True, help="Replace earlier results.")
@min_score_option
@camera_size_option
@engine_option
def track(
    source_name: str,
    model_directory: Path,
    output_directory: Path,
    arena_path: Path | None,
    min_score: float,
    camera_size_wh: tuple[int, int] | None,
    engine: str,
    **output_flags: bool,
) -> None:
    """Track a video, a directory of videos or images, or a camera until Ctrl-C."""
    from ....realtime.keypoints.tracker import KeypointTrackerFactory
    from ....realtime.sources.profile_source import open_source_for_profile
    from ...keypoints.arena import load_arena
    from ...keypoints.video_inference import TrackingOptions, open_sources, track_sources

    tracker_factory = KeypointTrackerFactory(model_directory, min_score, engine)
    options = TrackingOptions(load_arena(arena_path), **output_flags)
    sources = open_sources(source_name, lambda name: open_source_for_profile(name, None, camera_size_wh))

    def get_frame_count() -> int | None:
        return next(iter(sources.values())).frame_count if len(sources) == 1 else None

    with show_progress(get_frame_count) as on_frame:
        track_sources(sources, tracker_factory, output_directory, options, on_frame)


@click.command()
@click.argument("table_path", metavar="TRACKS.csv", type=EXISTING_FILE)
@_arena_option
@click.option(
    "--fps", "frame_rate_hz", type=NumberRange(0.001, 1e6), help="Frames per second, instead of the recorded times."
)
@click.option(
    "--min-score", type=SCORE, help=f"Leave out what scores lower.  [default: as tracked, or {DEFAULT_MIN_SCORE}]"
)
def measure(table_path: Path, arena_path: Path | None, frame_rate_hz: float | None, min_score: float | None) -> None:
    """Print each point's distance, speed and time in zones, as CSV.

    The table is one that `keypoints track` or DeepLabCut wrote.
    """
    from ...keypoints.arena import load_arena
    from ...keypoints.motion_metrics import compute_motion_metrics
    from ...keypoints.predictions import open_predictions
    from ...keypoints.track_metadata import read_track_metadata

    arena = load_arena(arena_path)
    metadata = read_track_metadata(table_path)
    if metadata and metadata.frame_size_wh:
        arena.check_frame_size(metadata.frame_size_wh, table_path)
    if metadata and not metadata.complete:
        log.warning("The tracking of %s was cut short, so these are the measures of only a part.", table_path)
    if min_score is None:
        # `keypoints track` has already applied its threshold: a point below it has no coordinates.
        min_score = 0 if metadata else DEFAULT_MIN_SCORE
    with open_predictions(table_path, frame_rate_hz) as (point_names, rows):
        metrics = compute_motion_metrics(point_names, rows, arena, min_score)
    if not metrics.total_s:
        raise click.ClickException(f"{table_path} spans no time. If its frames are images, give their rate with --fps.")
    click.echo(metrics.format_csv(), nl=False)


@click.command()
@source_argument
@click.option("--out", "arena_path", metavar="FILE", type=PATH, required=True, help="Changed, if it exists.")
@camera_size_option
def arena(source_name: str, arena_path: Path, camera_size_wh: tuple[int, int] | None) -> None:
    """Set the scale with two clicks, and draw zones, on a source's first frame."""
    from ....realtime.gui.application import run_until_closed, start_application
    from ....realtime.sources.profile_source import open_source_for_profile

    source = open_source_for_profile(source_name, None, camera_size_wh)
    with closing(source.frames(Event())) as frames:
        first_image = next(frames).bgr()
    start_application()
    from ...keypoints.gui.arena_window import ArenaWindow  # only after Qt has started successfully

    run_until_closed(ArenaWindow(first_image, arena_path))

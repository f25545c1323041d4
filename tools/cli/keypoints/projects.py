"""The commands that create, change and export a keypoint project."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..options import combine_options, engine_option
from ..parameter_types import EXISTING_PATH, PATH
from ..progress import show_progress
from ..usage import is_option_given
from .options import project_argument

if TYPE_CHECKING:
    from ...keypoints.project import Project

log = logging.getLogger(__name__)

_media_argument = click.argument("media_paths", metavar="[VIDEO|FOLDER]...", type=EXISTING_PATH, nargs=-1)
# Each parameter has the name of a keyword of `parse_skeleton`.
_skeleton_options = combine_options(
    click.option("--points", metavar="NAME,NAME", help="The points to label, in order."),
    click.option("--skeleton", "edges", metavar="NAME:NAME,...", help="Lines to draw between them."),
    click.option("--pairs", metavar="NAME:NAME,...", help="Left and right counterparts.  [default: by their names]"),
)
_frame_selection_options = combine_options(
    click.option(
        "--frames", "frame_count", type=click.IntRange(0, 10_000), default=50, help="How many frames to pick in all."
    ),
    click.option(
        "--pick",
        "selection_method",
        type=click.Choice(["kmeans", "even", "random"]),
        default="kmeans",
        help="kmeans seeks variety.",
    ),
)


@click.command()
@project_argument
@_media_argument
@_skeleton_options
@_frame_selection_options
def new(
    project_path: Path, media_paths: tuple[Path, ...], frame_count: int, selection_method: str, **skeleton_options: Any
) -> None:
    """Make a project, and pick frames to label.

    A FOLDER holds videos or images.
    """
    from ...keypoints.project_store import create_project
    from ...keypoints.skeleton_text import parse_skeleton

    if not media_paths or not skeleton_options["points"]:
        raise click.UsageError("Give a new directory for the project, a video or a directory of images, and --points.")
    with create_project(project_path, parse_skeleton(**skeleton_options)) as project:
        _add_frames(project, media_paths, frame_count, selection_method)


@click.command()
@project_argument
@_media_argument
@_skeleton_options
@_frame_selection_options
def add(
    project_path: Path, media_paths: tuple[Path, ...], frame_count: int, selection_method: str, **skeleton_options: Any
) -> None:
    """Add videos or frames to a project, or change its points.

    With no video, more frames are picked from those that it has. A video that has moved is recognized. --points,
    --skeleton and --pairs replace the whole list, and alone they pick no frames.
    """
    from ...keypoints.project_store import edit_project
    from ...keypoints.skeleton_text import parse_skeleton

    changes_skeleton = any(value is not None for value in skeleton_options.values())
    with edit_project(project_path) as project:
        if changes_skeleton:
            project.set_skeleton(parse_skeleton(**skeleton_options, previous=project.skeleton))
        if media_paths or not changes_skeleton or is_option_given("frame_count"):
            _add_frames(project, media_paths, frame_count, selection_method)


@click.command("import")
@click.argument("other_path", metavar="OTHER", type=PATH)
@project_argument
def import_(other_path: Path, project_path: Path) -> None:
    """Copy the frames and labels of another project into a new or existing one."""
    from ...keypoints.import_export import import_project
    from ...keypoints.project_loader import open_project

    project = import_project(open_project(other_path), project_path)
    log.info(
        "%s has %d frames, of which %d are labeled.", project_path, len(project.frames), len(project.labeled_frames)
    )


@click.command()
@project_argument
@click.option("--out", "output_directory", metavar="FOLDER", type=PATH, required=True, help="A new directory.")
@click.option("--format", "format_name", type=click.Choice(["coco", "deeplabcut"]), default="coco")
def export(project_path: Path, output_directory: Path, format_name: str) -> None:
    """Write the labeled frames for other programs."""
    from ....engines.common.atomic_files import create_directory_atomically
    from ...keypoints.import_export import export_project
    from ...keypoints.project_loader import open_project

    with create_directory_atomically(output_directory) as directory:
        frame_count = export_project(open_project(project_path), directory, format_name)
    log.info("Wrote %d labeled frames to %s.", frame_count, output_directory)


@click.command()
@click.argument("project_path", metavar="[PROJECT]", type=PATH, required=False)
@click.option("--assist/--no-assist", default=True, help="Propose points once 10 frames are labeled.")
@engine_option
def label(project_path: Path | None, assist: bool, engine: str) -> None:
    """Open the window: label, train, review and track."""
    from ....realtime.gui.application import run_until_closed, start_application

    start_application()
    from ...keypoints.gui.main_window import KeypointWindow  # only after Qt has started successfully

    window = KeypointWindow(assist=assist, engine=engine)
    if project_path:
        window.open_project(project_path)
    run_until_closed(window)


def _add_frames(project: Project, media_paths: tuple[Path, ...], frame_count: int, selection_method: str) -> None:
    """Add frames from `media_paths` to `project`; without paths, from the media that it already has."""
    from ...keypoints.frame_selection import select_frames
    from ...keypoints.media import add_media_sources, get_available_sources

    media_sources = add_media_sources(project, media_paths) if media_paths else get_available_sources(project)
    with show_progress() as on_frame:
        frames = select_frames(project, media_sources, frame_count, selection_method, on_frame)
        project.add_frames(frames)
    log.info("Picked %d frames. Label them with: eyecontact keypoints label PROJECT", len(frames))

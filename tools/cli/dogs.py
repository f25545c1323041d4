"""`eyecontact dogs`."""

import logging
from typing import TYPE_CHECKING, Any

import click

from ...realtime import defaults
from .kind_options import dog_tracker_options
from .options import create_camera_size_option, engine_option, optional_source_argument
from .parameter_types import DurationType
from .progress import show_progress
from .usage import reject_options

if TYPE_CHECKING:
    from ...realtime import Source

log = logging.getLogger(__name__)


# The options from --dogs to --landmarks have the names of the fields of `CaptureSettings`.
@click.command()
@optional_source_argument
@click.option(
    "--out", "output_directory", metavar="FOLDER", help="Where the photos go.  [default: eyecontact, in your pictures]"
)
@click.option("--headless", is_flag=True, help="No window and no sound: print each photo's path at the end.")
@click.option(
    "--dogs",
    type=click.IntRange(1, defaults.MAX_DOG_COUNT),
    default=defaults.DEFAULT_DOG_COUNT,
    help="Wait for at least this many dogs.",
)
@click.option("--photos", type=click.IntRange(1), default=defaults.DEFAULT_PHOTO_COUNT, help="Stop after this many.")
@click.option(
    "--between",
    "between_s",
    type=DurationType(0),
    default=f"{defaults.DEFAULT_PHOTO_INTERVAL_S:g}s",
    help="The minimum time between photos.",
)
@click.option("--for", "for_s", type=DurationType(0.1), help="Run for this long, and keep the best photos.")
@dog_tracker_options
@click.option(
    "--sound",
    metavar="NAME|FILE",
    default=defaults.DEFAULT_SOUND,
    help=f"{', '.join(defaults.SOUND_NAMES)}, or your own file.",
)
@click.option(
    "--sound-every", "sound_interval_s", type=DurationType(1), help="Play it on a timer.  [default: on the button only]"
)
@create_camera_size_option("1920x1080")  # restates `PHOTO_SIZE_WH`, whose module imports OpenCV
@engine_option
def dogs(
    source_name: str | None,
    output_directory: str | None,
    headless: bool,
    sound: str,
    sound_interval_s: float | None,
    camera_size_wh: tuple[int, int] | None,
    engine: str,
    **capture_options: Any,
) -> None:
    """Take a photo whenever every dog looks into the lens.

    SOURCE is the first camera unless given. A TIME is in seconds, or like 90s, 5m or 1h30m.

    \b
    Examples:
      eyecontact dogs --dogs 2 --sound-every 10s
      eyecontact dogs walk.mp4 --headless --out photos
    """
    from ...realtime import open_source
    from ...realtime.sources.camera import PHOTO_SIZE_WH

    if headless:
        reject_options("has no effect with --headless", "sound", "sound_interval_s")
    source = open_source(source_name, camera_size_wh or PHOTO_SIZE_WH)
    if headless:
        _photograph_headless(source, output_directory, engine, capture_options)
        return

    from ...realtime.dogs.trigger import CaptureSettings
    from ...realtime.gui.dogs.launcher import run_dog_window

    run_dog_window(source, output_directory, CaptureSettings(**capture_options), engine, sound, sound_interval_s)


def _photograph_headless(
    source: Source, output_directory: str | None, engine: str, capture_options: dict[str, Any]
) -> None:
    """Take the photos, and print their paths even after an error or Ctrl-C."""
    from ...realtime import photograph_dogs
    from ...realtime.dogs.photo_store import PhotoStore

    photo_store = PhotoStore(output_directory)
    if not source.is_recording:
        log.info("Watching %s for dogs. Ctrl-C ends it.", source.name)
    try:
        with show_progress(lambda: source.frame_count) as on_frame:
            photograph_dogs(source, photo_store, engine=engine, on_frame=on_frame, **capture_options)
    finally:
        for photo in photo_store.photos:
            click.echo(photo.path)

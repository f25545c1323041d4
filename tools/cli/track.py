"""`eyecontact track`."""

import logging
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .gaze_options import (
    create_calibration_config,
    create_calibration_options,
    create_trainer_option,
    distance_option,
    profile_camera_size_option,
)
from .options import create_method_option, engine_option, optional_source_argument
from .parameter_types import PATH, SCREEN_SIZE_PX
from .profile_selection import profile_selection_options, select_profile_location
from .progress import show_progress
from .usage import reject_options

if TYPE_CHECKING:
    from ...realtime import Recording
    from ...realtime.gaze.config import TrackerConfig
    from ...realtime.gaze.lsl import LslOutlets
    from ...realtime.gaze.profile_location import ProfileLocation

log = logging.getLogger(__name__)

OUT_OF_RANGE_WARNING_FRAME_COUNT = 20  # a live run warns once, after this many frames with the head out of range
STDOUT_PATH = Path("-")


@click.command()
@optional_source_argument
@profile_selection_options
@click.option("--headless", is_flag=True, help="No window: write one CSV row per frame.")
@click.option("--out", "output_path", type=PATH, help="Record to this CSV.  [headless default: standard output]")
@click.option("--overwrite", is_flag=True, help="Let --out replace an earlier recording.")
@click.option("--lsl", is_flag=True, help="Also stream the gaze on Lab Streaming Layer, to the local network.")
@click.option("--screen", "screen_px", type=SCREEN_SIZE_PX, help="Refuse a profile made for another size of screen.")
@create_calibration_options()
@distance_option
@profile_camera_size_option
@create_method_option(default=None)
@create_trainer_option(default=None)
@engine_option
def track(
    source_name: str | None,
    profile_name: str | None,
    participant_name: str | None,
    study_directory: Path | None,
    headless: bool,
    output_path: Path | None,
    overwrite: bool,
    lsl: bool,
    screen_px: tuple[int, int] | None,
    distance_mm: float | None,
    camera_size_wh: tuple[int, int] | None,
    method: str | None,
    trainer: str | None,
    engine: str,
    **calibration_options: Any,
) -> None:
    """Show or record where a person is looking.

    SOURCE is the profile's camera unless given. The window calibrates first if the profile is new.

    \b
    Examples:
      eyecontact track --profile lab
      eyecontact track session.mp4 --profile lab --headless --out gaze.csv
    """
    from ...calibration import Screen
    from ...calibration.profile_checks import check_screen
    from ...realtime import open_source
    from ...realtime.gaze.config import TrackerConfig
    from ...realtime.gaze.lsl import LslOutlets

    location = select_profile_location(profile_name, participant_name, study_directory)
    if output_path:
        _check_output_is_not_input(output_path, source_name, location.path)
    recording = _create_recording(location, output_path, headless=headless, overwrite=overwrite)
    outlets = LslOutlets() if lsl else None
    if screen_px:
        check_screen(location.load(), Screen(screen_px))
    tracker_config = TrackerConfig(
        profile_location=location,
        source=source_name,
        camera_size_wh=camera_size_wh,
        engine=engine,
        method=method,
        trainer=trainer,
        distance_mm=distance_mm,
    )
    if headless:
        reject_options("has no effect with --headless", *calibration_options)
        _track_headless(tracker_config, recording, outlets)
        return
    calibration_config = create_calibration_config(method, **calibration_options)
    if source_name is not None and open_source(source_name).is_recording:
        location.load()  # the window cannot calibrate on a recording, so a missing profile is reported now

    from ...realtime.gui.gaze.launcher import run_gaze_window

    run_gaze_window(tracker_config, calibration_config, recording=recording, outlets=outlets)


def _check_output_is_not_input(output_path: Path, *input_paths: str | Path | None) -> None:
    for input_path in filter(None, input_paths):
        if output_path.exists() and Path(input_path).exists() and output_path.samefile(input_path):
            raise click.UsageError(f"--out {output_path} is also an input. Choose another name.")


def _create_recording(
    location: ProfileLocation, output_path: Path | None, *, headless: bool, overwrite: bool
) -> Recording | None:
    """Return the recording to write, or None if there is none or the rows go to standard output."""
    if output_path is None:
        return location.create_recording() if headless and location.participant else None
    if headless and output_path == STDOUT_PATH:
        return None
    return location.create_recording(output_path, overwrite=overwrite)


def _track_headless(config: TrackerConfig, recording: Recording | None, outlets: LslOutlets | None) -> None:
    """Write every frame's row to `recording`, or else to standard output, and log a summary."""
    from ...realtime.gaze.gaze_csv import CSV_HEADER, format_gaze_row
    from ...realtime.gaze.session import GazeSession

    session = GazeSession(config, recording=recording, outlets=outlets)
    profile = session.load_profile()
    source = session.open_source()
    if not source.is_recording:
        log.info("Tracking %s with the profile %s. Ctrl-C ends it.", source.name, profile.name)
    frame_count = 0
    valid_count = 0
    out_of_range_count = 0
    with (
        nullcontext() if source.is_recording else suppress(KeyboardInterrupt),  # Ctrl-C is how a live run ends
        closing(session.iter_results()) as results,
        show_progress(lambda: source.frame_count, prints_results=recording is None) as on_frame,
    ):
        for result in results:
            if recording is None:
                header = "" if frame_count else CSV_HEADER
                print(header + format_gaze_row(result), end="")
            frame_count += 1
            valid_count += result.sample.valid
            if result.way_back is not None:
                out_of_range_count += 1
                if out_of_range_count == OUT_OF_RANGE_WARNING_FRAME_COUNT and result.frame.is_live:
                    log.warning(
                        "The head is out of the profile's range, so the gaze is less exact. %s.", result.way_back
                    )
            on_frame()
    destination = f" in {recording.path}" if recording else ""
    log.info(
        "%d frames%s, %d with a gaze point, by the profile %s.", frame_count, destination, valid_count, profile.name
    )
    if out_of_range_count:
        log.warning(
            "In %d of them the head was out of the profile's range. The in_range column marks them.", out_of_range_count
        )
    if frame_count and not valid_count:
        log.warning("No open eyes were seen. Check the light and that a face is in view; the status column says why.")

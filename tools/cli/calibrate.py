"""`eyecontact calibrate`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .gaze_options import (
    create_calibration_config,
    create_calibration_options,
    create_trainer_option,
    distance_option,
    profile_camera_size_option,
    screen_mm_option,
)
from .options import create_method_option, engine_option, optional_source_argument
from .parameter_types import PATH, SCREEN_SIZE_PX
from .profile_selection import profile_selection_options, select_profile_location
from .progress import show_progress
from .usage import reject_options

if TYPE_CHECKING:
    from ...calibration import Profile
    from ...realtime.gaze.profile_location import ProfileLocation

log = logging.getLogger(__name__)

_POOR_QUALITY_ADVICE = "Check that the targets match the frames, and that the eyes are well lit"


@click.command()
@optional_source_argument
@profile_selection_options
@create_calibration_options()
@click.option("--save-video", "video_directory", metavar="FOLDER", type=PATH, help="Keep the video and targets.")
@click.option("--targets", "recorded_targets_path", type=PATH, help="Calibrate from a recording: a CSV of frame,x,y.")
@click.option("--screen", "screen_px", type=SCREEN_SIZE_PX, help="With --targets: the screen's size in pixels.")
@screen_mm_option
@distance_option
@profile_camera_size_option
@create_method_option()
@create_trainer_option()
@engine_option
def calibrate(
    source_name: str | None,
    profile_name: str | None,
    participant_name: str | None,
    study_directory: Path | None,
    video_directory: Path | None,
    recorded_targets_path: Path | None,
    screen_px: tuple[int, int] | None,
    screen_mm: tuple[float, float] | None,
    distance_mm: float | None,
    camera_size_wh: tuple[int, int] | None,
    method: str,
    trainer: str,
    engine: str,
    **calibration_options: Any,
) -> None:
    """Follow the dots, and save a profile.

    An existing profile is replaced only when the new calibration succeeds.

    \b
    Examples:
      eyecontact calibrate --profile lab --points 4
      eyecontact calibrate dots.mp4 --targets dots.csv \\
        --screen 1920x1080 --profile lab
    """
    from ...calibration import Screen
    from ...calibration.storage.profile_files import check_replaceable
    from ...realtime import api, open_source

    location = select_profile_location(profile_name, participant_name, study_directory)
    assert location.path is not None
    check_replaceable(location.path)
    if recorded_targets_path is None:
        reject_options("needs --targets: a live calibration measures the monitor", "screen_px")
        if open_source(source_name).is_recording:
            raise click.UsageError(
                f"{source_name} is a recording. Say where the dots were, with --targets and --screen."
            )
        from ...realtime.gaze.config import TrackerConfig
        from ...realtime.gaze.procedure.config import ProcedureKind
        from ...realtime.gaze.procedure.video_recorder import CalibrationVideoRecorder
        from ...realtime.gui.gaze.launcher import run_gaze_window

        tracker_config = TrackerConfig(
            profile_location=location,
            source=source_name,
            camera_size_wh=camera_size_wh,
            engine=engine,
            method=method,
            trainer=trainer,
            distance_mm=distance_mm,
        )
        run_gaze_window(
            tracker_config,
            create_calibration_config(method, screen_mm=screen_mm, **calibration_options),
            initial_procedure=ProcedureKind.CALIBRATION,
            video_recorder=CalibrationVideoRecorder(video_directory, method, trainer) if video_directory else None,
        )
        return

    reject_options("has no effect with --targets", "video_directory", "camera_size_wh", *calibration_options)
    if source_name is None or screen_px is None or (profile_name is None and participant_name is None):
        raise click.UsageError("--targets needs a SOURCE, --screen (such as 1920x1080) and --profile or --participant.")
    source = open_source(source_name)
    with show_progress(lambda: source.frame_count) as on_frame:
        profile = api.calibrate(
            source,
            recorded_targets_path,
            Screen(screen_px, screen_mm, distance_mm=distance_mm),
            name=location.name,
            engine=engine,
            method=method,
            trainer=trainer,
            on_frame=on_frame,
        )
    _save_profile(profile, location, profile_name)
    _print_profile_summary(profile, location.path)


def _save_profile(profile: Profile, location: ProfileLocation, profile_name: str | None) -> None:
    """Save `profile`, and make it the default if it is in the profile store.

    A poor calibration neither overwrites a better profile nor replaces another one as the default.
    """
    from ...calibration import ProfileStore, assess_calibration

    assert location.path is not None
    if profile.quality.is_poor and _has_better_profile(location.path, profile):
        raise click.ClickException(
            f"The error is {profile.quality}, which is poor, so the profile {profile.name} is left as it was. "
            f"{_POOR_QUALITY_ADVICE}; or save under another name.\n{assess_calibration(profile)}"
        )
    location.save(profile)
    is_in_store = profile_name and location.path != Path(profile_name)
    if is_in_store and not (profile.quality.is_poor and ProfileStore().get_last_used_path()):
        location.mark_as_last_used()


def _has_better_profile(path: Path, new_profile: Profile) -> bool:
    """Return whether the profile at `path`, of any name, works with the current models and has a smaller error."""
    from ...calibration import ProfileError, load_profile
    from ...realtime.eyes.methods import METHODS

    try:
        saved_profile = load_profile(path)
    except ProfileError:
        return False
    setup = saved_profile.setup
    is_usable = setup.method in METHODS and setup.models == METHODS[setup.method].get_fingerprints()
    return is_usable and saved_profile.quality.error_percent < new_profile.quality.error_percent


def _print_profile_summary(profile: Profile, path: Path) -> None:
    from ...calibration import assess_calibration

    click.echo(f"Saved the profile {profile.name} as {path}. Its error is {profile.quality}.")
    click.echo(assess_calibration(profile))
    if profile.validation:
        click.echo(profile.validation)
    if profile.quality.is_poor:
        log.warning("That is poor. %s.", _POOR_QUALITY_ADVICE)

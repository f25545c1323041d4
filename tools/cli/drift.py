"""`eyecontact drift`."""

from pathlib import Path
from typing import Any

import click

from .gaze_options import background_option, create_calibration_config, self_paced_option
from .options import engine_option, optional_source_argument
from .parameter_types import PixelType
from .profile_selection import profile_selection_options, select_profile_location
from .usage import reject_options


@click.command()
@optional_source_argument
@profile_selection_options
@click.option("--at", "target_px", type=PixelType(), help="No window: the person is looking at this screen pixel.")
@self_paced_option
@background_option
@engine_option
def drift(
    source_name: str | None,
    profile_name: str | None,
    participant_name: str | None,
    study_directory: Path | None,
    target_px: tuple[float, float] | None,
    engine: str,
    **calibration_options: Any,
) -> None:
    """Correct a profile's drift with one dot, in two seconds.

    \b
    Examples:
      eyecontact drift --profile lab
      eyecontact drift cross.mp4 --at 960,540 --profile lab
    """
    from ...calibration.drift import format_drift_correction
    from ...realtime import correct_drift
    from ...realtime.sources.profile_source import open_source_for_profile

    location = select_profile_location(profile_name, participant_name, study_directory)
    profile = location.load()
    if target_px:
        reject_options("has no effect with --at", *calibration_options)
        corrected_profile = correct_drift(source_name, profile, target_px, engine=engine)
        location.save(corrected_profile)
        click.echo(format_drift_correction(profile, corrected_profile))
        return
    if open_source_for_profile(source_name, profile).is_recording:
        raise click.UsageError(f"{source_name} is a recording. Say where the dot was, with --at.")

    from ...realtime.gaze.config import TrackerConfig
    from ...realtime.gaze.procedure.config import ProcedureKind
    from ...realtime.gui.gaze.launcher import run_gaze_window

    run_gaze_window(
        TrackerConfig(profile_location=location, source=source_name, engine=engine),
        create_calibration_config(method=None, **calibration_options),
        initial_procedure=ProcedureKind.DRIFT_CORRECTION,
    )

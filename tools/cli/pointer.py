"""`eyecontact pointer`."""

import dataclasses
import logging
from typing import Any

import click

from .gaze_options import (
    create_calibration_config,
    create_calibration_options,
    distance_option,
    profile_camera_size_option,
)
from .options import engine_option, optional_source_argument
from .parameter_types import NumberRange
from .profile_selection import profile_option

log = logging.getLogger(__name__)


# `PointerSettings` imports too much for `--help`, so its limits and defaults are restated here, and tested.
@click.command()
@optional_source_argument
@profile_option
@click.option("--dwell", "dwell_s", type=NumberRange(0.3, 5), help="Seconds of rest before a click.  [at first: 0.7]")
@click.option("--head-speed", type=NumberRange(0.5, 3), help="How far the head moves the pointer.  [at first: 1]")
@click.option("--pause-key", metavar="KEY", help="Such as '<ctrl>+<alt>+p'.  [at first: <f9>]")
@create_calibration_options(allow_self_paced=False)  # a self-paced target waits for a key, which is not hands-free
@distance_option
@profile_camera_size_option
@engine_option
def pointer(
    source_name: str | None,
    profile_name: str | None,
    dwell_s: float | None,
    head_speed: float | None,
    pause_key: str | None,
    distance_mm: float | None,
    camera_size_wh: tuple[int, int] | None,
    engine: str,
    **calibration_options: Any,
) -> None:
    """Move and click the pointer with your eyes and head.

    Look at something, turn your head a little to put the pointer on it, and hold still to click. Shut your eyes for
    two seconds to pause and get the menu. It calibrates first if the profile is new, and remembers its settings.

    \b
    Examples:
      eyecontact pointer
      eyecontact pointer --dwell 1.2 --profile lab
    """
    from ...calibration import ProfileStore
    from ...realtime import open_source
    from ...realtime.gaze.config import TrackerConfig
    from ...realtime.gaze.profile_location import ProfileLocation
    from ...realtime.pointer.hotkey import format_hotkey, validate_hotkey
    from ...realtime.pointer.settings import SETTINGS_FILE_NAME, load_settings, save_settings

    calibration_config = create_calibration_config(method=None, **calibration_options)
    if source_name is not None and open_source(source_name).is_recording:
        raise click.UsageError(f"{source_name} is a recording, which would click blindly. Give a camera or a stream.")
    tracker_config = TrackerConfig(
        profile_location=ProfileLocation.from_name(profile_name),
        source=source_name,
        camera_size_wh=camera_size_wh,
        engine=engine,
        distance_mm=distance_mm,
    )
    settings_path = ProfileStore().directory / SETTINGS_FILE_NAME
    setting_options = {"dwell_s": dwell_s, "head_speed": head_speed, "pause_key": pause_key}
    overrides = {name: value for name, value in setting_options.items() if value}
    settings = dataclasses.replace(load_settings(settings_path), **overrides)
    validate_hotkey(settings.pause_key)
    if overrides:
        save_settings(settings, settings_path)

    from ...realtime.gui.pointer.launcher import run_pointer

    log.info("To pause, shut your eyes for two seconds or press %s. Ctrl-C ends it.", format_hotkey(settings.pause_key))
    run_pointer(tracker_config, calibration_config, settings, settings_path)

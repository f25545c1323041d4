"""Compatibility checks between a profile and the current camera, models and screen."""

from .aspect_ratio import has_same_aspect_ratio
from .errors import OutdatedProfileError, ProfileError
from .profile import Profile, Setup
from .screen import Screen


def check_setup(profile: Profile, setup: Setup) -> None:
    """Raise `ProfileError` unless features that are captured with `setup` are valid inputs for `profile`."""
    calibrated_setup = profile.setup
    if setup.method != calibrated_setup.method:
        raise ProfileError(
            f"The profile {profile.name} was made with the method {calibrated_setup.method}, not {setup.method}. "
            "Use that method, or calibrate again."
        )
    if setup.models != calibrated_setup.models:
        raise OutdatedProfileError(
            f"The profile {profile.name} was made with other eye models than this version has. "
            "Calibrate again, with `eyecontact calibrate`."
        )
    if not has_same_aspect_ratio(setup.frame_size_wh, calibrated_setup.frame_size_wh):
        width, height = setup.frame_size_wh
        calibrated_width, calibrated_height = calibrated_setup.frame_size_wh
        raise ProfileError(
            f"The profile {profile.name} was made with {calibrated_width}x{calibrated_height} frames, but these are "
            f"{width}x{height}, which is another aspect ratio. Use the same camera and size, or calibrate again."
        )
    if setup.camera and calibrated_setup.camera and setup.camera != calibrated_setup.camera:
        raise ProfileError(
            f"The profile {profile.name} was made with the camera {calibrated_setup.camera}, not {setup.camera}. "
            "Use that camera, or calibrate again."
        )


def check_screen(profile: Profile, screen: Screen) -> None:
    """Raise `ProfileError` unless `screen` has the size in pixels that `profile` was calibrated on."""
    if not profile.screen.has_same_size(screen):
        raise ProfileError(
            f"The profile {profile.name} was made for the screen {profile.screen}, not {screen}. Calibrate again."
        )

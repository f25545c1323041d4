"""Calibration errors. Each message states the cause and a remedy, and can be shown to a user."""

from ..engines.common.errors import EyecontactError


class CalibrationError(EyecontactError):
    """An error raised when the targets or the samples do not allow a calibration or a drift correction."""


class ProfileError(CalibrationError):
    """An error raised when a profile is missing, damaged, or incompatible with the screen, camera or models."""


class OutdatedProfileError(ProfileError):
    """An error raised when a profile was fitted to the outputs of other networks, and needs a new calibration."""

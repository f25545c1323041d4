"""Drift correction: an offset that moves the gaze onto one target."""

import dataclasses

import numpy as np

from .errors import CalibrationError
from .evaluation.cross_validation import compute_error_px, compute_valid_gaze
from .profile import Profile
from .target_samples import MIN_LIVE_FRAME_COUNT, Dot

MAX_DRIFT_DIAGONALS = 0.25
MAX_DISPERSION_DIAGONALS = 0.07  # the mean distance of the gaze samples from their mean


def apply_drift_correction(profile: Profile, dot: Dot) -> Profile:
    """Return `profile` with an offset that moves the mean gaze of `dot` onto its target.

    Raises:
        CalibrationError: If `dot` has too few valid samples, is not a steady fixation, or is too far from its target.
    """
    gaze_px = compute_valid_gaze(dot, profile.gaze_model)
    if len(gaze_px) < MIN_LIVE_FRAME_COUNT:
        raise CalibrationError(
            f"Open eyes were seen in {len(gaze_px)} frames, and a correction needs {MIN_LIVE_FRAME_COUNT}."
        )

    diagonal_px = profile.screen.diagonal_px
    dispersion_px = np.linalg.norm(gaze_px - gaze_px.mean(axis=0), axis=1).mean()
    if dispersion_px > max(MAX_DISPERSION_DIAGONALS * diagonal_px, profile.quality.error_px):
        raise CalibrationError("The eyes did not rest on the dot. Look at it until it disappears.")

    drift_px = compute_error_px(dot, profile.gaze_model)
    if drift_px > MAX_DRIFT_DIAGONALS * diagonal_px:
        raise CalibrationError(
            f"The gaze was {drift_px:.0f} px from the dot, which is too far for drift. "
            "Look at the dot, or calibrate again."
        )
    return dataclasses.replace(profile, gaze_model=profile.gaze_model.shift_to_target(dot), drift=dot)


def compute_drift_px(original: Profile, corrected: Profile) -> float:
    """Return the error of `original` on the target of the drift correction in `corrected`."""
    assert corrected.drift is not None
    return compute_error_px(corrected.drift, original.gaze_model)


def format_drift_correction(original: Profile, corrected: Profile) -> str:
    """Return a message for the user about the drift correction from `original` to `corrected`."""
    return f"Corrected a drift of {compute_drift_px(original, corrected):.0f} px in the profile {original.name}."

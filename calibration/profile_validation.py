"""Validation of a profile on new targets."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from .blink_detection import is_blinking
from .evaluation.data_quality import Validation, ValidationSamples
from .model.geometry import compute_head_position_mm
from .profile import Profile, create_timestamp
from .screen import MAX_LENGTH_MM, MIN_LENGTH_MM
from .target_samples import TargetPresentation, find_settled_frames


def validate_profile(profile: Profile, presentations: Sequence[TargetPresentation]) -> Profile:
    """Return `profile` with a validation on `presentations`, or unchanged if there are none or `size_mm` is unknown."""
    if not presentations or not profile.screen.size_mm:
        return profile
    samples = tuple(_map_presentation(profile, presentation) for presentation in presentations)
    distance_mm = profile.screen.distance_mm or _estimate_distance_mm(profile, presentations)
    validation = Validation(
        created=create_timestamp(),
        screen=dataclasses.replace(profile.screen, distance_mm=distance_mm),
        distance_estimated=not profile.screen.distance_mm,
        samples=samples,
    )
    return dataclasses.replace(profile, validation=validation)


def _map_presentation(profile: Profile, presentation: TargetPresentation) -> ValidationSamples:
    target_px, capture_times_s, rows = presentation
    gaze_px = np.full((len(rows), 2), np.nan)
    valid_indices = [
        index for index, row in enumerate(rows) if row is not None and not is_blinking(row, profile.min_eye_openings)
    ]
    if valid_indices:
        gaze_px[valid_indices] = profile.gaze_model(np.array([rows[index] for index in valid_indices]))
    times_s = np.zeros(len(rows)) if capture_times_s[0] is None else np.array(capture_times_s, float)
    is_settled = find_settled_frames(times_s - times_s[0])
    return ValidationSamples(target_px, times_s[is_settled], gaze_px[is_settled].round(1))


def _estimate_distance_mm(profile: Profile, presentations: Sequence[TargetPresentation]) -> float:
    """Return the median distance of the head during `presentations`, or during the calibration if they have no rows."""
    validation_rows = [row for _, _, rows in presentations for row in rows if row is not None]
    head_positions_mm = compute_head_position_mm(np.vstack(validation_rows or [dot.rows for dot in profile.dots]))
    return float(np.median(abs(head_positions_mm[:, 2])).clip(MIN_LENGTH_MM, MAX_LENGTH_MM).round())

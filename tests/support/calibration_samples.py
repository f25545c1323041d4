"""Selection and modification of the samples of a profile."""

import dataclasses

from eyecontact.calibration import calibration_targets
from eyecontact.calibration.features import BINOCULAR_INDEX, MONOCULAR_INDICES, FeatureBatch


def select_pattern_dots(profile, target_count):
    """Return the dots of `profile` that belong to the built-in pattern of `target_count` targets."""
    targets_px = calibration_targets(target_count, profile.screen)
    return [dot for dot in profile.dots if dot.target_px in targets_px]


def occlude_eye(rows, eye_index):
    """Return a copy of one feature row, or of several, in which the eye `eye_index` is occluded."""
    features = FeatureBatch(rows.copy())
    for estimate_index in (BINOCULAR_INDEX, MONOCULAR_INDICES[eye_index]):
        features.get_inverse_std(estimate_index)[:] = 0
    return features.rows


def occlude_eye_in_dot(dot, eye_index):
    """Return `dot` with the eye `eye_index` occluded in all rows."""
    return dataclasses.replace(dot, rows=occlude_eye(dot.rows, eye_index))

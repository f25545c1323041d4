"""Detection of partial blinks, which the gaze model would map to a point far below the screen."""

from collections.abc import Sequence

import numpy as np

from .features import EYE_NAMES, FeatureBatch
from .target_samples import Dot

# Relative to the person's smallest eye opening on any target, which occurs on the bottom row.
BLINK_OPENING_FRACTION = 0.75


def compute_min_eye_openings(dots: Sequence[Dot]) -> list[float]:
    """Return the smallest median opening of each eye on any of `dots`, or 0 for an eye that was never visible."""
    min_openings = np.full(len(EYE_NAMES), np.inf)
    for dot in dots:
        features = FeatureBatch(dot.rows)
        eyes = zip(features.eye_openings, features.eye_visibility, strict=True)
        for eye_index, (openings, is_visible) in enumerate(eyes):
            if is_visible.any():
                min_openings[eye_index] = min(min_openings[eye_index], np.median(openings[is_visible]))
    return np.nan_to_num(min_openings, posinf=0).tolist()


def is_blinking(row: np.ndarray, min_eye_openings: Sequence[float]) -> bool:
    """Return whether the visible eyes in the feature `row` are, in total, open less than their blink threshold."""
    features = FeatureBatch(row)
    eyes = zip(features.eye_openings.tolist(), min_eye_openings, features.eye_visibility.tolist(), strict=True)
    margins = (
        opening - BLINK_OPENING_FRACTION * min_opening
        for opening, min_opening, is_visible in eyes
        if is_visible and min_opening
    )
    return sum(margins) < 0

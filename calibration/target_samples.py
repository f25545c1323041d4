"""The feature rows that were captured while one target was displayed, and the rejection of unreliable ones."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .features import FIELD_NAMES, MONOCULAR_INDICES, FeatureBatch

SETTLING_TIME_S = 0.6  # reaction time, a saccade and a corrective saccade
BLINK_MARGIN_S = 0.1  # the eyelids move before and after they are detected as closed
POSE_GROUP_COUNT = 16  # per head step
MIN_LIVE_FRAME_COUNT = 5  # per target of a live calibration
TIME_DECIMALS = 6

_TIME_EPSILON_S = 1e-7
_MIN_OUTLIER_THRESHOLD = 0.015  # about one degree
_OUTLIER_THRESHOLD_MEDIANS = 3
_MIN_OUTLIER_TEST_ROW_COUNT = 3
_MAX_SHORT_SEQUENCE_LENGTH = 5

# The position of a target, and the capture time and feature row of each frame in which it was displayed.
type TargetPresentation = tuple[tuple[float, float], Sequence[float | None], Sequence[np.ndarray | None]]


@dataclass(frozen=True, eq=False)
class Dot:
    """A calibration target with the samples that were captured while the person fixated it.

    Attributes:
        target_px: The (x, y) position of the target in screen pixels.
        rows: The feature rows (n, fields), one per accepted frame. n can be 0.
        validation: Whether the target only measures the error and is excluded from the fit.
        moving: Whether the person moved their head while fixating the target.
    """

    target_px: tuple[float, float]
    rows: np.ndarray
    validation: bool = False
    moving: bool = False

    @property
    def pose_groups(self) -> list[np.ndarray]:
        """Return `rows`, split into consecutive groups with one head pose each."""
        return np.array_split(self.rows, POSE_GROUP_COUNT) if self.moving else [self.rows]

    @classmethod
    def from_frames(
        cls,
        target_px: tuple[float, float],
        times_s: Sequence[float | None],
        rows: Sequence[np.ndarray | None],
        *,
        validation: bool = False,
        moving: bool = False,
    ) -> Dot:
        """Create a `Dot` from consecutive frames, without the initial saccade, blinks and outliers.

        Args:
            target_px: The (x, y) position of the target in screen pixels.
            times_s: The capture time of each frame. The times of still images are None.
            rows: The feature row of each frame, or None for a frame without open eyes.
            validation: See the attribute.
            moving: See the attribute.

        Returns:
            A `Dot` with the rows of the steady fixation.
        """
        is_usable = np.array([row is not None for row in rows])
        if times_s[0] is not None:
            elapsed_s = (np.array(times_s, float) - times_s[0]).round(TIME_DECIMALS)
            is_near_blink = find_near_events(elapsed_s, elapsed_s[~is_usable], BLINK_MARGIN_S)
            is_steady = is_usable & find_settled_frames(elapsed_s) & ~is_near_blink
            if is_steady.any():
                is_usable = is_steady
        usable_rows = np.array(list(itertools.compress(rows, is_usable))).reshape(-1, len(FIELD_NAMES))
        return cls(target_px, _reject_outliers(usable_rows), validation, moving)


def select_training_dots(dots: Sequence[Dot]) -> list[Dot]:
    """Return the `dots` that a gaze model is fitted to: those that have rows and are not for validation."""
    return [dot for dot in dots if len(dot.rows) and not dot.validation]


def find_settled_frames(elapsed_s: np.ndarray) -> np.ndarray:
    """Return a mask of the frames in which the gaze is expected on the target. `elapsed_s` starts at its onset."""
    return elapsed_s >= min(SETTLING_TIME_S, elapsed_s[-1] / 3)


def find_near_events(times_s: np.ndarray, event_times_s: np.ndarray, margin_s: float) -> np.ndarray:
    """Return a mask of the `times_s` that are within `margin_s` of one of the sorted `event_times_s`."""
    radius_s = margin_s + _TIME_EPSILON_S
    return np.searchsorted(event_times_s, times_s + radius_s) > np.searchsorted(event_times_s, times_s - radius_s)


def _reject_outliers(rows: np.ndarray) -> np.ndarray:
    """Return the `rows` whose gaze is near the median of the last two thirds, which a slow saccade does not bias."""
    if len(rows) < _MIN_OUTLIER_TEST_ROW_COUNT:
        return rows
    reference_start = len(rows) // 3 if len(rows) > _MAX_SHORT_SEQUENCE_LENGTH else 0
    is_reference = np.arange(len(rows)) >= reference_start
    features = FeatureBatch(rows)
    eye_visibility = features.eye_visibility

    deviations = []
    for estimate_index, is_visible in zip(MONOCULAR_INDICES, eye_visibility, strict=True):
        if not is_visible.any():
            continue
        gaze = features.get_gaze(estimate_index)
        is_visible_reference = is_visible & is_reference
        reference_gaze = gaze[is_visible_reference if is_visible_reference.any() else is_visible]
        deviations.append((gaze - np.median(reference_gaze, axis=0)) * is_visible[:, None])

    distances = np.linalg.norm(np.sum(deviations, axis=0), axis=1) / eye_visibility.sum(axis=0)
    threshold = max(_MIN_OUTLIER_THRESHOLD, _OUTLIER_THRESHOLD_MEDIANS * np.median(distances[is_reference]))
    return rows[distances <= threshold]

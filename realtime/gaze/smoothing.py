"""A gaze filter that averages within fixations and follows saccades without lag."""

import math

from ..frames import Point

TIME_CONSTANT_S = 0.4  # of the exponential average within a fixation
MAX_GAP_S = 0.5  # longer than a blink; after such a gap, the previous fixation is discarded
SACCADE_THRESHOLD_FACTOR = 3  # multiplies the typical displacement between consecutive samples
MIN_SACCADE_DIAGONALS = 0.015
INITIAL_DISPLACEMENT_DIAGONALS = 0.01


class FixationFilter:
    """A running average of the gaze since the last saccade.

    A single sample beyond the saccade threshold is ignored as an outlier. A second one confirms the saccade.
    """

    def __init__(self, screen_diagonal_px: float) -> None:
        self._min_threshold_px = MIN_SACCADE_DIAGONALS * screen_diagonal_px
        self._typical_displacement_px = INITIAL_DISPLACEMENT_DIAGONALS * screen_diagonal_px
        self._average: Point | None = None
        self._sample_count = 0
        self._previous_point: Point = (0, 0)
        self._previous_time_s = 0.0
        self._follows_outlier = False

    def __call__(self, point: Point, time_s: float) -> Point:
        """Add `point` (screen pixels) at `time_s`, and return the filtered point."""
        elapsed_s = time_s - self._previous_time_s
        displacement_px = math.dist(point, self._previous_point)
        self._previous_time_s = time_s
        self._previous_point = point
        if self._average is None or not 0 <= elapsed_s <= MAX_GAP_S:
            self._average = point
            self._sample_count = 1
            self._follows_outlier = False
            return point

        threshold_px = max(self._min_threshold_px, SACCADE_THRESHOLD_FACTOR * self._typical_displacement_px)
        deviation_px = min(displacement_px, threshold_px) - self._typical_displacement_px
        self._typical_displacement_px += min(1, elapsed_s) * deviation_px
        if math.dist(point, self._average) <= threshold_px:
            self._sample_count += 1
            self._follows_outlier = False
            weight = max(1 / self._sample_count, 1 - math.exp(-elapsed_s / TIME_CONSTANT_S))
            x, y = self._average
            self._average = (x + weight * (point[0] - x), y + weight * (point[1] - y))
        elif self._follows_outlier:
            # The flag stays set, so that a saccade over several frames is followed to its end.
            self._average = point
            self._sample_count = 1
        else:
            self._follows_outlier = True
        return self._average

"""Detect reading, so that a long fixation within a text does not click.

Lengths are fractions of the screen diagonal.
"""

import math
from collections import deque

import numpy as np

SAMPLING_INTERVAL_S = 0.25  # about one fixation
HISTORY_DURATION_S = 6.0
# How long reading is assumed to continue after a saccade, indexed by the net count of saccades in one direction.
HOLD_DURATIONS_S = (0, 0, 1.4, 2.0)
MIN_SACCADE_WIDTH = 0.012
MAX_SACCADE_WIDTH = 0.12
MAX_SACCADE_HEIGHT = 0.03
# Noise and head rotation shift the gaze by less than this, so one such saccade can already be the start of a line.
UNAMBIGUOUS_SACCADE_WIDTH = 0.022
UNAMBIGUOUS_SACCADE_COUNT = 2  # the net count that is assumed after one such saccade
# Head-driven cursor movement per interval above which the user is aiming. The head moves less when it follows a line.
AIMING_DISTANCE = 0.006


class ReadingDetector:
    """Detects a run of short horizontal saccades in one direction, either rightward or leftward."""

    def __init__(self, diagonal_px: float) -> None:
        self._diagonal_px = diagonal_px
        self._reading_end_s = -math.inf
        self._interval_start_s: float | None = None
        self._interval_start_px = np.zeros(2)
        self._head_distance = 0.0  # accumulated in the current interval
        self._follows_large_saccade = False  # so a short saccade in this interval is a corrective one
        self._saccades: deque[tuple[float, int]] = deque()  # time_s, and the direction as 1 or -1

    def update(self, time_s: float, gaze_px: np.ndarray, head_displacement_px: np.ndarray) -> bool:
        """Add one frame's gaze and head-driven cursor displacement, and return whether the user is reading."""
        if self._interval_start_s is None:
            self._interval_start_s = time_s
            self._interval_start_px = gaze_px
        self._head_distance += math.hypot(*head_displacement_px) / self._diagonal_px
        if time_s - self._interval_start_s >= SAMPLING_INTERVAL_S:
            shift_x, shift_y = ((gaze_px - self._interval_start_px) / self._diagonal_px).tolist()
            self._classify_gaze_shift(time_s, shift_x, shift_y)
            self._interval_start_s = time_s
            self._interval_start_px = gaze_px
            self._head_distance = 0
            self._follows_large_saccade = math.hypot(shift_x, shift_y) > MAX_SACCADE_WIDTH
        return time_s < self._reading_end_s

    def _classify_gaze_shift(self, time_s: float, shift_x: float, shift_y: float) -> None:
        width = abs(shift_x)
        height = abs(shift_y)
        while self._saccades and time_s - self._saccades[0][0] > HISTORY_DURATION_S:
            self._saccades.popleft()
        if height > MAX_SACCADE_WIDTH and time_s >= self._reading_end_s:
            self._saccades.clear()

        is_aiming = self._head_distance > AIMING_DISTANCE
        min_width = UNAMBIGUOUS_SACCADE_WIDTH if is_aiming else MIN_SACCADE_WIDTH
        if width < min_width or height > 2 * MAX_SACCADE_HEIGHT:
            return
        min_count = 0
        if width < MAX_SACCADE_WIDTH and height < MAX_SACCADE_HEIGHT and not self._follows_large_saccade:
            self._saccades.append((time_s, 1 if shift_x > 0 else -1))
            if width > UNAMBIGUOUS_SACCADE_WIDTH and not is_aiming:
                min_count = UNAMBIGUOUS_SACCADE_COUNT
        net_count = max(min_count, abs(sum(direction for _, direction in self._saccades)))
        hold_s = HOLD_DURATIONS_S[min(net_count, len(HOLD_DURATIONS_S) - 1)]
        # A regression, or a return sweep to the next line, extends the hold too.
        self._reading_end_s = max(self._reading_end_s, time_s + hold_s)

"""Cursor positioning: the gaze makes coarse jumps, and head movement makes fine corrections."""

import math
from collections import deque

import numpy as np

from ...calibration import Screen

# The gaze must move by the jump threshold for the cursor to follow. Its limits are fractions of the screen diagonal.
JUMP_THRESHOLD_ERRORS = 1.5  # times the profile's error
MIN_JUMP_THRESHOLD_DIAGONALS = 0.05
MAX_JUMP_THRESHOLD_DIAGONALS = 0.12
MEDIAN_WINDOW_S = 0.16
JUMP_DELAY_S = 0.25  # lets the corrective saccade finish before the cursor jumps
REACTION_TIME_S = 0.25  # head movement sooner than this after a jump is not a response to it, and is ignored
DRIFT_LEARNING_RATE = 0.3  # the fraction of the gaze error that each click corrects


class CursorPositioner:
    """Computes the cursor position from gaze samples and head displacements.

    Attributes:
        jump_threshold_px: The gaze displacement above which the cursor jumps. It grows with the profile's error.
        position_px: The (2,) cursor position.
        gaze_px: The (2,) drift-corrected gaze, median-filtered over `MEDIAN_WINDOW_S`.
        is_fixating: Whether the gaze is on the screen, and near the cursor or the destination of its last jump.
    """

    def __init__(self, screen: Screen, error_px: float) -> None:
        min_threshold_px = MIN_JUMP_THRESHOLD_DIAGONALS * screen.diagonal_px
        max_threshold_px = MAX_JUMP_THRESHOLD_DIAGONALS * screen.diagonal_px
        self.jump_threshold_px = min(max(min_threshold_px, JUMP_THRESHOLD_ERRORS * error_px), max_threshold_px)
        self._max_position_px = np.subtract(screen.size_px, 1)
        self.position_px = self._max_position_px / 2
        self.gaze_px = self.position_px
        self.is_fixating = False
        self._fixation_px = np.full(2, np.inf)
        self._drift_offset_px = np.zeros(2)
        self._gaze_window: deque[tuple[float, np.ndarray]] = deque()
        self._departure_time_s: float | None = None  # when the gaze left the fixation
        self._jump_time_s = -math.inf

    def clear_gaze_history(self) -> None:
        """Discard the recent gaze samples and any pending jump, after the eyes were lost."""
        self._departure_time_s = None
        self._gaze_window.clear()

    def update_drift_offset(self) -> None:
        """Shift the gaze toward the cursor. Call this at a click: users fixate what they click."""
        offset_px = self._drift_offset_px + DRIFT_LEARNING_RATE * (self.position_px - self.gaze_px)
        self._drift_offset_px = offset_px.clip(-self.jump_threshold_px, self.jump_threshold_px)

    def update_position(self, time_s: float, raw_gaze_px: np.ndarray, head_displacement_px: np.ndarray) -> None:
        """Move the cursor for one frame's gaze sample and head displacement, both (2,) in screen pixels."""
        gaze_px = raw_gaze_px + self._drift_offset_px
        self._update_median_gaze(time_s, gaze_px)
        is_on_screen = math.dist(gaze_px, gaze_px.clip(0, self._max_position_px)) <= self.jump_threshold_px
        # The distance to the cursor counts too, so that fixating the cursor itself does not make it jump.
        distance_px = min(math.dist(gaze_px, self._fixation_px), math.dist(gaze_px, self.position_px))
        is_near = distance_px <= self.jump_threshold_px
        self.is_fixating = is_near and is_on_screen
        if is_near or not is_on_screen:
            self._departure_time_s = None
        elif self._departure_time_s is None:
            self._departure_time_s = time_s
        elif time_s - self._departure_time_s >= JUMP_DELAY_S and self._is_gaze_stable():
            self.position_px = self.gaze_px
            self._fixation_px = self.gaze_px
            self._departure_time_s = None
            self._jump_time_s = time_s
        if is_on_screen and time_s - self._jump_time_s > REACTION_TIME_S:
            self.position_px = self.position_px + head_displacement_px
        self.position_px = self.position_px.clip(0, self._max_position_px)

    def _update_median_gaze(self, time_s: float, gaze_px: np.ndarray) -> None:
        window = self._gaze_window
        window.append((time_s, gaze_px))
        while len(window) > 2 and time_s - window[0][0] > MEDIAN_WINDOW_S:
            window.popleft()
        self.gaze_px = np.median([sample_px for _, sample_px in window], axis=0)

    def _is_gaze_stable(self) -> bool:
        """Return whether the window's samples lie close together, and span more than the first frames after a blink."""
        first_s, first_px = self._gaze_window[0]
        last_s, last_px = self._gaze_window[-1]
        return last_s - first_s >= MEDIAN_WINDOW_S / 2 and math.dist(first_px, last_px) <= self.jump_threshold_px

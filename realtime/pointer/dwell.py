"""The dwell timer, which triggers a click when the cursor and the gaze stay still."""

import math

import numpy as np

# Cursor displacements, as fractions of the screen diagonal.
CURSOR_TOLERANCE_DIAGONALS = 0.007  # a larger one restarts the dwell
REARM_DISTANCE_DIAGONALS = 0.015  # a larger one is required between two dwells
BLOCKED_PROGRESS_LIMIT = 0.9  # the progress stops here while the dwell may not complete


class DwellTimer:
    """Measures a dwell as `progress`, from 0 to 1.

    The timer starts disarmed, so that whatever the user happens to fixate at startup is not clicked.
    """

    def __init__(self, diagonal_px: float, gaze_tolerance_px: float) -> None:
        """Create a timer that restarts when the gaze moves more than `gaze_tolerance_px` from its mean."""
        self.progress = 0.0
        self._diagonal_px = diagonal_px
        self._gaze_tolerance_px = gaze_tolerance_px
        self._is_armed = False
        self._start_px: np.ndarray | None = None  # the cursor position at the start of the dwell
        self._mean_gaze_px = np.zeros(2)  # since the start of the dwell

    def reset_progress(self) -> None:
        self.progress = 0

    def advance_progress(
        self, cursor_px: np.ndarray, gaze_px: np.ndarray, increment: float, *, can_complete: bool
    ) -> bool:
        """Add `increment`, a fraction of the dwell time, and return whether the dwell completed."""
        if self._start_px is None:
            self._start_px = cursor_px
            self._mean_gaze_px = gaze_px
        displacement_diagonals = math.dist(cursor_px, self._start_px) / self._diagonal_px
        if not self._is_armed and displacement_diagonals <= REARM_DISTANCE_DIAGONALS:
            return False
        has_gaze_moved = math.dist(gaze_px, self._mean_gaze_px) > self._gaze_tolerance_px
        if displacement_diagonals > CURSOR_TOLERANCE_DIAGONALS or has_gaze_moved:
            self._restart_dwell(cursor_px, gaze_px, is_armed=True)
            return False
        if can_complete:
            self.progress += increment
        else:
            self.progress = max(self.progress, min(self.progress + increment, BLOCKED_PROGRESS_LIMIT))
        sample_weight = min(1, increment / (self.progress or 1))
        self._mean_gaze_px = self._mean_gaze_px + (gaze_px - self._mean_gaze_px) * sample_weight
        is_complete = self.progress >= 1
        if is_complete:
            self._restart_dwell(cursor_px, gaze_px, is_armed=False)
        return is_complete

    def _restart_dwell(self, cursor_px: np.ndarray, gaze_px: np.ndarray, *, is_armed: bool) -> None:
        self.progress = 0
        self._is_armed = is_armed
        self._start_px = cursor_px
        self._mean_gaze_px = gaze_px

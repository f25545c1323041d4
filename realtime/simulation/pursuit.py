"""A model of smooth-pursuit eye movement."""

import numpy as np

from ..frames import Point

VELOCITY_GAIN = 0.93
SACCADE_THRESHOLD_DEG = 0.4


class PursuingEye:
    """Follows the target's position `lag_s` earlier, slightly too slowly, and catches up with saccades.

    A saccade lands as far ahead of the delayed target as the eye was behind it, so the mean lag equals `lag_s`.
    """

    def __init__(self, lag_s: float, px_per_deg: float) -> None:
        self._lag_s = lag_s
        self._saccade_threshold_px = SACCADE_THRESHOLD_DEG * px_per_deg
        self._history: list[tuple[float, float, float]] = []  # time_s, x and y of the target
        self._delayed_px: np.ndarray | None = None
        self._error_px = np.zeros(2)

    def follow_target(self, target_px: Point, time_s: float) -> Point:
        """Return the gaze position at `time_s`, which must increase from call to call."""
        self._history.append((time_s, *target_px))
        while len(self._history) > 1 and self._history[1][0] <= time_s - self._lag_s:
            del self._history[0]
        times_s, *coordinates_px = np.array(self._history).T
        delayed_px = np.array([np.interp(time_s - self._lag_s, times_s, axis_px) for axis_px in coordinates_px])
        if self._delayed_px is not None:
            self._error_px -= (1 - VELOCITY_GAIN) * (delayed_px - self._delayed_px)
        self._delayed_px = delayed_px
        error_size_px = np.linalg.norm(self._error_px)
        if error_size_px > self._saccade_threshold_px:
            self._error_px *= -self._saccade_threshold_px / error_size_px
        x, y = (delayed_px + self._error_px).tolist()
        return x, y

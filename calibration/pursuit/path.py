"""The path of the smooth-pursuit target."""

import numpy as np

from ..screen import Screen

PURSUIT_DURATION_S = 20.0
SMOOTHING_WINDOW_S = 1.0  # the target accelerates, turns and stops over this interval
TIME_STEP_S = 0.005

# A figure of eight, in fractions of the screen. It covers every edge and corner, and avoids the validation targets.
# Its loops have opposite orientations, so a rotation error in the mapping does not bias the lag estimate.
_WAYPOINTS = (
    (0.5, 0.5),
    (0.5, 0.05),
    (0.05, 0.05),
    (0.05, 0.95),
    (0.5, 0.95),
    (0.5, 0.05),
    (0.95, 0.05),
    (0.95, 0.95),
    (0.5, 0.95),
    (0.5, 0.5),
)


class PursuitPath:
    """A constant-speed polyline, low-pass filtered in time. It starts and ends at rest in the screen's center."""

    def __init__(self, screen: Screen) -> None:
        waypoints_px = np.multiply(_WAYPOINTS, screen.size_px)
        distances_px = np.concatenate([[0], np.linalg.norm(np.diff(waypoints_px, axis=0), axis=1).cumsum()])
        travel_s = PURSUIT_DURATION_S - SMOOTHING_WINDOW_S
        waypoint_times_s = SMOOTHING_WINDOW_S / 2 + travel_s * distances_px / distances_px[-1]

        half_width = round(SMOOTHING_WINDOW_S / 2 / TIME_STEP_S)
        window = np.hanning(2 * half_width + 1)
        step_count = round(PURSUIT_DURATION_S / TIME_STEP_S)
        padded_times_s = TIME_STEP_S * np.arange(-half_width, step_count + half_width + 1)
        self._times_s = padded_times_s[half_width:-half_width]
        self._coordinates_px = [
            np.convolve(np.interp(padded_times_s, waypoint_times_s, axis_px), window / window.sum(), "valid")
            for axis_px in waypoints_px.T
        ]

    def get_position(self, elapsed_s: float) -> tuple[float, float]:
        """Return the position at `elapsed_s`, clamped to the path's duration.

        It is rounded to 0.1 px, which a targets file stores exactly.
        """
        x, y = (round(float(np.interp(elapsed_s, self._times_s, axis_px)), 1) for axis_px in self._coordinates_px)
        return x, y

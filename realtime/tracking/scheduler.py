"""The schedule of full-frame detection, which costs several times as much as following a known object."""

import math

from ..frames import compute_elapsed_s


class DetectionScheduler:
    """A timer on the frames' timestamps.

    A run is due at first, `interval_s` after the previous run, and at any timestamp before that of the previous run,
    which occurs if a video's timestamps jump backward.
    """

    def __init__(self, interval_s: float) -> None:
        self._interval_s = interval_s
        self._last_run_s = -math.inf

    def reset(self) -> None:
        """Make a run due."""
        self._last_run_s = -math.inf

    def record_run(self, time_s: float) -> None:
        """Restart the interval at `time_s`."""
        self._last_run_s = time_s

    def try_start_run(self, time_s: float, *, force: bool = False) -> bool:
        """Record a run and return True if one is due at `time_s`, or if `force` is set."""
        elapsed_s = compute_elapsed_s(self._last_run_s, time_s)
        is_due = force or not 0 <= elapsed_s < self._interval_s
        if is_due:
            self.record_run(time_s)
        return is_due

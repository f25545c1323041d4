"""Timers for per-frame conditions that tolerate short gaps, such as blinks and misclassified frames."""

import math

from .input_sample import EyeState, InputSample

MAX_BLINK_DURATION_S = 0.6  # after a longer gap, the eyes count as lost, and any action in progress is canceled
REOPENING_TIMEOUT_S = 0.25  # a longer gap ends an eye closure


class ConditionTimer:
    """Measures the time between frames in which a condition is active, across gaps of up to `timeout_s`.

    Attributes:
        is_continuous: Whether the condition was active in both of the last two frames, without a timeout.
    """

    def __init__(self, timeout_s: float = MAX_BLINK_DURATION_S) -> None:
        self.is_continuous = False
        self._timeout_s = timeout_s
        self._last_active_s = -math.inf
        self._was_active = False

    def has_timed_out(self, time_s: float) -> bool:
        """Return whether the last active frame is more than `timeout_s` before `time_s`, or after it."""
        return not 0 <= time_s - self._last_active_s <= self._timeout_s

    def update(self, time_s: float, *, is_active: bool) -> float:
        """Add a frame, and return the seconds since the last active frame; 0 if inactive or timed out."""
        elapsed_s = time_s - self._last_active_s if is_active and not self.has_timed_out(time_s) else 0
        self.is_continuous = self._was_active and elapsed_s > 0
        self._was_active = is_active
        if is_active:
            self._last_active_s = time_s
        return elapsed_s


class EyeClosureDetector:
    """Detects that the eyes stay closed for `min_duration_s`. This gesture needs no profile."""

    def __init__(self, min_duration_s: float) -> None:
        self._min_duration_s = min_duration_s
        self._timer = ConditionTimer(REOPENING_TIMEOUT_S)
        self._duration_s = 0.0

    def process_sample(self, sample: InputSample) -> bool:
        """Return True once per closure, for the sample at which it reaches `min_duration_s`."""
        previous_duration_s = 0 if self._timer.has_timed_out(sample.time_s) else self._duration_s
        elapsed_s = self._timer.update(sample.time_s, is_active=sample.eye_state == EyeState.CLOSED)
        self._duration_s = previous_duration_s + elapsed_s
        return previous_duration_s < self._min_duration_s <= self._duration_s

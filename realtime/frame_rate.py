"""Frame rate and latency over a sliding window."""

import time
from collections import deque
from typing import NamedTuple

import numpy as np

from .frames import Frame

WINDOW_S = 2
_MAX_SAMPLE_COUNT = 512


class FrameRateStatistics(NamedTuple):
    """The measurements over the last `WINDOW_S` seconds."""

    frame_rate_hz: float
    latency_p95_s: float  # the 95th percentile of the time from capture to result


class FrameRateMeter:
    """A meter to which one thread adds frames while any other thread reads."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque(maxlen=_MAX_SAMPLE_COUNT)

    def add_frame(self, frame: Frame) -> None:
        """Record that the result for `frame` is ready now. A frame without a signal is ignored."""
        if frame.has_signal:
            self._samples.append((frame.captured_at, time.perf_counter()))

    def compute_statistics(self) -> FrameRateStatistics | None:
        """Return the statistics, or None if the window has fewer than two frames."""
        samples = np.array(self._samples.copy()).reshape(-1, 2)
        capture_times, result_times = samples[samples[:, 1] > time.perf_counter() - WINDOW_S].T
        if len(capture_times) < 2:
            return None
        frame_rate_hz = (len(capture_times) - 1) / np.ptp(capture_times)
        return FrameRateStatistics(frame_rate_hz, float(np.percentile(result_times - capture_times, 95)))

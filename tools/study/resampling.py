"""Nearest-neighbor resampling of a recording to a uniform rate, which other analysis programs require."""

from typing import NamedTuple

import numpy as np

from ...engines.common.errors import DataFormatError
from .types import RecordingData

# The output is limited to MAX_OUTPUT_RATIO times the recorded samples, plus 18 hours at 30 Hz.
MAX_OUTPUT_RATIO = 10
MAX_EXTRA_SAMPLE_COUNT = 2_000_000
_MIN_RATE_HZ = 0.01
_MAX_NEIGHBOR_DISTANCE_INTERVALS = 0.75


class ResampledGaze(NamedTuple):
    """Gaze samples at a uniform rate."""

    rate_hz: float
    times_s: np.ndarray  # (n,)
    gaze_px: np.ndarray  # (n, 2), NaN in a gap
    in_range: list[int | None]  # 1 with gaze, 0 if the head pose is out of range, and None in any other gap


def resample_gaze(recording: RecordingData) -> ResampledGaze:
    """Return the nearest sample of `recording` for each time of a uniform grid. Nothing is interpolated.

    Raises:
        DataFormatError: If the gaps in `recording` would make the output too large.
    """
    rate_hz = max(_MIN_RATE_HZ, round(1 / recording.interval_s, 2))
    times_s = recording.times_s
    sample_count = round((times_s[-1] - times_s[0]) * rate_hz) + 1
    if sample_count > MAX_OUTPUT_RATIO * len(times_s) + MAX_EXTRA_SAMPLE_COUNT:
        gap_index = int(np.diff(times_s).argmax())
        raise DataFormatError(
            f"it has gaps that are too long to fill, such as from {times_s[gap_index]:g} s to "
            f"{times_s[gap_index + 1]:g} s. Check its time_s column, or split it",
            recording.path,
        )
    grid_s = times_s[0] + np.arange(sample_count) / rate_hz
    nearest_indices = np.searchsorted((times_s[1:] + times_s[:-1]) / 2, grid_s)
    has_neighbor = abs(times_s[nearest_indices] - grid_s) < _MAX_NEIGHBOR_DISTANCE_INTERVALS / rate_hz
    gaze_px = np.where(has_neighbor[:, None], recording.gaze_px[nearest_indices], np.nan)
    in_range = np.full(sample_count, None)
    in_range[~np.isnan(gaze_px[:, 0])] = 1
    in_range[has_neighbor & recording.is_out_of_range[nearest_indices]] = 0
    return ResampledGaze(rate_hz, grid_s, gaze_px, in_range.tolist())

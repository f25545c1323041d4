"""Dispersion-based fixation detection. At 30 Hz, noise alone would exceed any velocity threshold."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .types import RecordingData

MIN_DURATION_S = 0.1
MAX_GAP_S = 0.11  # between two samples of a fixation: two may be missing at 30 Hz, but a blink ends it
MAX_GAP_INTERVALS = 1.5  # this applies instead at a low frame rate
MAX_CONSECUTIVE_OUTLIER_COUNT = 1
MIN_RADIUS_DEG = 1.0
RADIUS_STDS = 4
DEFAULT_PX_PER_DEG = 45

_DURATION_TOLERANCE_S = 0.002  # times may be rounded to a millisecond
# The median distance between two samples of isotropic Gaussian noise, in standard deviations per axis.
_MEDIAN_DISTANCE_STDS = 2 * math.sqrt(math.log(2))


class Fixation(NamedTuple):
    """A time interval with a stationary gaze, and its centroid in screen pixels."""

    start_s: float
    end_s: float
    x: float
    y: float

    @property
    def duration_s(self) -> float:
        """Return the time from the start of the fixation to its end."""
        return self.end_s - self.start_s


def compute_dispersion_radius_px(recording: RecordingData) -> float:
    """Return `MIN_RADIUS_DEG` in pixels, or `RADIUS_STDS` times the noise of `recording` per axis if that is larger."""
    screen = recording.screen
    px_per_deg = DEFAULT_PX_PER_DEG
    if screen and screen.size_mm and recording.distance_mm:
        px_per_deg = math.radians(recording.distance_mm) * screen.size_px[0] / screen.size_mm[0]
    displacements_px = np.linalg.norm(np.diff(recording.gaze_px, axis=0), axis=1)
    displacements_px = displacements_px[~np.isnan(displacements_px)]
    # Most displacements are not saccades, so their median measures the noise.
    noise_std_px = float(np.median(displacements_px)) / _MEDIAN_DISTANCE_STDS if len(displacements_px) else 0
    return max(MIN_RADIUS_DEG * px_per_deg, RADIUS_STDS * noise_std_px)


def find_fixations(times_s: np.ndarray, gaze_px: np.ndarray, radius_px: float, interval_s: float) -> list[Fixation]:
    """Return the runs of samples that each lie within `radius_px` of the running mean. A single outlier is skipped.

    Args:
        times_s: The sample times (n,).
        gaze_px: The gaze (n, 2), NaN for an invalid sample.
        radius_px: The dispersion threshold.
        interval_s: The frame interval, which is the duration of one sample.
    """
    samples = np.column_stack([times_s, gaze_px])[~np.isnan(gaze_px[:, 0])].tolist()
    max_gap_s = max(MAX_GAP_S, MAX_GAP_INTERVALS * interval_s)
    fixations = []
    first_index = 0
    while first_index < len(samples):
        last_index, mean_x, mean_y = _grow_cluster(samples, first_index, radius_px, max_gap_s)
        start_s = samples[first_index][0]
        end_s = samples[last_index][0] + interval_s
        if last_index > first_index and end_s - start_s >= MIN_DURATION_S - _DURATION_TOLERANCE_S:
            fixations.append(Fixation(start_s, end_s, mean_x, mean_y))
            first_index = last_index + 1
        else:
            first_index += 1
    return fixations


def _grow_cluster(
    samples: Sequence[Sequence[float]], first_index: int, radius_px: float, max_gap_s: float
) -> tuple[int, float, float]:
    """Return the last index and the centroid of the cluster of (time, x, y) `samples` that starts at `first_index`."""
    last_time_s, mean_x, mean_y = samples[first_index]
    last_index = first_index
    sample_count = 1
    for index in range(first_index + 1, len(samples)):
        time_s, x, y = samples[index]
        if time_s - last_time_s > max_gap_s or index - last_index - 1 > MAX_CONSECUTIVE_OUTLIER_COUNT:
            break
        if math.hypot(x - mean_x, y - mean_y) <= radius_px:
            last_index = index
            last_time_s = time_s
            sample_count += 1
            mean_x += (x - mean_x) / sample_count
            mean_y += (y - mean_y) / sample_count
    return last_index, mean_x, mean_y

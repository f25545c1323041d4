"""Statistics that several benchmarks report."""

import numpy as np

type Metrics = dict[str, float]

WARM_UP_FRAME_COUNT = 30


def compute_frame_rate(timestamps_s: np.ndarray) -> float:
    return (len(timestamps_s) - 1) / float(np.ptp(timestamps_s))


def compute_percentile_ms(durations_s: np.ndarray | list[float], percentile: float) -> float:
    return 1000 * float(np.percentile(durations_s, percentile))


def get_peak_memory_mb(*, of_children: bool = False) -> float:
    """Return the peak resident memory of this process, or of its finished children. Only Linux uses this unit."""
    import resource

    return resource.getrusage(resource.RUSAGE_CHILDREN if of_children else resource.RUSAGE_SELF).ru_maxrss / 1024

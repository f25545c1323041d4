"""Comparison of the aspect ratios of two image sizes."""

import math
from collections.abc import Sequence

ASPECT_RATIO_TOLERANCE = 0.02  # relative to the larger ratio


def has_same_aspect_ratio(size_wh: Sequence[float], reference_size_wh: Sequence[float]) -> bool:
    """Return whether the aspect ratios of the two sizes differ by at most `ASPECT_RATIO_TOLERANCE`."""
    width, height = size_wh
    reference_width, reference_height = reference_size_wh
    return math.isclose(width * reference_height, height * reference_width, rel_tol=ASPECT_RATIO_TOLERANCE)

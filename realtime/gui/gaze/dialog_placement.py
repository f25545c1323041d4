"""Positioning of the review dialog so that it covers as few calibration targets as possible."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

SEARCH_STEP_PX = 10


def compute_dialog_offset(
    dialog_wh: ArrayLike, area_wh: ArrayLike, targets_xy: ArrayLike, priority_indices: Sequence[int], margin: float
) -> tuple[int, int]:
    """Return the dialog's offset (x, y) from the center of the area.

    The offset minimizes, in this order: the covered targets among `priority_indices`, all covered targets, and its
    own length. A target within `margin` of the dialog counts as covered.
    """
    half_size = np.asarray(dialog_wh) / 2
    center = np.asarray(area_wh) / 2
    step_counts = ((center - half_size) // SEARCH_STEP_PX).clip(0)
    x_offsets, y_offsets = (SEARCH_STEP_PX * np.arange(-count, count + 1) for count in step_counts)
    offsets = np.stack(np.meshgrid(x_offsets, y_offsets[::-1]), axis=-1).reshape(-1, 2)  # ties prefer a lower dialog
    distances = abs(np.reshape(targets_xy, (-1, 2)) - center - offsets[:, None])
    is_covered = (distances < half_size + margin).all(axis=2)  # (offsets, targets)
    covered_priority_counts = is_covered[:, list(priority_indices)].sum(axis=1)
    best_index = np.lexsort((np.hypot(*offsets.T), is_covered.sum(axis=1), covered_priority_counts))[0]
    x, y = offsets[best_index]
    return int(x), int(y)

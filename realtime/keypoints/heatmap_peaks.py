"""Subpixel peak extraction from a network's heatmaps, one per keypoint.

A heatmap cell holds the log odds that the keypoint is in that cell, against its not being visible.
"""

from typing import NamedTuple

import cv2
import numpy as np

HEATMAP_STRIDE = 4  # input pixels per cell
PEAK_RADIUS = 3  # in cells
MAX_PEAK_COUNT = 4  # per keypoint
_SUPPRESSED_LOGIT = -1e4
_MAX_LOGIT = 60  # keeps the odds finite
_WINDOW_OFFSETS = np.arange(-PEAK_RADIUS, PEAK_RADIUS + 1)
_WINDOW_SHAPE = (len(_WINDOW_OFFSETS), len(_WINDOW_OFFSETS))


class Peaks(NamedTuple):
    """The candidate positions of each keypoint, the highest peak first."""

    xy: np.ndarray  # (points, MAX_PEAK_COUNT, 2)
    odds: np.ndarray  # (points, MAX_PEAK_COUNT), summed over the peak's cells; 0 where a heatmap has fewer peaks


def find_peaks(heatmaps: np.ndarray) -> Peaks:
    """Return the peaks of `heatmaps` (points, rows, columns), each at the centroid of its cells, in input pixels."""
    point_count, row_count, column_count = heatmaps.shape
    padded_shape = (point_count, row_count + 2 * PEAK_RADIUS, column_count + 2 * PEAK_RADIUS)
    padded = np.full(padded_shape, _SUPPRESSED_LOGIT, np.float32)
    padded[:, PEAK_RADIUS:-PEAK_RADIUS, PEAK_RADIUS:-PEAK_RADIUS] = heatmaps
    cell_indices, is_valid = _select_peak_cells(_suppress_non_maxima(heatmaps, padded))
    rows, columns = np.divmod(cell_indices, column_count)
    all_windows = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW_SHAPE, (1, 2))
    windows = all_windows[np.arange(point_count)[:, None], rows, columns]
    max_logits = windows.max(axis=(2, 3))
    weights = np.exp(windows - max_logits[..., None, None])
    weight_sums = weights.sum(axis=(2, 3))
    x = columns + weights.sum(axis=2) @ _WINDOW_OFFSETS / weight_sums
    y = rows + weights.sum(axis=3) @ _WINDOW_OFFSETS / weight_sums
    xy = (np.stack([x, y], axis=-1) + 0.5) * HEATMAP_STRIDE - 0.5
    return Peaks(xy, is_valid * weight_sums * np.exp(max_logits.astype(float).clip(max=_MAX_LOGIT)))


def _suppress_non_maxima(heatmaps: np.ndarray, padded: np.ndarray) -> np.ndarray:
    """Return `heatmaps` with only their local maxima. The padding lets one dilation process all of them."""
    stacked = padded.reshape(-1, padded.shape[2])
    dilated = cv2.dilate(stacked, np.ones(_WINDOW_SHAPE, np.uint8)).reshape(padded.shape)
    is_maximum = heatmaps >= dilated[:, PEAK_RADIUS:-PEAK_RADIUS, PEAK_RADIUS:-PEAK_RADIUS]
    return np.where(is_maximum, heatmaps, np.float32(_SUPPRESSED_LOGIT))


def _select_peak_cells(maxima: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat indices (points, MAX_PEAK_COUNT) of the highest cells, and which exist. Overwrites `maxima`."""
    point_count, row_count, column_count = maxima.shape
    point_indices = np.arange(point_count)
    cell_indices = np.zeros((point_count, MAX_PEAK_COUNT), int)
    is_valid = np.zeros((point_count, MAX_PEAK_COUNT), bool)
    for rank in range(MAX_PEAK_COUNT):
        cell_indices[:, rank] = maxima.reshape(point_count, -1).argmax(axis=1)
        rows, columns = np.divmod(cell_indices[:, rank, None, None], column_count)
        is_valid[:, rank] = maxima[point_indices, rows.ravel(), columns.ravel()] > _SUPPRESSED_LOGIT
        window_rows = (rows + _WINDOW_OFFSETS[:, None]).clip(0, row_count - 1)
        window_columns = (columns + _WINDOW_OFFSETS).clip(0, column_count - 1)
        maxima[point_indices[:, None, None], window_rows, window_columns] = _SUPPRESSED_LOGIT  # a plateau is one peak
    return cell_indices, is_valid

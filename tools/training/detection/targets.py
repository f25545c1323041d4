"""Encode ground-truth objects as the detector's training targets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....realtime.detection.detector import BOX_SIZE_UNIT_PX, STRIDE
from ....realtime.geometry.boxes import compute_centers, compute_sizes

_RELATIVE_SIGMA = 0.16  # of an object's Gaussian, as a fraction of the box's width and height
_MIN_SIGMA_PX = 4
_MIN_REGRESSION_SCORE = 0.15  # cells with a higher target score also predict the object's geometry


@dataclass(frozen=True)
class GroundTruth:
    """An object in a training crop, in the crop's pixels.

    Attributes:
        box: (x0, y0, x1, y1).
        label_index: The channel of the score map.
        points: Shape (n, 2), with NaN for a point that is not labeled.
        is_reliable: If false, the box counts as neither object nor background.
    """

    box: np.ndarray
    label_index: int
    points: np.ndarray | None = None
    is_reliable: bool = True


def encode_targets(
    objects: Sequence[GroundTruth], size_wh: tuple[int, int], label_count: int, point_count: int
) -> dict[str, np.ndarray]:
    """Return the targets for a crop of `size_wh`, as maps (channels, rows, columns) with a stride of `STRIDE`.

    "heatmaps" has a Gaussian around the center of each of `objects`, and "geometry" has its size and the offsets to its
    center and points. "heatmap_weights" and "geometry_weights" weight the two losses.
    """
    cell_x, cell_y = np.meshgrid(*(np.arange(0, side, STRIDE, dtype=np.float32) for side in size_wh))
    heatmaps = np.zeros((label_count, *cell_x.shape), np.float32)
    heatmap_weights = np.ones_like(heatmaps)
    geometry = np.zeros((4 + 2 * point_count, *cell_x.shape), np.float32)
    geometry_weights = np.zeros_like(geometry)
    # The widest object comes first, so that smaller ones overwrite it in shared cells.
    for truth in sorted(objects, key=lambda truth: truth.box[0] - truth.box[2]):
        center_x, center_y = compute_centers(truth.box)
        width, height = compute_sizes(truth.box)
        dx = cell_x - center_x
        dy = cell_y - center_y
        if not truth.is_reliable or not (0 <= center_x < size_wh[0] and 0 <= center_y < size_wh[1]):
            heatmap_weights[truth.label_index, (abs(dx) < width / 2 + STRIDE) & (abs(dy) < height / 2 + STRIDE)] = 0
            continue
        sigma_x = max(_RELATIVE_SIGMA * width, _MIN_SIGMA_PX)
        sigma_y = max(_RELATIVE_SIGMA * height, _MIN_SIGMA_PX)
        squared_distance = (dx / sigma_x) ** 2 + (dy / sigma_y) ** 2
        gaussian = np.exp((squared_distance.min() - squared_distance) / 2)  # exactly 1 at the nearest cell
        heatmaps[truth.label_index] = np.maximum(heatmaps[truth.label_index], gaussian)

        is_positive = gaussian > _MIN_REGRESSION_SCORE
        box_size = np.sqrt(width * height)
        anchors = [(center_x, center_y), *([] if truth.points is None else truth.points)]
        offsets = [
            (coordinate - cell_coordinates[is_positive]) / box_size
            for anchor in anchors
            for coordinate, cell_coordinates in zip(anchor, (cell_x, cell_y), strict=True)
        ]
        geometry[:2, is_positive] = np.log(np.array([[width], [height]]) / BOX_SIZE_UNIT_PX)
        geometry[2 : 2 + len(offsets), is_positive] = np.nan_to_num(offsets)
        geometry_weights[:, is_positive] = 0
        labeled_channels = np.flatnonzero(np.isfinite([width, height, *np.ravel(anchors)]))
        for channel in labeled_channels:
            geometry_weights[channel, is_positive] = gaussian[is_positive] / gaussian[is_positive].sum()
    return {
        "heatmaps": heatmaps,
        "heatmap_weights": np.maximum(heatmap_weights, heatmaps > 0.5),
        "geometry": geometry,
        "geometry_weights": geometry_weights,
    }

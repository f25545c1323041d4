"""A keypoint encoded as four quadrant boxes that meet at it (Kurdthongmee and others, 2023).

The paper does not specify the clustering. Here, boxes belong to one object when their inner corners agree.
"""

from collections.abc import Sequence

import numpy as np

from ..frames import Detection
from ..geometry.boxes import compute_bounding_box, compute_centers, compute_sizes
from .detector import sort_by_score

QUADRANT_LABELS = ("UL", "UR", "LL", "LR")
MIN_QUADRANT_FRACTION = 0.15  # of the object's width and height
MAX_CORNER_DISTANCE = 0.35  # between the inner corners of two boxes of one object, in box sizes
OUTLIER_DISTANCE = 0.2  # from the median of the inner corners, in box sizes
_MIN_BOX_COUNT = 2
_SCORED_BOX_COUNT = 3
_MAX_SIZE_PER_SIDE = 3  # limits a box's size along its short axis, where a thin box localizes the point better
_MISSING = -1
# For each quadrant, whether it lies to the right of the point, and whether it lies below it.
_IS_AFTER_POINT = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], bool)


def split_into_quadrants(box: np.ndarray, point: np.ndarray) -> np.ndarray:
    """Return the quadrant boxes (4, 4) of `box` around `point`, in the order of `QUADRANT_LABELS`.

    If `point` is near the edge of `box` or outside it, the box is enlarged.
    """
    min_size = MIN_QUADRANT_FRACTION * compute_sizes(box)
    top_left = np.minimum(box[:2], point - min_size)
    bottom_right = np.maximum(box[2:], point + min_size)
    return np.hstack([np.where(_IS_AFTER_POINT, point, top_left), np.where(_IS_AFTER_POINT, bottom_right, point)])


def merge_quadrants(quadrants: Sequence[Detection], label: str, point_name: str) -> list[Detection]:
    """Cluster quadrant boxes into objects.

    An object's score is the mean of its three highest box scores. One box may thus be missing without a penalty, and
    two boxes score two thirds.

    Args:
        quadrants: Detections whose labels are in `QUADRANT_LABELS`.
        label: The label of the returned objects.
        point_name: The name of their keypoint.

    Returns:
        The objects, by descending score.
    """
    clusterer = _QuadrantClusterer(quadrants)
    objects = []
    for seed_index in clusterer.rank_seeds():
        detection = clusterer.extract_object(seed_index, label, point_name)
        if detection is not None:
            objects.append(detection)
    return sort_by_score(objects)


class _QuadrantClusterer:
    """Quadrant boxes by descending score, and which of them do not belong to an object yet."""

    def __init__(self, quadrants: Sequence[Detection]) -> None:
        quadrants = sort_by_score(quadrants)
        boxes = np.array([quadrant.box for quadrant in quadrants], float).reshape(-1, 4)
        side_lengths = compute_sizes(boxes).clip(1e-6)
        self._boxes = boxes
        self._scores = np.array([quadrant.score for quadrant in quadrants])
        self._predicted_quadrants = np.array([QUADRANT_LABELS.index(quadrant.label) for quadrant in quadrants], int)
        self._sizes = np.minimum(side_lengths.mean(axis=1, keepdims=True), _MAX_SIZE_PER_SIDE * side_lengths)
        # (n, 4, 2): the inner corner of each box, for each quadrant that it could be.
        self._inner_corners = np.where(_IS_AFTER_POINT, boxes[:, None, :2], boxes[:, None, 2:])
        self._predicted_corners = self._inner_corners[np.arange(len(boxes)), self._predicted_quadrants]
        self._is_unassigned = np.ones(len(boxes), bool)

    def rank_seeds(self) -> list[int]:
        """Return the box indices, those of complete and correctly labeled clusters first.

        In this order, a false positive cannot take a box from a neighboring object.
        """
        supports = [self._compute_support(seed_index) for seed_index in range(len(self._boxes))]
        return np.argsort(np.negative(supports), kind="stable").tolist()

    def extract_object(self, seed_index: int, label: str, point_name: str) -> Detection | None:
        """Return the object of box `seed_index` and mark its boxes as assigned, or None if it has too few boxes."""
        if not self._is_unassigned[seed_index]:
            return None
        box_by_quadrant = self._find_cluster(seed_index)
        quadrant_indices = np.flatnonzero(box_by_quadrant != _MISSING)
        if len(quadrant_indices) < _MIN_BOX_COUNT:
            return None
        members = box_by_quadrant[quadrant_indices]
        point = self._estimate_point(members, quadrant_indices)
        box = compute_bounding_box(self._boxes[members].reshape(-1, 2))
        score = float(np.sort(self._scores[members])[-_SCORED_BOX_COUNT:].sum() / _SCORED_BOX_COUNT)
        self._is_unassigned[members] = False
        self._suppress_duplicates(box, point)
        return Detection(score, box.tolist(), {point_name: point.tolist()}, label)

    def _find_cluster(self, seed_index: int) -> np.ndarray:
        """Return, for each quadrant of the seed's object, the index of the best unassigned box, or `_MISSING`.

        A box fits a quadrant by its position, whatever its label, but a box with the right label takes precedence.
        """
        offsets = self._inner_corners - self._predicted_corners[seed_index]
        distances = np.linalg.norm(offsets / np.maximum(self._sizes, self._sizes[seed_index])[:, None], axis=2)
        fits = (distances <= MAX_CORNER_DISTANCE) & self._is_unassigned[:, None]
        fits_as_labeled = fits[np.arange(len(fits)), self._predicted_quadrants]
        fits_relabeled = fits.any(axis=1) & ~fits_as_labeled
        quadrant_by_box = np.where(fits_as_labeled, self._predicted_quadrants, distances.argmin(axis=1))
        box_by_quadrant = np.full(len(QUADRANT_LABELS), _MISSING)
        for index in reversed([*np.flatnonzero(fits_as_labeled), *np.flatnonzero(fits_relabeled)]):
            box_by_quadrant[quadrant_by_box[index]] = index
        return box_by_quadrant

    def _compute_support(self, seed_index: int) -> float:
        """Return the sum of the scores in the seed's cluster. A correctly labeled box counts twice."""
        return sum(
            self._scores[index] * (1 + (self._predicted_quadrants[index] == quadrant_index))
            for quadrant_index, index in enumerate(self._find_cluster(seed_index))
            if index != _MISSING
        )

    def _estimate_point(self, members: np.ndarray, quadrant_indices: np.ndarray) -> np.ndarray:
        """Return the score-weighted mean of the members' inner corners without outliers. At least two are inliers."""
        corners = self._inner_corners[members, quadrant_indices]
        residuals = np.linalg.norm(corners - np.median(corners, axis=0), axis=1)
        is_inlier = residuals <= max(OUTLIER_DISTANCE * self._sizes[members].mean(), np.sort(residuals)[1])
        return np.average(corners[is_inlier], axis=0, weights=self._scores[members][is_inlier])

    def _suppress_duplicates(self, box: np.ndarray, point: np.ndarray) -> None:
        """Discard the boxes that are centered in `box` and whose inner corner is near `point`."""
        centers = compute_centers(self._boxes)
        is_inside = ((centers > box[:2]) & (centers < box[2:])).all(axis=1)
        distances = np.linalg.norm((self._predicted_corners - point) / self._sizes, axis=1)
        self._is_unassigned[is_inside & (distances < 2 * MAX_CORNER_DISTANCE)] = False

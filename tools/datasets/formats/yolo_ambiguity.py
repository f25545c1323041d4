"""Detect YOLO pose rows that were parsed as polygons: without `kpt_shape`, both are a list of numbers."""

import math
from collections.abc import Sequence

import numpy as np

from ....realtime.frames import Point

_MAX_SAMPLE_COUNT = 200
_MAX_VERTEX_COUNT = 400  # limits the quadratic intersection test; a longer row is a polygon
_MIN_CONSISTENT_FRACTION = 0.9
_MIN_SELF_INTERSECTING_FRACTION = 0.5
_BOX_MARGIN = 0.1  # as a fraction of the box's size, by which a keypoint may lie outside it, or it outside the image
_PARALLELOGRAM_TOLERANCE = 0.1  # as a fraction of the vertices' extent


def could_be_pose_rows(polygons: Sequence[Sequence[Point]]) -> bool:
    """Return whether the normalized `polygons` of a dataset are implausible as polygons, or as plausible as poses.

    One row is weak evidence, so the dataset is classified as a whole. Pose rows are all of one length, and have
    their keypoints inside their box. Their numbers, taken as vertices, tend to give edges that intersect.
    """
    if not polygons or max(map(len, polygons)) > _MAX_VERTEX_COUNT:
        return False
    samples = [np.array(polygon) for polygon in polygons[:: math.ceil(len(polygons) / _MAX_SAMPLE_COUNT)]]
    if np.mean([_is_parallelogram(vertices) for vertices in samples]) >= _MIN_CONSISTENT_FRACTION:
        return False  # oriented boxes
    has_one_length = len(set(map(len, polygons))) == 1
    fits_pose = np.mean([_is_valid_pose(vertices.ravel()) for vertices in samples]) >= _MIN_CONSISTENT_FRACTION
    if has_one_length == fits_pose:
        return has_one_length
    return bool(np.mean([_is_self_intersecting(vertices) for vertices in samples]) >= _MIN_SELF_INTERSECTING_FRACTION)


def _is_parallelogram(vertices: np.ndarray) -> bool:
    """Return whether `vertices` are four corners, in any order, whose diagonals bisect each other."""
    if len(vertices) != 4:
        return False
    midpoint_offsets = vertices[0] + vertices[1:] - vertices.sum(axis=0) / 2
    return bool((abs(midpoint_offsets) <= _PARALLELOGRAM_TOLERANCE * np.ptp(vertices, axis=0)).all(axis=1).any())


def _is_valid_pose(values: np.ndarray) -> bool:
    """Return whether `values` are a box within the image, followed by keypoints of 2 or 3 values within the box."""
    center, size = values[:4].reshape(2, 2)
    if (abs(center - 0.5) + (0.5 - _BOX_MARGIN) * size > 0.5).any():
        return False
    for value_count in (2, 3):
        if (len(values) - 4) % value_count == 0:
            keypoints = values[4:].reshape(-1, value_count)
            is_labeled = keypoints[:, :2].any(axis=1) & keypoints[:, 2:].all(axis=1)
            if (abs(keypoints[is_labeled, :2] - center) <= (0.5 + _BOX_MARGIN) * size).all():
                return True
    return False


def _is_self_intersecting(vertices: np.ndarray) -> bool:
    edges = np.roll(vertices, -1, axis=0) - vertices
    offsets = vertices - vertices[:, None]
    sides = np.sign(edges[:, None, 0] * offsets[..., 1] - edges[:, None, 1] * offsets[..., 0])
    straddles = sides * np.roll(sides, -1, axis=1) < 0  # [i, j]: the ends of edge j are on opposite sides of edge i
    return bool((straddles & straddles.T).any())

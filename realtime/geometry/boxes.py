"""Axis-aligned boxes, stored as (x0, y0, x1, y1) along the last axis of an array."""

import numpy as np
from numpy.typing import ArrayLike

_MIN_UNION_AREA = 1e-12
_AREA_EPSILON = 1e-9


def compute_bounding_box(points: np.ndarray) -> np.ndarray:
    """Return the smallest box (4,) that contains `points` (n, 2)."""
    return np.concatenate([points.min(axis=0), points.max(axis=0)])


def compute_centers(boxes: np.ndarray) -> np.ndarray:
    """Return the centers (..., 2) of `boxes` (..., 4)."""
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def compute_sizes(boxes: np.ndarray) -> np.ndarray:
    """Return the widths and heights (..., 2) of `boxes` (..., 4)."""
    return boxes[..., 2:] - boxes[..., :2]


def compute_areas(boxes: np.ndarray) -> np.ndarray:
    """Return the areas (...) of `boxes` (..., 4). An inverted box has an area of 0."""
    return compute_sizes(boxes).clip(0).prod(axis=-1)


def compute_intersection_areas(boxes_a: np.ndarray, boxes_b: np.ndarray) -> np.ndarray:
    """Return the pairwise intersection areas (n, m) of `boxes_a` (n, 4) and `boxes_b` (m, 4)."""
    top_left = np.maximum(boxes_a[:, None, :2], boxes_b[None, :, :2])
    bottom_right = np.minimum(boxes_a[:, None, 2:], boxes_b[None, :, 2:])
    return (bottom_right - top_left).clip(0).prod(axis=-1)


def compute_iou(boxes_a: ArrayLike, boxes_b: ArrayLike) -> np.ndarray:
    """Return the pairwise intersection over union (n, m). Each argument is one box or a sequence of boxes."""
    boxes_a = np.asarray(boxes_a, float).reshape(-1, 4)
    boxes_b = np.asarray(boxes_b, float).reshape(-1, 4)
    intersections = compute_intersection_areas(boxes_a, boxes_b)
    unions = compute_areas(boxes_a)[:, None] + compute_areas(boxes_b) - intersections
    return intersections / np.maximum(unions, _MIN_UNION_AREA)


def compute_ios(box_a: np.ndarray, box_b: np.ndarray) -> float:
    """Return the intersection of `box_a` (4,) and `box_b` (4,) over the area of the smaller one."""
    intersection = compute_intersection_areas(box_a[None], box_b[None]).item()
    smaller_area = min(compute_areas(box_a).item(), compute_areas(box_b).item())
    return intersection / (smaller_area + _AREA_EPSILON)

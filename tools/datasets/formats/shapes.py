"""Convert the shapes that labeling tools draw to annotations, and assemble the shapes of one image into objects."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....realtime.geometry.boxes import compute_bounding_box
from ..parsing import create_default_point_names
from ..records import create_polygon_annotation
from ..types import Annotation

DEFAULT_LABEL = "object"
MAX_SHAPE_COUNT = 5000  # per image that has both points and outlines; assigning one to the other is quadratic
_ELLIPSE_VERTEX_COUNT = 32


class Shape(NamedTuple):
    """An outline, whose annotation has a box, or a set of points, whose annotation has none."""

    annotation: Annotation
    group_id: str | None = None  # shared by the shapes of one object


def _rotate_vertices(vertices: np.ndarray, rotation_deg: float) -> np.ndarray:
    """Rotate `vertices` (n, 2) about the origin, clockwise in an image."""
    cosine = math.cos(math.radians(rotation_deg))
    sine = math.sin(math.radians(rotation_deg))
    return vertices @ np.array([[cosine, sine], [-sine, cosine]])


def create_box_annotation(label: str, vertices: np.ndarray) -> Annotation:
    """Return an annotation for the axis-aligned bounds of `vertices` (n, 2), without a polygon."""
    return Annotation(label, tuple(compute_bounding_box(vertices).tolist()))


def create_rectangle_annotation(label: str, corners: np.ndarray, rotation_deg: float, pivot: np.ndarray) -> Annotation:
    """Return an annotation for the rectangle with two opposite `corners`, rotated clockwise about `pivot`."""
    if not rotation_deg:
        return create_box_annotation(label, corners)
    (x0, y0), (x1, y1) = corners - pivot
    vertices = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
    return create_polygon_annotation(label, _rotate_vertices(vertices, rotation_deg) + pivot)


def create_ellipse_annotation(label: str, center: np.ndarray, radii: np.ndarray, rotation_deg: float = 0) -> Annotation:
    """Return an annotation with the exact bounds of an ellipse that is rotated clockwise about its `center`."""
    axes = _rotate_vertices(np.diag(radii), rotation_deg)
    angles = np.linspace(0, math.tau, _ELLIPSE_VERTEX_COUNT, endpoint=False)
    annotation = create_polygon_annotation(label, np.column_stack([np.cos(angles), np.sin(angles)]) @ axes + center)
    half_size = np.hypot(*axes)
    return replace(annotation, box=tuple(np.concatenate([center - half_size, center + half_size]).tolist()))


def create_points_annotation(label: str, points: np.ndarray) -> Annotation:
    """Return an annotation for `points` (n, 2). A single point is named `label`, and several are numbered."""
    names = [label] if len(points) == 1 else create_default_point_names(len(points))
    return Annotation(label, None, dict(zip(names, map(tuple, points.tolist()), strict=True)))


def assemble_objects(shapes: Iterable[Shape]) -> list[Annotation]:
    """Return the objects that `shapes` describe.

    Outlines of one class and group are the parts of one object. Points belong to the outline of their group, or else
    to the outline that contains them. Other points are objects without a box.

    Raises:
        ValueError: If points could belong to several objects, or an object has two points of one name.
    """
    outline_parts: dict[object, list[Shape]] = {}
    point_parts: dict[object, list[Shape]] = {}
    for index, shape in enumerate(shapes):
        if shape.annotation.box:
            outline_parts.setdefault((shape.annotation.label, shape.group_id or index), []).append(shape)
        elif shape.annotation.points:
            point_parts.setdefault(shape.group_id or index, []).append(shape)
    outlines = [_merge_outlines(parts) for parts in outline_parts.values()]
    if min(len(outlines), len(point_parts)) > MAX_SHAPE_COUNT:
        raise ValueError(f"it has more than {MAX_SHAPE_COUNT} outlines and as many points")
    objects = [outline.annotation for outline in outlines]
    boxes = np.array([annotation.box for annotation in objects]).reshape(-1, 4)
    indices_by_group: dict[str | None, list[int]] = {}
    for index, outline in enumerate(outlines):
        indices_by_group.setdefault(outline.group_id, []).append(index)
    parts_by_parent_index: dict[int, list[Shape]] = {}
    for parts in point_parts.values():
        labels = {part.annotation.label for part in parts}
        subject = _add_points(Annotation(labels.pop() if len(labels) == 1 else DEFAULT_LABEL, None), parts)
        group_indices = indices_by_group.get(parts[0].group_id, []) if parts[0].group_id else []
        index = _find_parent_index(subject, boxes, group_indices)
        if index is None:
            objects.append(subject)
        else:
            parts_by_parent_index.setdefault(index, []).extend(parts)
    for index, parts in parts_by_parent_index.items():
        objects[index] = _add_points(objects[index], parts)
    return objects


def _merge_outlines(parts: list[Shape]) -> Shape:
    if len(parts) == 1:
        return parts[0]
    corners = np.array([part.annotation.box for part in parts]).reshape(-1, 2)
    box = tuple(compute_bounding_box(corners).tolist())
    return Shape(replace(parts[0].annotation, box=box, polygon=()), parts[0].group_id)


def _add_points(annotation: Annotation, parts: list[Shape]) -> Annotation:
    points = dict(annotation.points)
    for part in parts:
        for name, point in part.annotation.points.items():
            if name in points:
                raise ValueError(f"one {annotation.label} has two points named {name}. Name or group them separately")
            points[name] = point
    return replace(annotation, points=points)


def _find_parent_index(subject: Annotation, boxes: np.ndarray, group_indices: list[int]) -> int | None:
    """Return the index of the box that the points of `subject` belong to, if any."""
    if len(group_indices) == 1:
        return group_indices[0]
    centroid = np.mean(list(subject.points.values()), axis=0)
    indices = np.flatnonzero(((boxes[:, :2] <= centroid) & (centroid <= boxes[:, 2:])).all(axis=1)).tolist()
    if group_indices:
        indices = sorted(set(indices) & set(group_indices)) or group_indices
    if len(indices) > 1:
        name = next(iter(subject.points))
        raise ValueError(f"the point {name} could belong to {len(indices)} objects. Group it with one of them")
    return indices[0] if indices else None

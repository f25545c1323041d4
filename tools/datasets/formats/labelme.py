"""labelme: one JSON file per image, with shapes in pixels from the corner of the upright image."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ....engines.common.json_files import parse_json
from ....engines.common.limits import check_type
from ..parsing import contains_marker, get_field, get_list_field, parse_coordinates, parse_name, read_label_file
from ..records import Record, create_polygon_annotation
from ..types import Annotation
from .shapes import Shape, assemble_objects, create_box_annotation, create_ellipse_annotation, create_points_annotation

_IGNORED_LABEL = "__ignore__"
_BACKGROUND_LABEL = "_background_"
_VERTEX_SHAPE_TYPES = ("polygon", "oriented_rectangle", "rotation", "line", "linestrip")


def read_records(files: list[Path]) -> Iterator[Record]:
    """Yield a record for each .json file among `files` that has labelme's shapes."""
    for path in files:
        if path.suffix.lower() != ".json":
            continue
        content = read_label_file(path)
        if not contains_marker(content, b'"shapes"'):
            continue
        record = Record(path, path.stem)
        with record.capture_parse_error():
            document = parse_json(content)
            if not isinstance(document, dict) or not document.keys() >= {"shapes", "imagePath"}:
                continue
            record.fallback_image_name = str(document["imagePath"])
            size_wh = [document.get("imageWidth"), document.get("imageHeight")]
            if all(size_wh):
                record.declared_size_wh = tuple(parse_coordinates(size_wh, 2).tolist())
            shapes = [_parse_shape(entry) for entry in get_list_field(document, "shapes")]
            record.annotations = assemble_objects(
                shape for shape in shapes if shape.annotation.label != _BACKGROUND_LABEL
            )
        yield record


def _parse_shape(value: object) -> Shape:
    entry = check_type(value, dict, "an entry of 'shapes'")
    annotation = _parse_geometry(entry)
    group_id = entry.get("group_id")
    return Shape(
        replace(annotation, ignored=annotation.label == _IGNORED_LABEL), None if group_id is None else str(group_id)
    )


def _parse_geometry(entry: dict[str, Any]) -> Annotation:
    label = parse_name(get_field(entry, "label"))
    points = parse_coordinates(get_list_field(entry, "points"), -1, 2)
    if not len(points):
        raise ValueError(f"the {label} has no points")
    shape_type = entry.get("shape_type") or "polygon"
    if shape_type == "rectangle":
        return create_box_annotation(label, points)
    if shape_type == "mask":  # the points are the indices of the mask's first and last pixels
        return create_box_annotation(label, np.array([points.min(axis=0), points.max(axis=0) + 1]))
    if shape_type == "circle":
        center, rim_point = parse_coordinates(points, 2, 2)
        return create_ellipse_annotation(label, center, np.full(2, math.dist(center, rim_point)))
    if shape_type in ("point", "points"):
        return create_points_annotation(label, points)
    if shape_type in _VERTEX_SHAPE_TYPES:
        return create_polygon_annotation(label, points)
    raise ValueError(f"the {label} has the unsupported shape_type {shape_type!r:.30}")

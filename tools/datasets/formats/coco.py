"""COCO object detection: JSON files of images, categories and annotations."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ....engines.common.json_files import parse_json
from ....realtime.geometry.boxes import compute_centers, compute_sizes
from ..parsing import format_reason, parse_coordinates, parse_name, read_label_file
from ..records import Record, create_polygon_annotation
from ..types import Annotation, Box, LabelError
from .coco_parser import CocoAnnotation, CocoCategory, parse_categories, parse_records

_OTHER_TASK_PREFIXES = ("captions_", "image_info_", "panoptic_", "stuff_")
_TOP_LEVEL_KEYS = {"images", "annotations", "categories"}


def read_records(files: list[Path]) -> Iterator[Record]:
    """Yield a record for each image of each COCO file among `files`."""
    for path in files:
        if path.suffix.lower() != ".json" or path.name.startswith(_OTHER_TASK_PREFIXES):
            continue
        document = read_document(path)
        if document is None:
            continue
        try:
            _check_category_ids(parse_categories(document))
            records = parse_records(path, document, _convert_annotation)
        except ValueError as error:
            raise LabelError(f"{path} is not in COCO's format: {format_reason(error)}.") from error
        yield from records


def read_document(path: Path) -> dict[str, object] | None:
    """Return the decoded JSON of `path`, or None if the file is unrelated to COCO."""
    content = read_label_file(path)
    try:
        document = parse_json(content)
    except ValueError as error:
        if b'"images"' in content or b'"annotations"' in content or not content.strip():
            raise LabelError(f"{path} is not valid JSON: {format_reason(error)}.") from error
        return None
    if isinstance(document, dict) and len(_TOP_LEVEL_KEYS & document.keys()) > 1:
        return document
    return None


def _check_category_ids(categories: list[CocoCategory]) -> None:
    names_by_id = {category.id: category.name for category in categories}
    for category in categories:
        if category.name != names_by_id[category.id]:
            raise ValueError(f"two categories have the same id, {category.id}")


def _convert_annotation(source: CocoAnnotation) -> Annotation:
    box = _parse_box(source)
    annotation = Annotation(parse_name(source.category.name), box)
    if box and source.rotation_deg:
        center = compute_centers(np.array(box)).tolist()
        size = compute_sizes(np.array(box)).tolist()
        corners = cv2.boxPoints((center, size, parse_coordinates(source.rotation_deg, 1).item()))
        annotation = create_polygon_annotation(annotation.label, parse_coordinates(corners, 4, 2))
    return dataclasses.replace(annotation, points=source.points, ignored=source.is_crowd)


def _parse_box(source: CocoAnnotation) -> Box | None:
    """Return the box as x0, y0, x1, y1. An annotation with points may have no box, or one of zero size."""
    if source.points and not source.bbox:
        return None
    if source.bbox is None:
        raise ValueError("'bbox' is missing")
    corner, size = parse_coordinates(source.bbox, 2, 2)
    if source.points and not size.any():
        return None
    return tuple(np.concatenate([corner, corner + size]).tolist())

"""Parse the structure of a COCO document, for both detection datasets and keypoint projects.

Fields that only one of the two needs stay as they were written, and that caller validates them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....engines.common.limits import check_type
from ....realtime.frames import Point
from ..parsing import create_default_point_names, get_field, get_list_field, parse_coordinates, parse_name
from ..records import Record
from ..types import Annotation


@dataclass(frozen=True)
class CocoCategory:
    """An entry of "categories". All fields but `id` are unvalidated, and None if absent."""

    id: str
    name: Any
    keypoint_names: Any
    skeleton: Any


@dataclass(frozen=True)
class CocoAnnotation:
    """An entry of "annotations". The origin of its coordinates is the image's corner."""

    category: CocoCategory
    points: dict[str, Point]  # the keypoints whose visibility flag is not 0, by name
    bbox: Any  # x, y, width and height; unvalidated, and None if absent
    rotation_deg: Any  # CVAT's clockwise rotation of `bbox` about its center; unvalidated, and None if absent
    is_crowd: bool


def parse_categories(document: object) -> list[CocoCategory]:
    """Return the categories of the decoded JSON `document`, or raise `ValueError`."""
    return [
        CocoCategory(str(get_field(entry, "id")), entry.get("name"), entry.get("keypoints"), entry.get("skeleton"))
        for entry in get_list_field(document, "categories")
    ]


def parse_records(path: Path, document: object, convert: Callable[[CocoAnnotation], Annotation | None]) -> list[Record]:
    """Return one record per image of the decoded JSON `document`, which was read from `path`.

    `convert` adapts each annotation, and returns None to drop it. An invalid annotation, or a `ValueError` from
    `convert`, sets the `error` of that image's record.

    Raises:
        ValueError: If the document's structure is invalid.
    """
    categories_by_id = {category.id: category for category in parse_categories(document)}
    records_by_id = _parse_images(path, document)
    for entry in get_list_field(document, "annotations"):
        image_id = str(get_field(entry, "image_id"))
        if image_id not in records_by_id:
            records_by_id[image_id] = Record(path, f"the image with id {image_id}", error="it is not among the images")
        record = records_by_id[image_id]
        with record.capture_parse_error(f"annotation {entry.get('id', '')}: "):
            annotation = convert(_parse_annotation(entry, categories_by_id))
            if annotation is not None:
                record.annotations.append(annotation)
    return list(records_by_id.values())


def _parse_images(path: Path, document: object) -> dict[str, Record]:
    records_by_id = {}
    for entry in get_list_field(document, "images"):
        image_id = str(get_field(entry, "id"))
        if image_id in records_by_id:
            raise ValueError(f"two images have the id {image_id}")
        record = Record(path, str(get_field(entry, "file_name")))
        if entry.get("width") and entry.get("height"):
            record.declared_size_wh = tuple(parse_coordinates([entry["width"], entry["height"]], 2).tolist())
        records_by_id[image_id] = record
    return records_by_id


def _parse_annotation(entry: dict[str, Any], categories_by_id: dict[str, CocoCategory]) -> CocoAnnotation:
    category_id = str(get_field(entry, "category_id"))
    if category_id not in categories_by_id:
        raise ValueError(f"the class {category_id} is not among the categories")
    category = categories_by_id[category_id]
    attributes = entry.get("attributes")
    return CocoAnnotation(
        category,
        points=_parse_keypoints(entry.get("keypoints") or [], category),
        bbox=entry.get("bbox"),
        rotation_deg=attributes.get("rotation") if isinstance(attributes, dict) else None,
        is_crowd=entry.get("iscrowd") in (1, "1"),
    )


def _parse_keypoints(values: object, category: CocoCategory) -> dict[str, Point]:
    """Return the labeled points of `values`, a flat list of x, y and visibility."""
    keypoints = parse_coordinates(values, -1, 3).tolist()
    if not keypoints:
        return {}
    default_names = create_default_point_names(len(keypoints))
    names = check_type(category.keypoint_names or default_names, list, "the category's 'keypoints'")
    if len(keypoints) != len(names):
        raise ValueError(f"it has {len(keypoints)} points, but its category has {len(names)}")
    return {parse_name(name): (x, y) for name, (x, y, visibility) in zip(names, keypoints, strict=True) if visibility}

"""CVAT for images, and for video: one XML file, with shapes in pixels from the image's corner."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from ..parsing import contains_marker, format_reason, get_field, parse_coordinates, parse_name, read_label_file
from ..records import Record, create_polygon_annotation
from ..splits import infer_split
from ..types import Annotation
from .shapes import (
    Shape,
    assemble_objects,
    create_box_annotation,
    create_ellipse_annotation,
    create_points_annotation,
    create_rectangle_annotation,
)
from .xml_loader import parse_xml

_CUBOID_ATTRIBUTES = [f"{axis}{corner}{face}" for face in "12" for corner in ("tl", "bl", "tr", "br") for axis in "xy"]


def read_records(files: list[Path]) -> Iterator[Record]:
    """Yield a record for each image, and each video frame with a shape, of each CVAT file among `files`."""
    for path in files:
        if path.suffix.lower() != ".xml":
            continue
        content = read_label_file(path)
        if not contains_marker(content, b"<annotations"):
            continue
        try:
            root = parse_xml(content)
            images = [*root.findall("image"), *_convert_tracks(root)] if root.tag == "annotations" else []
        except ValueError as error:
            yield Record(path, "its XML", error=format_reason(error))
            continue
        for image in images:
            yield _parse_image(path, image)


def _get_frame_size(element: Element) -> dict[str, str]:
    return {name: element.findtext(f".//original_size/{name}", "") for name in ("width", "height")}


def _convert_tracks(root: Element) -> list[Element]:
    """Return the shapes of all tracks as <image> elements. CVAT has already interpolated between key frames."""
    default_size = _get_frame_size(root)
    sizes_by_task_id = {task.findtext("id"): _get_frame_size(task) for task in root.findall("meta/project/tasks/task")}
    images: dict[tuple[str | None, int], Element] = {}
    for track in root.findall("track"):
        size = sizes_by_task_id.get(track.get("task_id"), default_size)
        for shape in track.findall("*[@frame]"):
            frame_index = int(shape.attrib["frame"])
            image = Element("image", size, name=f"frame_{frame_index:06}", subset=track.get("subset", ""))
            shape.attrib = track.attrib | shape.attrib
            images.setdefault((track.get("task_id"), frame_index), image).append(shape)
    return list(images.values())


def _parse_image(path: Path, image: Element) -> Record:
    subset = image.get("subset", "")  # in a project's export, also the directory of the image
    name = image.get("name", "")
    record = Record(path, f"{subset}/{name}" if subset else name, split=infer_split(subset))
    with record.capture_parse_error():
        if image.get("width") and image.get("height"):
            record.declared_size_wh = tuple(_parse_attributes(image, "width", "height").tolist())
        record.point_names = [parse_name(point.get("label")) for point in image.findall("skeleton/points")]
        record.annotations = assemble_objects(
            Shape(_parse_geometry(element), None if element.get("group_id") == "0" else element.get("group_id"))
            for element in image
            if element.tag != "tag" and _is_present(element)
        )
    return record


def _is_present(element: Element) -> bool:
    return element.get("outside") != "1"


def _parse_attributes(element: Element, *names: str) -> np.ndarray:
    return parse_coordinates([get_field(element.attrib, name) for name in names], len(names))


def _parse_points(element: Element) -> np.ndarray:
    pairs = get_field(element.attrib, "points").strip("; ").split(";")
    return parse_coordinates([parse_coordinates(pair.split(","), 2) for pair in pairs], -1, 2)


def _parse_geometry(element: Element) -> Annotation:
    label = parse_name(get_field(element.attrib, "label"))
    rotation_deg = parse_coordinates(element.get("rotation") or 0, 1).item()
    match element.tag:
        case "box":
            corners = _parse_attributes(element, "xtl", "ytl", "xbr", "ybr").reshape(2, 2)
            return create_rectangle_annotation(label, corners, rotation_deg, corners.mean(axis=0))
        case "ellipse":
            center, radii = _parse_attributes(element, "cx", "cy", "rx", "ry").reshape(2, 2)
            return create_ellipse_annotation(label, center, radii, rotation_deg)
        case "mask":
            corner, size = _parse_attributes(element, "left", "top", "width", "height").reshape(2, 2)
            return create_box_annotation(label, np.array([corner, corner + size]))
        case "cuboid":
            return create_box_annotation(label, _parse_attributes(element, *_CUBOID_ATTRIBUTES).reshape(-1, 2))
        case "polygon" | "polyline":
            return create_polygon_annotation(label, _parse_points(element))
        case "points":
            return create_points_annotation(label, _parse_points(element))
        case "skeleton":
            points = {
                parse_name(point.get("label")): tuple(parse_coordinates(_parse_points(point), 2).tolist())
                for point in filter(_is_present, element.findall("points"))
            }
            return Annotation(label, None, points)
        case _:
            raise ValueError(f"the {label} has the unsupported shape {element.tag!r:.30}")

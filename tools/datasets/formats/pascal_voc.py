"""Pascal VOC: one XML file per image. A box gives the 1-based indices of its first and last pixels."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ....engines.common.numbers import NumberKind, parse_number
from ..parsing import parse_coordinates, parse_name, read_label_file
from ..records import Record
from ..types import Annotation
from .xml_loader import parse_xml

_BOX_PATHS = ("bndbox/xmin", "bndbox/ymin", "bndbox/xmax", "bndbox/ymax")


def read_records(files: list[Path]) -> Iterator[Record]:
    """Yield a record for each .xml file among `files` that is a VOC annotation, or cannot be parsed."""
    for path in files:
        if path.suffix.lower() != ".xml":
            continue
        record = Record(path, path.stem)
        with record.capture_parse_error():
            root = parse_xml(read_label_file(path))
            if root.tag != "annotation":
                continue
            record.fallback_image_name = root.findtext("filename", "").strip()
            if root.findtext("size/width", "").strip():
                width, height = _parse_numbers(root, "size/width", "size/height")
                record.declared_size_wh = (width, height) if width and height else None
            record.annotations = [_parse_object(element) for element in root.findall("object")]
        yield record


def _get_text(element: ElementTree.Element, element_path: str) -> str:
    text = element.findtext(element_path, "").strip()
    if not text:
        raise ValueError(f"{element_path!r} is missing")
    return text


def _parse_numbers(element: ElementTree.Element, *element_paths: str) -> list[float]:
    # Labeling tools write their locale's decimal comma, but no thousands separator, so "1,500" is 1.5.
    values = [parse_number(_get_text(element, path), path, NumberKind.DECIMAL) for path in element_paths]
    return parse_coordinates(values, len(values)).tolist()


def _parse_object(element: ElementTree.Element) -> Annotation:
    x0, y0, x1, y1 = _parse_numbers(element, *_BOX_PATHS)
    is_difficult = element.findtext("difficult", "").strip().lower() in ("1", "true")
    return Annotation(parse_name(_get_text(element, "name")), (x0 - 1, y0 - 1, x1, y1), ignored=is_difficult)

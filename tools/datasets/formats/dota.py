"""DOTA, which Roboflow exports as "YOLOv5 Oriented Bounding Boxes": one text file per image.

A row is four corners in pixels, a class name, and an optional difficulty flag.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ....engines.common.numbers import NumberKind, parse_number
from ..file_names import get_image_stems, normalize_file_name
from ..parsing import parse_coordinates, parse_name
from ..records import Record, create_polygon_annotation
from ..types import Annotation
from .text_rows import is_number, parse_rows, sniff_rows
from .yolo_classes import is_class_list_file

_COORDINATE_COUNT = 8
_DIFFICULTY_FLAGS = ("0", "1", "2")
_HEADER_PREFIXES = ("imagesource:", "gsd:")
_SNIFFED_LINE_COUNT = 5


def read_records(files: list[Path]) -> Iterator[Record]:
    """Yield a record for each .txt file among `files` that has such rows, or is beside one and named after an image."""
    text_paths = [path for path in files if path.suffix.lower() == ".txt" and not is_class_list_file(path)]
    label_paths = set(filter(_starts_with_label_rows, text_paths))
    label_directories = {path.parent for path in label_paths}
    image_stems = get_image_stems(files)
    for path in text_paths:
        if path in label_paths or (path.parent in label_directories and normalize_file_name(path.stem) in image_stems):
            yield _read_record(path)


def _starts_with_label_rows(path: Path) -> bool:
    for cells in islice(filter(None, sniff_rows(path)), _SNIFFED_LINE_COUNT):
        if len(cells) > _COORDINATE_COUNT and all(map(is_number, cells[:_COORDINATE_COUNT])):
            # A numeric class name is accepted only by Roboflow's directory name, because YOLO's rows are all numbers.
            return not is_number(cells[_COORDINATE_COUNT]) or path.parent.name.lower() == "labeltxt"
    return False


def _read_record(path: Path) -> Record:
    record = Record(path, path.stem)
    parse_rows(record, lambda cells: record.annotations.append(_parse_row(cells)), _HEADER_PREFIXES)
    return record


def _parse_row(cells: list[str]) -> Annotation:
    name_cells = cells[_COORDINATE_COUNT:]
    if not name_cells:
        raise ValueError(f"it has {len(cells)} values instead of {_COORDINATE_COUNT} coordinates and a class name")
    has_flag = len(name_cells) > 1 and name_cells[-1] in _DIFFICULTY_FLAGS
    is_difficult = has_flag and name_cells.pop() != "0"
    values = [parse_number(cell, "a coordinate", NumberKind.DECIMAL) for cell in cells[:_COORDINATE_COUNT]]
    annotation = create_polygon_annotation(parse_name(" ".join(name_cells)), parse_coordinates(values, 4, 2))
    return replace(annotation, ignored=is_difficult)

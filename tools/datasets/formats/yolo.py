"""YOLO: one text file per image, with one row per object.

A row is a class index followed by coordinates normalized to the image's width and height. These are either a box's
center and size, optionally followed by a score or by keypoints, or the vertices of a polygon.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ....engines.common.limits import check_type
from ....engines.common.numbers import NumberKind, parse_number
from ....realtime.frames import Point
from ..file_names import get_image_stems, normalize_file_name
from ..parsing import create_default_point_names, parse_coordinates, parse_name
from ..records import NORMALIZED_SIZE_WH, Record, create_polygon_annotation
from ..types import Annotation
from .text_rows import is_number, parse_rows, sniff_rows
from .yolo_ambiguity import could_be_pose_rows
from .yolo_classes import ClassDefinitions, ClassFileIndex, is_class_list_file

_BOX_VALUE_COUNT = 4
_MIN_POLYGON_VALUE_COUNT = 6
_MAX_BOX_VALUE = 2  # a larger value is in pixels, not normalized
_MAX_POLYGON_VALUE = 1.5  # a larger value is probably a keypoint's visibility flag, 2
_SNIFFED_LINE_COUNT = 3


def read_records(files: list[Path]) -> Iterator[Record]:
    """Yield a record for each .txt file among `files` that is named after an image or starts with label rows."""
    image_stems = get_image_stems(files)
    class_files = ClassFileIndex(files)
    records = []
    ambiguous_records = []
    for path in files:
        if path.suffix.lower() != ".txt" or is_class_list_file(path):
            continue
        if normalize_file_name(path.stem) in image_stems or _starts_with_label_rows(path):
            classes = class_files.find_classes(path.parent)
            record = _read_record(path, classes)
            records.append(record)
            if not classes.declares_polygons and any(annotation.polygon for annotation in record.annotations):
                ambiguous_records.append(record)
    _reject_undeclared_poses(ambiguous_records)
    yield from records


def _reject_undeclared_poses(records: list[Record]) -> None:
    """Set the `error` of `records` if the rows that were parsed as polygons could be boxes with keypoints."""
    polygons = [annotation.polygon for record in records for annotation in record.annotations if annotation.polygon]
    if could_be_pose_rows(polygons):
        for record in records:
            record.error = record.error or (
                "its rows could be boxes with keypoints, or polygons. Beside the `names` in data.yaml, "
                "give `kpt_shape` for keypoints, or `task: segment` for polygons"
            )


def _starts_with_label_rows(path: Path) -> bool:
    rows = islice(sniff_rows(path), _SNIFFED_LINE_COUNT)
    return any(len(cells) > _BOX_VALUE_COUNT and all(map(is_number, cells)) for cells in rows)


def _read_record(path: Path, classes: ClassDefinitions) -> Record:
    record = Record(path, path.stem, declared_size_wh=NORMALIZED_SIZE_WH)
    parse_rows(record, lambda cells: _add_row(record, cells, classes))
    record.symmetric_pairs = _find_symmetric_pairs(record.point_names, classes.mirror_order)
    return record


def _add_row(record: Record, cells: list[str], classes: ClassDefinitions) -> None:
    class_index = _parse_class_index(cells[0], classes)
    label = parse_name(classes.names.get(class_index, class_index))
    values = parse_coordinates([parse_number(cell, "a coordinate", NumberKind.DECIMAL) for cell in cells[1:]], -1)
    box_values = values[:_BOX_VALUE_COUNT]
    extra_values = values[_BOX_VALUE_COUNT:]
    if box_values.max(initial=0) > _MAX_BOX_VALUE:
        raise ValueError(f"the coordinates must be normalized to the range 0 to 1; got {box_values.max():g}")
    points = {}
    if classes.keypoint_shape and extra_values.size:
        names = classes.keypoint_names.get(str(class_index)) or classes.keypoint_names.get(label)
        keypoints = _parse_keypoints(extra_values, classes.keypoint_shape, names)
        record.point_names = list(keypoints)
        points = {name: point for name, point in keypoints.items() if point}
    elif len(values) >= _MIN_POLYGON_VALUE_COUNT and len(values) % 2 == 0 and values.max() <= _MAX_POLYGON_VALUE:
        record.annotations.append(create_polygon_annotation(label, values.reshape(-1, 2)))
        return
    elif len(box_values) < _BOX_VALUE_COUNT or len(extra_values) > 1:  # one extra value is a score
        raise ValueError(f"it has {len(cells)} numbers; a box has 5, and points need `kpt_shape` in data.yaml")
    center, size = box_values.reshape(2, 2)
    box = tuple(np.concatenate([center - size / 2, center + size / 2]).tolist())
    record.annotations.append(Annotation(label, box, points))


def _parse_class_index(cell: str, classes: ClassDefinitions) -> int:
    index = parse_number(cell, "the class", NumberKind.DECIMAL)
    if not index.is_integer() or index < 0 or (classes.names and index not in classes.names):
        raise ValueError(f"the class {cell} is not among the names")
    return int(index)


def _parse_keypoints(values: np.ndarray, shape: tuple[int, ...], names: object) -> dict[str, Point | None]:
    """Return every keypoint, as None if it is unlabeled: at (0, 0), or with a visibility flag of 0."""
    if len(shape) != 2:
        raise ValueError(f"`kpt_shape` must have 2 numbers; got {len(shape)}")
    keypoints = parse_coordinates(values, *shape).tolist()
    default_names = create_default_point_names(len(keypoints))
    point_names = check_type(names or default_names, list, "an entry of `kpt_names`")
    if len(point_names) != len(keypoints):
        raise ValueError(f"it has {len(keypoints)} points, but `kpt_names` has {len(point_names)}")
    return {
        parse_name(name): (x, y) if all(visibility) and (x or y) else None
        for name, (x, y, *visibility) in zip(point_names, keypoints, strict=True)
    }


def _find_symmetric_pairs(point_names: list[str], mirror_order: object) -> list[tuple[str, str]]:
    """Return the pairs of keypoints that `mirror_order`, the `flip_idx` of the dataset, maps to each other."""
    if not isinstance(mirror_order, list) or len(mirror_order) != len(point_names):
        return []
    indices_by_text = {str(index): index for index in range(len(point_names))}
    indices = [indices_by_text.get(str(entry), -1) for entry in mirror_order]
    return [
        (point_names[index], point_names[mirrored_index])
        for index, mirrored_index in enumerate(indices)
        if index < mirrored_index and indices[mirrored_index] == index
    ]

"""Label Studio's JSON and JSON-MIN exports: a list of tasks, with regions in percent of the image's size."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import numpy as np

from ....engines.common.json_files import parse_json
from ....engines.common.limits import check_type
from ..file_names import is_image_file
from ..parsing import (
    contains_marker,
    format_reason,
    get_field,
    get_list_field,
    parse_coordinates,
    parse_name,
    read_label_file,
)
from ..records import NORMALIZED_SIZE_WH, Record, create_polygon_annotation
from ..types import Annotation
from .shapes import (
    DEFAULT_LABEL,
    Shape,
    assemble_objects,
    create_ellipse_annotation,
    create_points_annotation,
    create_rectangle_annotation,
)

type _Region = dict[str, Any]  # the fields of a result, merged with those of its "value"

_SIGNATURES = (b'"original_width"', b'"rectanglelabels"', b'"polygonlabels"', b'"keypointlabels"')
_GEOMETRY_KEYS = {"x", "points", "rle", "sequence", "vertices", "imageDataURL"}
_COORDINATE_KEYS = ("x", "y", "width", "height", "radiusX", "radiusY", "rotation", "points")
_PERCENT = 100


def read_records(files: list[Path]) -> Iterator[Record]:
    """Yield a record for each annotated task of each Label Studio export among `files`."""
    for path in files:
        if path.suffix.lower() != ".json":
            continue
        content = read_label_file(path)
        if not contains_marker(content, *_SIGNATURES):
            continue
        try:
            document = parse_json(content)
        except ValueError as error:
            yield Record(path, "its JSON", error=format_reason(error))
            continue
        if isinstance(document, dict):
            document = [document] if "data" in document else []
        for task_number, task in enumerate(document if isinstance(document, list) else [], 1):
            record = Record(path, f"task {task_number}")
            with record.capture_parse_error():
                region_lists = _list_annotations(check_type(task, dict, "a task"))
                if not region_lists:  # an image that nobody has annotated is not background
                    continue
                record.image_name = _find_image_name(check_type(task.get("data", task), dict, "'data'"))
                _parse_annotations(record, region_lists)
            yield record


def _find_image_name(data: dict[str, Any]) -> str:
    paths = set()
    for value in data.values():
        if isinstance(value, str):
            url = urlsplit(value)
            for path in (*parse_qs(url.query).get("d", ()), url.path, value):  # local files are served as "?d=PATH"
                if is_image_file(Path(path)):
                    paths.add(path)
                    break
    if len(paths) != 1:
        raise ValueError(f"a task must name exactly one image file; got {len(paths)}")
    return paths.pop()


def _list_annotations(task: dict[str, Any]) -> list[list[_Region]]:
    """Return the regions of each submitted annotation of `task`, or only of those that are marked as ground truth."""
    if "data" not in task:  # JSON-MIN has one list of regions per labeling control
        regions = _merge_controls(value for value in task.values() if isinstance(value, list))
        return [regions] if regions or task.get("annotation_id") else []
    entries = check_type(task.get("annotations") or task.get("completions") or [], list, "'annotations'")
    submitted = [entry for entry in entries if not check_type(entry, dict, "an annotation").get("was_cancelled")]
    ground_truth = [entry for entry in submitted if entry.get("ground_truth")]
    return [_merge_results(get_list_field(entry, "result")) for entry in ground_truth or submitted]


def _merge_controls(controls: Iterable[list[Any]]) -> list[_Region]:
    """Merge the regions of JSON-MIN's `controls`. They have no id, but each control repeats a region's coordinates."""
    regions: dict[tuple[str, int], _Region] = {}
    for entries in controls:
        occurrence_counts = Counter[str]()
        for entry in entries:
            if isinstance(entry, dict):
                coordinates = repr([entry.get(key) for key in _COORDINATE_KEYS])
                occurrence_counts[coordinates] += 1
                regions.setdefault((coordinates, occurrence_counts[coordinates]), {}).update(entry)
    return list(regions.values())


def _merge_results(results: list[Any]) -> list[_Region]:
    """Merge the results that have one id: a region's shape and its label may come from separate controls."""
    regions: dict[object, _Region] = {}
    for index, entry in enumerate(results):
        result = check_type(entry, dict, "a result")
        region = regions.setdefault(str(result.get("id") or "") or index, {})
        region.update(result | check_type(result.get("value", {}), dict, "'value'"))
    return list(regions.values())


def _parse_annotations(record: Record, region_lists: list[list[_Region]]) -> None:
    sizes = (
        [region["original_width"], region["original_height"]]
        for region in region_lists[0]
        if region.get("original_width") and region.get("original_height")
    )
    size_wh = parse_coordinates(next(sizes, NORMALIZED_SIZE_WH), 2)
    record.declared_size_wh = tuple(size_wh.tolist())
    first, *others = (
        assemble_objects(_parse_shape(region, size_wh) for region in regions if region.keys() & _GEOMETRY_KEYS)
        for regions in region_lists
    )
    record.annotations = first
    if any(other != first for other in others):
        raise ValueError(f"its {len(region_lists)} annotations differ. Mark one as ground truth, or delete the others")


def _parse_shape(region: _Region, size_wh: np.ndarray) -> Shape:
    annotation = _parse_geometry(region, size_wh)
    group_id = region.get("id" if annotation.box else "parentID")
    return Shape(annotation, str(group_id) if group_id else None)


def _parse_label(region: _Region) -> str:
    label_lists = [check_type(value, list, repr(key)) for key, value in region.items() if key.endswith("labels")]
    labels = {parse_name(label) for label_list in label_lists for label in label_list}
    if len(labels) > 1:
        raise ValueError(f"a region has several labels: {', '.join(sorted(labels))}")
    return labels.pop() if labels else DEFAULT_LABEL


def _parse_geometry(region: _Region, size_wh: np.ndarray) -> Annotation:
    def parse_pair(*keys: str) -> np.ndarray:
        return parse_coordinates([get_field(region, key) for key in keys], 2) * size_wh / _PERCENT

    label = _parse_label(region)
    if region.get("points"):
        return create_polygon_annotation(label, parse_coordinates(region["points"], -1, 2) * size_wh / _PERCENT)
    if "x" not in region:
        raise ValueError(f"the {label} is not a rectangle, ellipse, polygon or keypoint, and is not read")
    position = parse_pair("x", "y")
    rotation_deg = parse_coordinates(region.get("rotation") or 0, 1).item()
    if rotation_deg and tuple(size_wh) == NORMALIZED_SIZE_WH:
        raise ValueError(f"the {label} is rotated, but 'original_width' and 'original_height' are missing")
    if "radiusX" in region:  # the editor stores the center, although its documentation says the top left corner
        return create_ellipse_annotation(label, position, parse_pair("radiusX", "radiusY"), rotation_deg)
    if "height" in region or "rectanglelabels" in region:  # a keypoint has only the width of its marker
        corners = np.array([position, position + parse_pair("width", "height")])
        return create_rectangle_annotation(label, corners, rotation_deg, pivot=position)
    return create_points_annotation(label, position[None])

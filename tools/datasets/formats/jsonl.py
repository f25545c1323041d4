"""The JSON lines that `eyecontact detect` prints, in a file named labels.jsonl."""

from collections.abc import Iterator
from pathlib import Path

from ....engines.common.json_files import parse_json
from ....engines.common.limits import check_type
from ..parsing import get_field, get_list_field, parse_coordinates, parse_name, read_text_lines
from ..records import PIXEL_CENTER_OFFSET, Record
from ..types import Annotation
from .shapes import DEFAULT_LABEL

FILE_NAME = "labels.jsonl"


def read_records(files: list[Path]) -> Iterator[Record]:
    """Yield a record for each non-empty line of each labels.jsonl among `files`."""
    for path in files:
        if path.name.lower() == FILE_NAME:
            for line_number, line in enumerate(read_text_lines(path), 1):
                if line:
                    yield _parse_line(path, line_number, line)


def _parse_line(path: Path, line_number: int, line: str) -> Record:
    record = Record(path, f"line {line_number}")
    with record.capture_parse_error():
        document = parse_json(line)
        record.image_name = str(get_field(document, "source"))
        record.annotations = [_parse_object(entry) for entry in get_list_field(document, "objects")]
    return record


def _parse_object(value: object) -> Annotation:
    entry = check_type(value, dict, "an entry of 'objects'")
    points = {
        parse_name(name): tuple((parse_coordinates(point, 2) + PIXEL_CENTER_OFFSET).tolist())
        for name, point in check_type(entry.get("points") or {}, dict, "'points'").items()
        if point
    }
    box = None
    if entry.get("box") or not points:
        box = tuple((parse_coordinates(get_field(entry, "box"), 4) + PIXEL_CENTER_OFFSET).tolist())
    return Annotation(parse_name(entry.get("label", DEFAULT_LABEL)), box, points)

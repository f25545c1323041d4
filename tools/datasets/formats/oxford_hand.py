"""Oxford Hand: one MAT-file per image, with the four corners of each hand as 1-based row and column."""

from collections.abc import Iterator
from pathlib import Path

from ..parsing import get_field, parse_coordinates
from ..records import PIXEL_CENTER_OFFSET, Record, create_polygon_annotation
from .mat_file import read_mat_variable

_CORNER_FIELDS = ("a", "b", "c", "d")


def read_records(files: list[Path]) -> Iterator[Record]:
    """Yield a record for each .mat file among `files`."""
    for path in files:
        if path.suffix.lower() != ".mat":
            continue
        record = Record(path, path.stem)
        with record.capture_parse_error():
            for hand in read_mat_variable(path, "boxes"):
                corners_yx = parse_coordinates([get_field(hand, name) for name in _CORNER_FIELDS], 4, 2)
                # The center of the first pixel is at 1 in the file, and at 0.5 in a record.
                record.annotations.append(create_polygon_annotation("hand", corners_yx[:, ::-1] - PIXEL_CENTER_OFFSET))
        yield record

"""The CSV conventions that recordings, marker files and area files share."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from ...calibration import Screen
from ...engines.common.csv_files import CsvReader, open_csv
from ...engines.common.errors import DataFormatError
from ...engines.common.limits import to_bounded_array
from ...engines.common.numbers import Coordinate, NumberKind
from ...engines.common.parameters import format_parameter
from ...realtime.gaze.event_tables import BOX_COLUMNS
from .types import Box

_TEXT_COLUMNS = ("area", "stimulus", "text", "trial")
# Columns that cannot change the meaning of a row: annotations, row indices, and values that follow from the box.
_IGNORED_COLUMN_PATTERN = re.compile(
    r"|(note|comment|remark|description|unnamed|extra).*|id|index|row|#|colou?r|width|height", re.DOTALL
)


def open_table(
    path: Path, required_columns: Sequence[str], warnings: list[str] | None = None
) -> AbstractContextManager[CsvReader]:
    """Open a CSV file with `open_csv`. With `warnings`, a truncated last row is reported there instead of raising."""
    on_truncated_row = None if warnings is None else warnings.append
    return open_csv(path, required_columns, text_columns=_TEXT_COLUMNS, on_truncated_row=on_truncated_row)


def iter_validated_rows(reader: CsvReader, known_columns: Sequence[str]) -> Iterator[dict[str, str]]:
    """Yield the rows of `reader`.

    Raises:
        DataFormatError: If one of `known_columns` is repeated, or if a row has a value in an unknown column.
    """
    column_names = [name.lower() for name in reader.header]
    for column in known_columns:
        if column_names.count(column) > 1:
            raise DataFormatError(f"two columns are called {column}. Keep one", line_number=reader.line_number)
    unknown_columns = {
        column
        for column in column_names
        if column not in known_columns and not _IGNORED_COLUMN_PATTERN.fullmatch(column)
    }
    for row in reader.iter_rows():
        for column, cell in row.items():
            if cell and column in unknown_columns:
                raise DataFormatError(
                    f"the column {column[:30]!r} is unknown, and could change the meaning of the row. Rename it to one "
                    f"of {', '.join(known_columns)}, or start its name with 'note' to have it ignored",
                    line_number=reader.line_number,
                )
        yield row


def parse_trial_number(reader: CsvReader, row: dict[str, str]) -> int | None:
    """Return the integer in the `number` column of `row`, or None if that is absent or empty."""
    number = reader.parse_number(row.get("number", ""), "number", NumberKind.COUNT, allow_missing=True)
    if math.isnan(number):
        return None
    if number < 1 or not number.is_integer():
        raise DataFormatError(f"number must be an integer from 1; got {number:g}", line_number=reader.line_number)
    return int(number)


def parse_edges(reader: CsvReader, row: dict[str, str]) -> tuple[Coordinate, ...]:
    """Return the coordinates in the `BOX_COLUMNS` of `row`."""
    return tuple(reader.parse_coordinate(row.get(column, ""), column) for column in BOX_COLUMNS)


def convert_to_box(edges: Sequence[Coordinate], screen: Screen | None) -> Box:
    """Return `edges` in pixels. Raise `ValueError` if the box is empty, or has a percentage and `screen` is None."""
    if screen is None and any(edge.is_percentage for edge in edges):
        raise ValueError(f"a percentage needs the screen's size. Give {format_parameter('screen')}")
    size_px = screen.size_px if screen else (0, 0)
    coordinates = [edge.to_pixels(length_px) for edge, length_px in zip(edges, 2 * size_px, strict=True)]
    left, top, right, bottom = to_bounded_array(coordinates).tolist()
    if not (left < right and top < bottom):
        raise ValueError(f"right and bottom must exceed left and top; got {left:g}, {top:g}, {right:g}, {bottom:g}")
    return left, top, right, bottom

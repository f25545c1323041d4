"""Read the rows of text label files, and split them into cells."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ..parsing import read_text_lines
from ..records import Record
from ..types import LabelError

_MIN_NUMBER_COUNT = 4  # in a label row that does not start with a number
_NUMBER_PATTERN = re.compile(r"[-+]?([0-9.,]+(e[-+]?[0-9]+)?|nan|inf)", re.IGNORECASE)


def split_row(line: str) -> list[str]:
    """Split `line` at whitespace and semicolons. A comma is a decimal mark, unless it is the only separator."""
    cells = [cell.strip("\"',") for cell in re.split(r"[\s;]+", line)]
    if len(cells) == 1:
        cells = line.split(",")
    return [cell.strip("\"'") for cell in cells if cell]


def is_number(cell: str) -> bool:
    """Return whether `cell` has the form of a number, with either decimal mark."""
    return _NUMBER_PATTERN.fullmatch(cell) is not None


def sniff_rows(path: Path) -> Iterator[list[str]]:
    """Return the cells of each line of `path`, or no rows if it is too large or is not UTF-8 text."""
    try:
        return map(split_row, read_text_lines(path))
    except LabelError:
        return iter(())


def parse_rows(record: Record, add_row: Callable[[list[str]], None], header_prefixes: tuple[str, ...] = ()) -> None:
    """Call `add_row` with the cells of each label row of `record.label_path`, and store any error in `record`.

    Comments, and lines that start with one of `header_prefixes`, are skipped without a warning.
    """
    for line_number, line in enumerate(read_text_lines(record.label_path), 1):
        cells = split_row(line)
        if not cells or cells[0].startswith(("#", *header_prefixes)):
            continue
        if not is_number(cells[0]) and sum(map(is_number, cells)) < _MIN_NUMBER_COUNT:
            record.warning = f"line {line_number} is not a row of numbers, and is skipped"
            continue
        with record.capture_parse_error(f"line {line_number}: "):
            add_row(cells)
    if record.warning and not record.annotations:
        record.error = record.error or "it has text, but no row of numbers"

"""Read DeepLabCut's CSV tables of labels and of predictions, including those that a spreadsheet has saved."""

import itertools
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ....engines.common.csv_files import open_csv, unescape_formula
from ....engines.common.errors import DataFormatError
from ....engines.common.limits import to_bounded_array
from ....engines.common.numbers import NumberKind, parse_number
from ....realtime.frames import Point
from ....realtime.keypoints.csv_writer import PREDICTION_COORDS
from ...datasets.file_names import is_image_file
from ...datasets.parsing import parse_name
from ..errors import create_multi_animal_error

LABEL_COORDS = ("x", "y")
_HEADER_ROW_NAMES = ("scorer", "individuals", "bodyparts", "coords")
_UNIQUE_PARTS_INDIVIDUAL = "single"  # DeepLabCut lists the `uniquebodyparts` under this name
_THOUSANDS_PATTERN = re.compile(r"[-+]?[1-9]\d{0,2}(?P<separator>[,.])\d{3}")
# A number whose separator must be decimal. 1,500 to 99,500 do not match: they could be coordinates in the thousands.
_DECIMAL_PATTERN = re.compile(r"[-+]?(?![1-9]\d?[,.]\d{3}$)\d*(?P<separator>[,.])\d+")
_SPLIT_THOUSANDS_PATTERN = re.compile(r"(?<=,)-?[1-9],\d{3}(?:\.\d+)?(?=,)")

type ColumnIndices = dict[str, dict[str, int]]  # by keypoint name, then by "x", "y" or "likelihood"


class LabelTable(NamedTuple):
    """The content of a label table."""

    keypoint_names: list[str]
    points_by_image: dict[tuple[str, ...], dict[str, Point]]  # The key is the components of the image's path.


def parse_value(cell: str, name: str) -> float:
    """Return a coordinate or likelihood, or NaN if `cell` is empty. `name` is used in error messages.

    A comma is a decimal separator. `open_table` has already rejected the coordinates in which it may not be.
    """
    return parse_number(cell, name, NumberKind.DECIMAL, allow_missing=True)


def _parse_header(bodyparts_row: list[str], coords_row: list[str]) -> ColumnIndices:
    if not coords_row or coords_row[0].lower() != "coords":
        raise ValueError("the row after 'bodyparts' does not start with 'coords'")
    columns: ColumnIndices = {}
    name = ""
    header_cells = itertools.zip_longest(bodyparts_row, map(str.lower, coords_row), fillvalue="")
    for index, (name_cell, coord) in enumerate(header_cells):
        if coord not in PREDICTION_COORDS:
            continue
        name = parse_name(unescape_formula(name_cell) or name)  # A spreadsheet may merge the cells of one keypoint.
        indices = columns.setdefault(name, {})
        if coord in indices:
            raise ValueError(f"two columns hold the {coord} of {name}")
        indices[coord] = index
    if not columns or not all(indices.keys() >= set(LABEL_COORDS) for indices in columns.values()):
        raise ValueError("each keypoint needs an x column and a y column")
    return columns


def _get_first_value_index(columns: ColumnIndices) -> int:
    """Return the index of the first column after those of the image path or frame index."""
    return min(min(indices.values()) for indices in columns.values())


def _iterate_data_rows(rows: Iterator[list[str]], coords_row: list[str], delimiter: str) -> Iterator[list[str]]:
    """Skip repeated header rows, reject rows with too many values, and pad short rows to the width of `coords_row`."""
    column_count = max(index for index, coord in enumerate(coords_row) if coord) + 1
    for cells in rows:
        if cells[0].lower() in _HEADER_ROW_NAMES:
            continue
        if any(cells[column_count:]):
            raise ValueError("there are more values than columns. Write decimals with a point")
        # An unquoted 1,500 is two cells. Two such values shift the row by one keypoint, whose cells may be empty.
        if delimiter == "," and len(cells) >= len(coords_row) + len(LABEL_COORDS):
            split_value = _SPLIT_THOUSANDS_PATTERN.search(",".join(cells))
            if split_value:
                raise ValueError(
                    f"there are more cells than columns. If {split_value[0]} is one number, write it without the comma"
                )
        yield cells + [""] * (column_count - len(cells))


def _detect_decimal_separator(path: Path, columns: ColumnIndices) -> str:
    """Return "," if the table at `path` has a value that must have a decimal comma, and none with a decimal point.

    Otherwise return ".", which is what DeepLabCut writes.
    """
    first_value_index = _get_first_value_index(columns)
    separator = "."
    with open_csv(path, ["bodyparts"]) as reader:
        for cells in reader.iter_cells():
            if cells[0].lower() in _HEADER_ROW_NAMES:
                continue
            for match in filter(None, map(_DECIMAL_PATTERN.fullmatch, cells[first_value_index:])):
                if match["separator"] == ".":
                    return "."
                separator = ","
    return separator


def _reject_thousands_separators(path: Path, columns: ColumnIndices, rows: Iterator[list[str]]) -> Iterator[list[str]]:
    """Yield `rows`, and raise ValueError at a coordinate such as 1,500 unless it has the table's decimal separator."""
    get_decimal_separator = cache(partial(_detect_decimal_separator, path, columns))  # This reads the file again.
    coordinate_columns = [(name, coord, indices[coord]) for name, indices in columns.items() for coord in LABEL_COORDS]
    for cells in rows:
        for name, coord, index in coordinate_columns:
            match = _THOUSANDS_PATTERN.fullmatch(cells[index])
            if match and match["separator"] != get_decimal_separator():
                raise ValueError(
                    f"the {coord} of {name} is {cells[index]}, which could have thousands or decimals. "
                    "Write every number with a decimal point and without thousands separators"
                )
        yield cells


def _is_multi_animal_table(path: Path) -> bool:
    try:
        with open_csv(path, ["individuals"]) as reader:
            if reader.header[0].lower() != "individuals":
                return False
            coords_row = next((cells for cells in reader.iter_cells() if cells[0].lower() == "coords"), [])
            columns = zip(reader.header, coords_row, strict=False)
            individuals = {name for name, coord in columns if coord.lower() in PREDICTION_COORDS}
            return len(individuals - {"", _UNIQUE_PARTS_INDIVIDUAL}) > 1
    except DataFormatError:
        return False


@contextmanager
def open_table(path: Path) -> Iterator[tuple[ColumnIndices, Iterator[list[str]]]]:
    """Yield the column indices and the data rows of the table at `path`.

    A ValueError inside the block becomes a DataFormatError with the path and the current line number.
    """
    if _is_multi_animal_table(path):
        raise create_multi_animal_error(path)
    with open_csv(path, ["bodyparts"]) as reader:
        rows = reader.iter_cells()
        coords_row = next(rows, [])
        columns = _parse_header(reader.header, coords_row)
        data_rows = _iterate_data_rows(rows, coords_row, reader.delimiter)
        yield columns, _reject_thousands_separators(path, columns, data_rows)


def _parse_points(columns: ColumnIndices, cells: list[str]) -> dict[str, Point]:
    points = {}
    for name, indices in columns.items():
        values = [parse_value(cells[indices[coord]], f"the {coord} of {name}") for coord in LABEL_COORDS]
        x, y = to_bounded_array(values).tolist()
        if math.isnan(x) != math.isnan(y):
            raise ValueError(f"{name} has only one of x and y")
        if not math.isnan(x):
            points[name] = (x, y)
    return points


def _parse_image_path(cells: list[str]) -> tuple[str, ...]:
    components = PureWindowsPath(*map(unescape_formula, cells)).parts  # A Windows path accepts both separators.
    if not components:
        raise ValueError("the image path is empty")
    if "\0" in "".join(components):
        raise ValueError("the image path contains a null character")
    return components


def read_label_table(path: Path) -> LabelTable:
    """Read the labels at `path`. The image path may take one column or three.

    Likelihood columns, which napari-deeplabcut can write, are ignored.
    """
    points_by_image: dict[tuple[str, ...], dict[str, Point]] = {}
    with open_table(path) as (columns, rows):
        has_likelihoods = any("likelihood" in indices for indices in columns.values())
        path_column_count = _get_first_value_index(columns)
        for cells in rows:
            image_path = _parse_image_path(cells[:path_column_count])
            if has_likelihoods and not is_image_file(Path(image_path[-1])):
                raise ValueError(
                    f"{image_path[-1]!r:.60} is not an image, so it holds a model's predictions, not labels"
                )
            points = _parse_points(columns, cells)
            if points_by_image.setdefault(image_path, points) != points:
                raise ValueError(f"{image_path[-1]} is labeled a second time, and differently")
    return LabelTable(list(columns), points_by_image)

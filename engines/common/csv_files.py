"""Read CSV files that were typed or saved from a spreadsheet, and write rows that a spreadsheet opens safely."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO

from .errors import DataFormatError
from .limits import MB
from .numbers import AmbiguousNumberError, Coordinate, NumberKind, parse_number

MAX_LINE_LENGTH = 1_000_000  # characters
_HEADER_SEARCH_LINE_COUNT = 30
_DELIMITERS = ",;\t| "
_COMMENT_PREFIXES = ("# ", "##")
_NUMERIC_CELL_PATTERN = re.compile(r"-?[\d.,]+")
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r", "'")
_NEGATIVE_NUMBER_PATTERN = re.compile(r"-[0-9.]+")


class CsvReader:
    """A streaming reader of one CSV file, which `open_csv` creates.

    Attributes:
        delimiter: The detected delimiter.
        header: The cells of the header row, stripped but in their original case.
    """

    def __init__(self, file: TextIO, required_columns: Sequence[str], text_columns: Sequence[str]) -> None:
        lines = _read_lines(file)
        self._title_line_count, header_line, self.delimiter = _find_header(lines, required_columns)
        self._required_columns = required_columns
        self._text_columns = text_columns
        self._is_at_end_of_file = False
        self._reader = csv.reader(
            self._track_end_of_file(itertools.chain([header_line], lines)),
            delimiter=self.delimiter,
            skipinitialspace=True,
        )
        self._rows = self._parse_rows()
        self.header: list[str] = []

    @property
    def line_number(self) -> int:
        """The 1-based number of the last line that was read."""
        return self._title_line_count + self._reader.line_num

    def iter_cells(self) -> Iterator[list[str]]:
        """Return an iterator over the stripped cells of each remaining row, without blank rows and comments."""
        return self._rows

    def iter_rows(self) -> Iterator[dict[str, str]]:
        """Yield each remaining row, keyed by lowercase column name. A short row lacks its last keys.

        Repetitions of the header, as in concatenated files, are skipped.
        """
        column_names = [name.lower() for name in self.header]
        for name in self._required_columns:
            if column_names.count(name) > 1:
                raise DataFormatError(f"two columns are called {name}. Keep one")
        for cells in self._rows:
            if any(cells[len(column_names) :]):
                raise DataFormatError("there are more values than columns. Write decimals with a point")
            is_header = cells[0].lower() == column_names[0] and [cell.lower() for cell in cells] == column_names
            if not is_header:
                yield dict(zip(column_names, cells, strict=False))

    def parse_number(
        self, cell: str, column: str, kind: NumberKind = NumberKind.COORDINATE, *, allow_missing: bool = False
    ) -> float:
        """Return the number in `cell`. Unless commas delimit the columns, a point could also separate thousands."""
        return parse_number(cell, column, kind, allow_missing=allow_missing, is_point_ambiguous=self.delimiter != ",")

    def parse_coordinate(self, cell: str, column: str) -> Coordinate:
        """Return the screen coordinate in `cell`, which is a number of pixels or a percentage such as `50%`."""
        if cell.endswith("%"):
            return Coordinate(self.parse_number(cell.removesuffix("%"), column, NumberKind.DECIMAL), is_percentage=True)
        return Coordinate(self.parse_number(cell, column))

    def _read_header(self) -> None:
        self.header = next(self._rows, [])
        if not self.header:  # the required columns were named only in a comment
            raise _create_missing_header_error(self._required_columns)

    def _track_end_of_file(self, lines: Iterable[str]) -> Iterator[str]:
        yield from lines
        self._is_at_end_of_file = True

    def _parse_rows(self) -> Iterator[list[str]]:
        is_first_column_text = None
        for raw_cells in self._reader:
            # `csv.reader` reads past the last line only inside a quoted cell. Its `strict` mode would report that too,
            # but would also reject a space after a closing quote.
            if self._is_at_end_of_file:
                raise DataFormatError(f'the quote that opens "{raw_cells[-1][:20].strip()} is never closed. Close it')
            cells = list(map(str.strip, raw_cells))
            if is_first_column_text is None:
                is_first_column_text = cells[0].lower() in self._text_columns
            if any(cells) and not _is_comment(cells, is_first_column_text):
                yield cells


def _is_comment(cells: Sequence[str], is_first_column_text: bool) -> bool:
    if not cells[0].startswith(_COMMENT_PREFIXES):
        return False
    # A name such as "# 1" in a text column is data if the row also contains a number.
    return not (is_first_column_text and any(map(_NUMERIC_CELL_PATTERN.fullmatch, cells)))


def _read_lines(file: TextIO) -> Iterator[str]:
    for line_number, line in enumerate(iter(partial(file.readline, MAX_LINE_LENGTH + 1), ""), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise DataFormatError(f"it has a line of over {MAX_LINE_LENGTH:,} characters", line_number=line_number)
        yield line


def _find_header(lines: Iterator[str], required_columns: Sequence[str]) -> tuple[int, str, str]:
    """Return the number of lines before the header, the header line and its delimiter."""
    for line_index, line in enumerate(itertools.islice(lines, _HEADER_SEARCH_LINE_COUNT)):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])
            if set(required_columns) <= {cell.strip().lower() for cell in cells}:
                return line_index, line, delimiter
    raise _create_missing_header_error(required_columns)


def _create_missing_header_error(required_columns: Sequence[str]) -> DataFormatError:
    *leading_names, last_name = required_columns
    columns = f"columns {', '.join(leading_names)} and {last_name}" if leading_names else f"column {last_name}"
    return DataFormatError(f"it has no header line with the {columns}. Add one")


@contextmanager
def open_csv(
    path: Path,
    required_columns: Sequence[str],
    *,
    text_columns: Sequence[str] = (),
    max_bytes: int | None = None,
    on_truncated_row: Callable[[str], object] | None = None,
) -> Iterator[CsvReader]:
    """Open the UTF-8 file at `path`, and yield a reader that is positioned after the header.

    The header is the first line that has all `required_columns` under any delimiter. Title lines may precede it.

    Args:
        path: The file to read.
        required_columns: The lowercase names of the columns that the header must have.
        text_columns: The lowercase names of the free-text columns, whose values may start like a comment.
        max_bytes: The size limit of the file, if any.
        on_truncated_row: If given, an error in an unterminated last line is attributed to an interrupted write. It
            ends the `with` block and is passed to this callback as a warning message, instead of being raised.

    Raises:
        DataFormatError: The file cannot be read or parsed, or the `with` block raised a `ValueError`. The error has the
            path and the line number.
    """
    if max_bytes is not None and path.is_file() and path.stat().st_size > max_bytes:
        raise DataFormatError(f"it is over {max_bytes // MB:,} MB. Leave out rows that are not needed", path)
    reader = None
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = CsvReader(file, required_columns, text_columns)
            reader._read_header()
            yield reader
    except OSError as error:
        if reader:
            raise
        raise DataFormatError(f"it cannot be read ({error.strerror}). Check the path", path) from error
    except UnicodeDecodeError as error:
        ends_inside_character = error.end == len(error.object)
        line_number = reader.line_number + 1 if reader and ends_inside_character else None
        if not _report_truncated_row(path, line_number, on_truncated_row):
            # The file is decoded in blocks, so the line of the invalid byte is not known.
            raise DataFormatError("it is not UTF-8 text. Save it as CSV UTF-8", path) from error
    except (ValueError, csv.Error) as error:
        if isinstance(error, DataFormatError) and error.path is not None:
            raise
        if isinstance(error, DataFormatError) and error.line_number is not None:
            raise DataFormatError(error.reason, path, error.line_number) from None
        line_number = reader.line_number if reader else None
        if isinstance(error, AmbiguousNumberError) or not _report_truncated_row(path, line_number, on_truncated_row):
            raise DataFormatError(str(error), path, line_number) from None


def _report_truncated_row(path: Path, line_number: int | None, callback: Callable[[str], object] | None) -> bool:
    """Call `callback` and return True if `line_number` is that of a last line without a line terminator."""
    if callback is None or line_number is None:
        return False
    terminated_line_count = 0
    with path.open(encoding="latin-1") as file:  # Latin-1 decodes any byte
        for block in iter(partial(file.read, MB), ""):  # a later line may exceed `MAX_LINE_LENGTH`
            terminated_line_count += block.count("\n")
            if terminated_line_count >= line_number:
                return False
    callback(f"The last row of {path.name} is cut short, and is left out.")
    return True


def escape_formula(text: str) -> str:
    """Return `text`, prefixed with an apostrophe if a spreadsheet would evaluate it as a formula."""
    if text.startswith(_FORMULA_PREFIXES) and not _NEGATIVE_NUMBER_PATTERN.fullmatch(text):
        return f"'{text}"
    return text


def unescape_formula(cell: str) -> str:
    """Return `cell` without the apostrophe that `escape_formula` added."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_PREFIXES) else cell


def format_csv_row(cells: Iterable[object]) -> str:
    """Return `cells` as one CSV line. Strings are escaped with `escape_formula`, and None is an empty cell."""
    buffer = io.StringIO()
    # With this terminator, the writer quotes a cell that contains either character.
    writer = csv.writer(buffer, lineterminator="\r\n")
    writer.writerow(escape_formula(cell) if isinstance(cell, str) else cell for cell in cells)
    return buffer.getvalue().removesuffix("\r\n") + "\n"


def append_line(file: BinaryIO, line: str) -> None:
    """Append `line` to the unbuffered `file` in one write. If the disk fills up, no part of the line remains."""
    content = line.encode(errors="backslashreplace")
    try:
        written_byte_count = file.write(content)
        if written_byte_count < len(content):
            file.truncate(file.seek(-written_byte_count, io.SEEK_CUR))
            raise OSError(None, "the disk is full")
    except OSError as error:
        error.filename = file.name
        raise

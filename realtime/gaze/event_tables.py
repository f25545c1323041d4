"""The sidecar CSV files of a recording: its markers and trials, and each trial's areas of interest."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from ...engines.common.csv_files import append_line, format_csv_row

MAX_CELL_LENGTH = 30_000  # spreadsheets allow only slightly more characters per cell
BOX_COLUMNS = ("left", "top", "right", "bottom")
TABLE_COLUMNS = {
    "markers": ("time_s", "event", "text", "stimulus", *BOX_COLUMNS, "number"),
    "areas": ("number", "area", *BOX_COLUMNS),
}


def get_table_path(recording_path: Path, table_name: str) -> Path:
    """Return the path of the recording's sidecar table `table_name`, which is a key of `TABLE_COLUMNS`."""
    return recording_path.with_suffix(f".{table_name}.csv")


class EventTables:
    """A writer of the sidecar tables. It creates each file with its first row, and never overwrites a file."""

    def __init__(self, recording_path: Path) -> None:
        self._recording_path = recording_path
        self._files: dict[str, BinaryIO] = {}

    def append_row(self, table_name: str, cells: Sequence[object]) -> None:
        """Append `cells` to the table `table_name`, leaving the remaining columns empty."""
        columns = TABLE_COLUMNS[table_name]
        for cell in cells:
            if isinstance(cell, str) and len(cell) > MAX_CELL_LENGTH:
                raise ValueError(
                    f"A marker or a name may have at most {MAX_CELL_LENGTH:,} characters; got {len(cell):,}."
                )
        if table_name not in self._files:
            self._files[table_name] = get_table_path(self._recording_path, table_name).open("xb", buffering=0)
        file = self._files[table_name]
        header = "" if file.tell() else format_csv_row(columns)  # the file is also empty after a failed first row
        padding = [None] * (len(columns) - len(cells))
        append_line(file, header + format_csv_row([*cells, *padding]))

    def close(self) -> None:
        for file in self._files.values():
            file.close()

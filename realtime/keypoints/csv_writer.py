"""Write keypoint tracks as a DeepLabCut prediction table, with a second table of frame times."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ...engines.common.csv_files import append_line, format_csv_row
from .types import Poses

SCORER = "eyecontact"
PREDICTION_COORDS = ("x", "y", "likelihood")
_FRAME_TABLE_COLUMNS = ("frame", "time_s", "second_animal", "image")


def format_header(keypoint_names: Sequence[str], coords: tuple[str, ...]) -> str:
    """Return DeepLabCut's three header rows, which pandas reads as the levels of the column index."""
    scorer_row = ["scorer", *[SCORER] * (len(keypoint_names) * len(coords))]
    bodyparts_row = ["bodyparts", *(name for name in keypoint_names for _ in coords)]
    coords_row = ["coords", *coords * len(keypoint_names)]
    return "".join(map(format_csv_row, (scorer_row, bodyparts_row, coords_row)))


def get_frame_table_path(table_path: Path) -> Path:
    """Return the path of the frame times that belong to the prediction table at `table_path`."""
    return table_path.with_suffix(".frames.csv")


def _iterate_prediction_cells(result: Poses) -> Iterator[float | None]:
    for name, confidence in result.confidence.items():
        position = result.objects[0].points[name] if result.objects else None
        yield round(position[0], 2) if position else None
        yield round(position[1], 2) if position else None
        yield round(confidence, 4)


class _TrackWriter:
    """Appends one row per frame to a prediction table and to its frame table."""

    def __init__(self, prediction_file: BinaryIO, frame_file: BinaryIO, keypoint_names: Sequence[str]) -> None:
        self._prediction_file = prediction_file
        self._frame_file = frame_file
        self._empty_cells = [None] * (len(PREDICTION_COORDS) * len(keypoint_names))
        self._row_count = 0
        append_line(prediction_file, format_header(keypoint_names, PREDICTION_COORDS))
        append_line(frame_file, format_csv_row(_FRAME_TABLE_COLUMNS))

    def write_result(self, result: Poses) -> None:
        frame = result.frame
        for dropped_index in range(self._row_count, frame.index):
            append_line(self._frame_file, format_csv_row((dropped_index, None, None, None)))
            append_line(self._prediction_file, format_csv_row((dropped_index, *self._empty_cells)))
        has_second_animal = any(pose.second_animal for pose in result.objects)
        image_name = Path(frame.source).name if frame.is_still else None
        append_line(self._frame_file, format_csv_row((frame.index, frame.time_s, int(has_second_animal), image_name)))
        append_line(self._prediction_file, format_csv_row((frame.index, *_iterate_prediction_cells(result))))
        self._row_count = frame.index + 1


@contextmanager
def open_track_writer(path: Path, keypoint_names: Sequence[str]) -> Iterator[Callable[[Poses], None]]:
    """Create both tables, and yield a function that appends one result to them.

    A dropped frame gets an empty row, because DeepLabCut's readers take the row number as the frame number.
    """
    with (
        path.open("wb", buffering=0) as prediction_file,
        get_frame_table_path(path).open("wb", buffering=0) as frame_file,
    ):
        yield _TrackWriter(prediction_file, frame_file, keypoint_names).write_result

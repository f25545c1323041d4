"""Stream a DeepLabCut prediction table row by row, and convert it to HDF5."""

import importlib.util
import itertools
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...engines.common.atomic_files import write_atomically
from ...engines.common.csv_files import open_csv
from ...engines.common.errors import MissingDependencyError
from ...engines.common.limits import to_bounded_array
from ...engines.common.numbers import NumberKind, parse_number
from ...engines.common.parameters import format_parameter
from ...realtime.keypoints.csv_writer import PREDICTION_COORDS, SCORER, get_frame_table_path
from ..datasets import LabelError
from .formats.deeplabcut_csv import ColumnIndices, open_table, parse_value

_HDF5_KEY = "df_with_missing"
_HDF5_CHUNK_ROW_COUNT = 5000


class PredictionRow(NamedTuple):
    """The predictions for one frame."""

    frame_index: int
    time_s: float  # NaN for a still image or a dropped frame
    second_animal: bool | None  # None if it is unknown
    points: np.ndarray  # (keypoints, 3): x, y and likelihood


class _FrameRow(NamedTuple):
    frame_index: int
    time_s: float
    second_animal: bool


def _parse_frame_index(cell: str) -> float:
    return to_bounded_array(parse_number(cell, "frame", NumberKind.COUNT)).item()


def _read_frame_table(path: Path) -> Iterator[_FrameRow]:
    with open_csv(path, ("frame", "time_s")) as reader:
        for row in reader.iter_rows():
            frame_index = _parse_frame_index(row.get("frame", ""))
            values = [parse_value(row.get(column, ""), column) for column in ("time_s", "second_animal")]
            time_s, second_animal = to_bounded_array(values).tolist()
            yield _FrameRow(int(frame_index), time_s, second_animal == 1)


def _parse_rows(
    columns: ColumnIndices, rows: Iterator[list[str]], frame_table_path: Path | None, frame_rate_hz: float | None
) -> Iterator[PredictionRow]:
    """Join `rows` with the frame table, if there is one. Both are sorted by frame index."""
    value_columns = [
        (indices[coord], f"the {coord} of {name}") for name, indices in columns.items() for coord in PREDICTION_COORDS
    ]
    frame_rows = _read_frame_table(frame_table_path) if frame_table_path else iter(())
    previous_index = -1
    for cells in rows:
        frame_index = _parse_frame_index(cells[0])
        if frame_index <= previous_index:
            raise ValueError("the frame numbers do not increase. Sort the rows by them")
        previous_index = frame_index
        time_s = math.nan
        second_animal = None
        if frame_table_path:
            frame_row = next((row for row in frame_rows if row.frame_index >= frame_index), None)
            if frame_row is None or frame_row.frame_index != frame_index:
                raise ValueError(f"frame {frame_index:.0f} is not in {frame_table_path.name}")
            time_s = frame_row.time_s
            second_animal = frame_row.second_animal
        if frame_rate_hz:
            time_s = frame_index / frame_rate_hz
        values = to_bounded_array([parse_value(cells[index], name) for index, name in value_columns])
        yield PredictionRow(int(frame_index), time_s, second_animal, values.reshape(-1, len(PREDICTION_COORDS)))


@contextmanager
def open_predictions(
    path: Path, frame_rate_hz: float | None = None
) -> Iterator[tuple[list[str], Iterator[PredictionRow]]]:
    """Yield the keypoint names and the rows of the table at `path`.

    Times are computed from `frame_rate_hz` if it is given, and are otherwise read from the frame table.
    """
    frame_table_path = get_frame_table_path(path)
    has_frame_table = frame_table_path.exists()
    if not has_frame_table and not frame_rate_hz:
        raise LabelError(
            f"{frame_table_path}, which has the frame times, is missing. "
            f"Give the frame rate with {format_parameter('frame_rate_hz')}."
        )
    with open_table(path) as (columns, rows):
        if any("likelihood" not in indices for indices in columns.values()):
            raise ValueError("it has no likelihood columns, so it is not a table of predictions")
        yield list(columns), _parse_rows(columns, rows, frame_table_path if has_frame_table else None, frame_rate_hz)


def get_confident_points(row: PredictionRow, min_score: float) -> np.ndarray:
    """Return the (keypoints, 2) positions of `row`, with NaN where the likelihood is below `min_score`."""
    return np.where(row.points[:, 2:] >= min_score, row.points[:, :2], math.nan)


def require_hdf5() -> None:
    """Raise MissingDependencyError unless the `hdf5` extra is installed."""
    if not all(map(importlib.util.find_spec, ("pandas", "tables"))):
        raise MissingDependencyError('HDF5 needs pandas and PyTables, which come with: pip install "eyecontact[hdf5]"')


def convert_to_hdf5(table_path: Path, hdf5_path: Path) -> None:
    """Copy the prediction table to `hdf5_path`. The file is built in memory, because PyTables ignores a full disk."""
    import pandas as pd

    with (
        # PyTables warns that pandas pickles the column names, which the format requires.
        warnings.catch_warnings(action="ignore"),
        open_predictions(table_path) as (keypoint_names, rows),
        pd.HDFStore(str(hdf5_path), "w", driver="H5FD_CORE", driver_core_backing_store=0) as store,
    ):
        columns = pd.MultiIndex.from_product(
            [[SCORER], keypoint_names, PREDICTION_COORDS], names=["scorer", "bodyparts", "coords"]
        )
        for chunk in itertools.batched(rows, _HDF5_CHUNK_ROW_COUNT, strict=False):
            values = np.array([row.points.ravel() for row in chunk])
            frame_indices = np.array([row.frame_index for row in chunk])
            store.append(_HDF5_KEY, pd.DataFrame(values, frame_indices, columns), index=False)
        write_atomically(hdf5_path, store.root._v_file.get_file_image())

"""Read the `labels.csv` of a gaze data set that is stored as sprite sheets."""

from functools import cache
from pathlib import Path

import numpy as np

from ..data_files import CsvRow, read_csv_rows
from .eye_samples import compute_direction


@cache
def read_label_rows(directory: Path) -> list[CsvRow]:
    """Return the rows of `labels.csv` in `directory`, one per tile. The result is cached and must not be modified."""
    return read_csv_rows(directory / "labels.csv", ("tile",))


def get_point(row: CsvRow, name: str) -> np.ndarray:
    """Return the columns `name`_x and `name`_y."""
    return np.array([float(row[f"{name}_x"]), float(row[f"{name}_y"])])


def get_direction(row: CsvRow, name: str) -> np.ndarray:
    """Return the direction for the columns `name`_yaw and `name`_pitch, which are in degrees."""
    return compute_direction(float(row[f"{name}_yaw"]), float(row[f"{name}_pitch"]))

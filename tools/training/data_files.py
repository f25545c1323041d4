"""Read the files of the shipped models' training data, and split them by name into training and validation."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ...engines.common.csv_files import open_csv
from ...engines.common.json_files import parse_json

_HELD_OUT_ONE_IN = 20

type CsvRow = dict[str, str]


def is_held_out(file_name: str) -> bool:
    """Return whether `file_name` is in the validation split, which holds 5% of the people.

    A MUCT file name starts with the person's ID, such as "i042". Any other file counts as a person of its own.
    """
    is_muct = file_name[0] == "i" and file_name[1:4].isdigit()
    person = file_name[:4] if is_muct else file_name
    return zlib.crc32(person.encode()) % _HELD_OUT_ONE_IN == 0


def list_files(directory: Path, stride: int = 1) -> list[Path]:
    """Return every `stride`-th file of `directory`, in sorted order."""
    return sorted(directory.iterdir())[::stride]


def read_gray_image(path: Path) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE))


def read_bgr_image(path: Path) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR))


def read_json_lines(path: Path) -> list[dict[str, Any]]:
    return [parse_json(line, path) for line in path.read_text("utf-8").splitlines()]


def read_csv_rows(path: Path, required_columns: Sequence[str]) -> list[CsvRow]:
    """Return the rows of the CSV file at `path`, each by column name."""
    with open_csv(path, required_columns) as reader:
        return list(reader.iter_rows())

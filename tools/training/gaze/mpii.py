"""Read MPIIGaze: strips that show both eyes of laptop users, with their gaze, head pose and screen targets."""

import dataclasses
import math
from pathlib import Path

import numpy as np

from ....calibration.features import EYE_NAMES
from ....engines import Engine
from ....realtime.eyes.landmarks import FacePose, create_eye_crop
from ..data_files import CsvRow
from .eye_samples import LOWER_LID, UPPER_LID, EyeSample, read_tiles
from .label_rows import get_direction, get_point, read_label_rows
from .landmark_labels import label_landmarks
from .pairs import EyePair

SUBDIRECTORY = "gaze/mpii"  # of the data directory
VALIDATION_PEOPLE = ("p12", "p13")  # no network is trained on them
STRIP_SIZE_WH = (192, 64)
_STRIP_INTEROCULAR_PX = 100
_MIN_OPENING_PX = 4  # a few frames show a blink


def get_person_number(person: str) -> int:
    """Return the number in an ID such as "p12"."""
    return int(person[1:])


def _create_eye_sample(row: CsvRow, strip: np.ndarray, eye_name: str) -> EyeSample:
    facing = get_direction(row, "head")
    pose = FacePose(0, 0, _STRIP_INTEROCULAR_PX / math.sqrt(1 - facing[0] ** 2), 0)
    center = (get_point(row, f"{eye_name}_outer") + get_point(row, f"{eye_name}_inner")) / 2
    crop = create_eye_crop(center, pose, eye_name)
    return EyeSample(row["person"], strip, crop, gaze=get_direction(row, f"{eye_name}_gaze"), facing=facing)


def _add_dataset_labels(row: CsvRow, eye: EyeSample, eye_name: str) -> EyeSample:
    assert eye.points is not None
    is_open = True if eye.points[LOWER_LID, 1] - eye.points[UPPER_LID, 1] > _MIN_OPENING_PX else None
    iris_center = get_point(row, f"{eye_name}_pupil") if row[f"{eye_name}_pupil_x"] else None
    return dataclasses.replace(eye, is_open=is_open, iris_center=iris_center)


def load_sheet(directory: Path, sheet: str, engine: Engine, rng: np.random.Generator) -> list[EyePair]:
    """Return the pairs of the file `sheet` in the order of their rows, with landmarks from the eye net in `engine`."""
    strips = read_tiles(directory / sheet, STRIP_SIZE_WH)
    pairs = []
    for row in read_label_rows(directory):
        if row["sheet"] == sheet:
            right, left = (_create_eye_sample(row, strips[int(row["tile"])], eye_name) for eye_name in EYE_NAMES)
            right, left = label_landmarks(engine, rng, (right, left))
            pairs.append((_add_dataset_labels(row, right, "right"), _add_dataset_labels(row, left, "left")))
    return pairs

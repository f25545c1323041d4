"""Read the photographed and rendered data sets, other than MPIIGaze, as pairs of eyes."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ....calibration.features import EYE_NAMES
from ....engines import Engine
from ....realtime.eyes.landmarks import EYE_CROP_WIDTH_IOD, EYE_POINTS, EYE_SIZE_WH
from ....realtime.geometry.crop import Crop
from ..data_files import read_csv_rows, read_json_lines
from .eye_samples import (
    CORNERS,
    LOWER_LID,
    PUPIL,
    UPPER_LID,
    EyeSample,
    compute_direction,
    extract_eye_samples,
    read_tiles,
)
from .face_photos import FacePhoto
from .label_rows import get_direction, get_point, read_label_rows
from .landmark_labels import label_landmarks
from .pairs import EyePair

_EYE_WIDTH_IOD = 0.445
_COLUMBIA_TILE_SIZE_WH = (64, 64)
_COLUMBIA_EYE_CENTER = (31.5, 32.5)
_COLUMBIA_EYE_WIDTH_PX = 44
_MIN_TILE_CORRELATION = 0.4  # with the person's median tile; some Columbia tiles show no eye
_UNITY_TILE_SIZE_WH = (96, 64)
_UNITY_EYE_WIDTH_PX = 46
_MIN_UNITY_OPENING_PX = 8
_MAX_UNITY_ANGLE_DEG = 38
_DOTS_SCREEN_SIZE_PX = (1920, 1080)
_DOTS_SCREEN_SIZE_RAD = (0.52, 0.29)
_DOTS_SCREEN_TOP_RAD = 0.02  # below the camera


def _create_tile_crop(center: Sequence[float], eye_width_px: float, *, mirrored: bool) -> Crop:
    scale = EYE_CROP_WIDTH_IOD * eye_width_px / _EYE_WIDTH_IOD / EYE_SIZE_WH[0]
    return Crop(center[0], center[1], scale, 0, EYE_SIZE_WH, mirrored)


def load_columbia_person(sheet_path: Path, engine: Engine, rng: np.random.Generator) -> Iterator[EyePair]:
    """Yield the pairs of one person of Columbia Gaze, with landmarks from the eye net in `engine`."""
    tiles = read_tiles(sheet_path, _COLUMBIA_TILE_SIZE_WH)
    median_tiles = {name: np.median(tiles[index::2], axis=0).ravel() for index, name in enumerate(EYE_NAMES)}
    eyes_by_pose: dict[tuple[str, str, str], dict[str, EyeSample]] = defaultdict(dict)
    for row in read_label_rows(sheet_path.parent):
        if row["person"] != sheet_path.stem:
            continue
        tile = tiles[int(row["tile"])]
        if np.corrcoef(tile.ravel(), median_tiles[row["eye"]])[0, 1] > _MIN_TILE_CORRELATION:
            pose_key = (row["head_yaw"], row["gaze_yaw"], row["gaze_pitch"])
            eyes_by_pose[pose_key][row["eye"]] = EyeSample(
                f"columbia{row['person']}",
                tile,
                _create_tile_crop(_COLUMBIA_EYE_CENTER, _COLUMBIA_EYE_WIDTH_PX, mirrored=row["eye"] == "left"),
                gaze=get_direction(row, "gaze"),
                is_open=True,
                facing=compute_direction(float(row["head_yaw"]), 0),
            )
    for eyes in eyes_by_pose.values():
        if len(eyes) == len(EYE_NAMES):
            yield label_landmarks(engine, rng, (eyes["right"], eyes["left"]))


def load_unity_sheet(sheet_path: Path) -> list[EyePair]:
    """Return the left eyes of a UnityEyes sheet, in pairs of two unrelated ones."""
    tiles = read_tiles(sheet_path, _UNITY_TILE_SIZE_WH)
    eyes = []
    for row in read_label_rows(sheet_path.parent):
        angle_deg = np.hypot(float(row["gaze_yaw"]), float(row["gaze_pitch"]))
        if row["sheet"] == sheet_path.name and angle_deg < _MAX_UNITY_ANGLE_DEG:
            points = np.array([get_point(row, name) for name in EYE_POINTS])
            crop = _create_tile_crop(points[CORNERS].mean(axis=0).tolist(), _UNITY_EYE_WIDTH_PX, mirrored=True)
            is_open = True if points[LOWER_LID, 1] - points[UPPER_LID, 1] > _MIN_UNITY_OPENING_PX else None
            tile = tiles[int(row["tile"])]
            gaze = get_direction(row, "gaze")
            eyes.append(EyeSample(sheet_path.name, tile, crop, points, pupil_weight=1, gaze=gaze, is_open=is_open))
    return list(zip(eyes[::2], eyes[1::2], strict=False))


def load_photo_pairs(photos: Sequence[FacePhoto], engine: Engine, rng: np.random.Generator) -> list[EyePair]:
    """Return the eyes of the first face in each of `photos`, with landmarks from the eye net in `engine`."""
    pairs = itertools.batched(extract_eye_samples(photos), 2, strict=True)
    return [label_landmarks(engine, rng, (right, left)) for right, left in pairs]


def add_published_pupils(pairs: Sequence[EyePair], directory: Path) -> list[EyePair]:
    """Average the pupils of `pairs` with those of `labels.jsonl` in `directory`, after removing the median offset."""
    published = {row["source"]: row["objects"][0]["points"] for row in read_json_lines(directory / "labels.jsonl")}
    pupils = np.array([[published[right.name][f"{name}_pupil"] for name in EYE_NAMES] for right, _ in pairs])
    points = np.array([[eye.points for eye in pair] for pair in pairs])
    differences = pupils - points[:, :, PUPIL]
    is_labeled = pupils.any(axis=2, keepdims=True)
    points[:, :, PUPIL] += is_labeled * (differences - np.median(differences, axis=(0, 1))) / 2
    return [
        (
            dataclasses.replace(right, points=right_points, pupil_weight=1),
            dataclasses.replace(left, points=left_points, pupil_weight=1),
        )
        for (right, left), (right_points, left_points) in zip(pairs, points, strict=True)
    ]


def add_screen_targets(pairs: Sequence[EyePair], directory: Path) -> list[EyePair]:
    """Label the gaze of `gaze/dots` from its targets. Its geometry is unknown, so a typical laptop is assumed."""
    rows_by_file = {row["file"]: row for row in read_csv_rows(directory / "targets.csv", ("file", "x", "y"))}

    def add_gaze(eye: EyeSample) -> EyeSample:
        row = rows_by_file[eye.name]
        x = float(row["x"]) / _DOTS_SCREEN_SIZE_PX[0]
        y = float(row["y"]) / _DOTS_SCREEN_SIZE_PX[1]
        gaze = np.array([_DOTS_SCREEN_SIZE_RAD[0] * (0.5 - x), _DOTS_SCREEN_TOP_RAD + _DOTS_SCREEN_SIZE_RAD[1] * y])
        return dataclasses.replace(eye, gaze=gaze, gaze_weights=(0.5, 0.5))

    return [(add_gaze(right), add_gaze(left)) for right, left in pairs]

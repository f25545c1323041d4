"""The eye net's training sample: patches of a right and a left eye, with whichever labels their data set has.

Patches are upright, centered between the eye's corners, and mirrored for the left eye. Points are in pixels from the
patch center, and directions are on the patch's axes. An unknown label has a weight of 0.
"""

import dataclasses
import zlib
from collections.abc import Iterable

import numpy as np

from ....realtime.eyes.landmarks import EYE_POINTS, compute_iris_center
from .eye_samples import PATCH_CENTER, PATCH_SIZE_WH, EyeSample
from .patch_cache import Arrays, extract_patch, stack_rows

# The cache stores a data set as its index here.
DATASETS = ("mpii", "redrawn", "columbia", "unity", "simulated", "dots", "photos", "blink", "lowered")
SERIES_LENGTH = 8

type EyePair = tuple[EyeSample, EyeSample]


def _create_row(eye: EyeSample) -> dict[str, object]:
    crop = dataclasses.replace(eye.crop, size_wh=PATCH_SIZE_WH)
    points = np.zeros((len(EYE_POINTS) + 1, 2))
    if eye.points is not None:
        points[:-1] = crop.to_crop(eye.points) - PATCH_CENTER
        points[-1] = compute_iris_center(points)
    if eye.iris_center is not None:
        points[-1] = crop.to_crop(eye.iris_center) - PATCH_CENTER
    # For the `EYE_POINTS`, then the center of the visible iris.
    point_weights = np.array([eye.pupil_weight, 0.5, 0.5, 0.5, 0.5, 2 * eye.pupil_weight])
    return {
        "patches": extract_patch(crop, eye.gray),
        "points": points,
        "point_weights": point_weights * (eye.points is not None),
        "gaze": np.zeros(2) if eye.gaze is None else crop.rotate_to_crop(*eye.gaze),
        "gaze_weights": np.multiply(eye.gaze_weights, eye.gaze is not None, dtype=float),
        "facing": np.zeros(2) if eye.facing is None else crop.rotate_to_crop(*eye.facing),
        "facing_weights": float(eye.facing is not None),
        "is_open": float(bool(eye.is_open)),
        "open_weights": float(eye.is_open is not None),
    }


def pack_pairs(dataset: str, series_name: str, pairs: Iterable[EyePair], *, is_binocular: bool = True) -> Arrays:
    """Return `pairs` as arrays of shape (count, 2, ...), plus the columns that identify them.

    Within a series, the gaze labels may be off by a constant: the angle between a person's optical and visual axes.
    `is_binocular` is false where the two eyes of a pair are unrelated.
    """
    identifiers = {
        "dataset": DATASETS.index(dataset),
        "series": _compute_series_id(dataset, series_name),
        "is_binocular": float(is_binocular),
    }
    return stack_rows([stack_rows([_create_row(eye) for eye in pair]) | identifiers for pair in pairs])


def _compute_series_id(dataset: str, series_name: str) -> int:
    return DATASETS.index(dataset) << 32 | zlib.crc32(series_name.encode())

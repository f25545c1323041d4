"""Label the pupil, corners and lids of real eyes with the shipped eye net, averaged over several crops."""

import dataclasses

import numpy as np

from ....engines import Engine
from ....realtime.eyes.landmarks import EYE_POINTS
from ....realtime.geometry.crop import Crop
from ..augmentations import jitter_crop
from .eye_samples import CORNERS
from .pairs import EyePair

_CROP_COUNT = 4
_PUPIL_WEIGHT = 0.6


def _predict_points(engine: Engine, pair: EyePair, crops: list[Crop]) -> np.ndarray:
    pixels = np.array([[crop.extract_pixels(eye.gray)] for eye, crop in zip(pair, crops, strict=True)], np.float32)
    points = engine.run(pixels)[0][:, : len(EYE_POINTS)]
    return np.array([crop.to_image(eye_points) for crop, eye_points in zip(crops, points, strict=True)])


def _center_crops(pair: EyePair, points: np.ndarray) -> list[Crop]:
    centers = points[:, CORNERS].mean(axis=1).tolist()
    return [dataclasses.replace(eye.crop, x=x, y=y) for eye, (x, y) in zip(pair, centers, strict=True)]


def label_landmarks(engine: Engine, rng: np.random.Generator, pair: EyePair) -> EyePair:
    """Return `pair` with model-labelled points, and with each crop centered on them."""
    crops = _center_crops(pair, _predict_points(engine, pair, [eye.crop for eye in pair]))
    predictions = []
    for _ in range(_CROP_COUNT):
        jittered_crops = [jitter_crop(rng, crop, shift_std=0.02, log_scale_std=0.05, roll_std_deg=2) for crop in crops]
        predictions.append(_predict_points(engine, pair, jittered_crops))
    points = np.stack(predictions).mean(axis=0)
    right, left = (
        dataclasses.replace(eye, crop=crop, points=eye_points, pupil_weight=_PUPIL_WEIGHT)
        for eye, crop, eye_points in zip(pair, _center_crops(pair, points), points, strict=True)
    )
    return right, left

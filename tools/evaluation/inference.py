"""Run a detector on annotated images."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...realtime.frames import Detection
from ..datasets import AnnotatedImage

MIN_DETECTION_SCORE = 0.01  # average precision needs the low-confidence detections too


class ImagePredictions(NamedTuple):
    """An annotated image, and a model's detections in it by descending score."""

    image: AnnotatedImage
    detections: Sequence[Detection]


def predict_images(
    images: Iterable[AnnotatedImage],
    detect: Callable[[np.ndarray, float], list[Detection]],
    on_image: Callable[[], object] = lambda: None,
) -> list[ImagePredictions]:
    """Return the result of `detect(bgr_image, min_score)` for each of `images`, calling `on_image` after each."""
    predictions = []
    for image in images:
        predictions.append(ImagePredictions(image, detect(image.read_pixels(), MIN_DETECTION_SCORE)))
        on_image()
    return predictions

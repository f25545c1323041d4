"""The dog net: the landmarks and attributes of one region of a BGR image."""

import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...engines import Engine
from ..detection.activations import compute_sigmoid
from ..geometry.boxes import compute_bounding_box
from ..geometry.crop import Crop
from ..tracking.refinement import refine_until_converged
from .landmarks import ATTRIBUTE_NAMES, BODY_MARGIN, LANDMARKS_TO_POINTS, MIRROR_ORDER, create_dog_crop

CONVERGENCE_THRESHOLD = 0.12  # of the crop's side
MAX_ITERATIONS = 3


class LandmarkPrediction(NamedTuple):
    """The dog net's output for one region."""

    landmarks: np.ndarray  # (LANDMARK_COUNT, 2), in image pixels
    probabilities: dict[str, float]  # by `ATTRIBUTE_NAMES`

    @property
    def box(self) -> np.ndarray:
        return compute_bounding_box(self.landmarks)


def _is_converged(crop: Crop, next_crop: Crop) -> bool:
    offset = math.hypot(next_crop.x - crop.x, next_crop.y - crop.y) / (next_crop.scale * next_crop.size_wh[0])
    return offset + abs(math.log(next_crop.scale / crop.scale)) / 2 < CONVERGENCE_THRESHOLD


class DogLandmarkEstimator:
    """The dog net with its pre-processing and post-processing."""

    def __init__(self, dog_net: Engine) -> None:
        self._dog_net = dog_net

    def predict_body_probability(self, image: np.ndarray, box: np.ndarray) -> float:
        """Return the probability that `box` contains a complete dog."""
        return self._predict_mean(image, [create_dog_crop(box, BODY_MARGIN)]).probabilities["body"]

    def refine_head(self, image: np.ndarray, box: np.ndarray, early_exit_score: float) -> LandmarkPrediction:
        """Predict the landmarks in `box`, re-centering the crop on each prediction.

        Iteration stops when the crop moves by less than `CONVERGENCE_THRESHOLD`, when the head probability is below
        `early_exit_score`, or after `MAX_ITERATIONS`.
        """

        def predict_in_crop(crop: Crop) -> tuple[LandmarkPrediction, Crop | None]:
            prediction = self._predict_mean(image, [crop])
            if prediction.probabilities["head"] < early_exit_score:
                return prediction, None
            return prediction, create_dog_crop(prediction.box)

        return refine_until_converged(predict_in_crop, create_dog_crop(box), _is_converged, MAX_ITERATIONS)

    def predict_with_augmentation(self, image: np.ndarray, head: LandmarkPrediction) -> LandmarkPrediction:
        """Average four crops of `head`: upright and roll-corrected, each also mirrored. Their errors partly cancel."""
        left_eye, right_eye, _, left_ear, right_ear = LANDMARKS_TO_POINTS @ head.landmarks
        dx, dy = left_eye - right_eye + left_ear - right_ear
        upright_crops = [create_dog_crop(head.box, mirrored=mirrored) for mirrored in (False, True)]
        rotated_crops = [dataclasses.replace(crop, roll_rad=math.atan2(dy, dx)) for crop in upright_crops]
        return self._predict_mean(image, upright_crops + rotated_crops)

    def _predict_mean(self, image: np.ndarray, crops: Sequence[Crop]) -> LandmarkPrediction:
        """Run the network on `crops`, and average the landmarks and the logits."""
        outputs = self._dog_net.run_many([crop.extract_tensor(image) for crop in crops])
        landmarks = []
        logits = []
        for crop, (crop_landmarks, crop_logits) in zip(crops, outputs, strict=True):
            landmarks.append(crop.to_image(crop_landmarks[0, MIRROR_ORDER] if crop.mirrored else crop_landmarks[0]))
            logits.append(crop_logits[0])
        probabilities = compute_sigmoid(np.array(logits).mean(axis=0)).tolist()
        mean_landmarks = np.array(landmarks).mean(axis=0)
        return LandmarkPrediction(mean_landmarks, dict(zip(ATTRIBUTE_NAMES, probabilities, strict=True)))

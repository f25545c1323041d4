"""The description of the subject that a keypoint model was trained on."""

from dataclasses import dataclass

import numpy as np

from ...engines import EngineError, Model
from .skeleton import Skeleton

MODEL_REMEDY = "Use a directory that `eyecontact keypoints train` wrote."


@dataclass(frozen=True, eq=False)
class SubjectSpec:
    """The fields of a keypoint model's card that inference needs.

    Attributes:
        skeleton: The keypoints.
        zoom: The magnification of a region of interest, relative to the full frame. 1 disables regions of interest.
        keypoint_distances: The typical distances (points, points) between keypoints, in pixels of a full-frame input.
        min_keypoint_count: The number of confident keypoints that make an instance.
    """

    skeleton: Skeleton
    zoom: float
    keypoint_distances: np.ndarray
    min_keypoint_count: int


def load_subject_spec(model: Model) -> SubjectSpec:
    """Read the subject's description from the card of `model`.

    Raises:
        EngineError: `model` is not a keypoint model, or its card is invalid.
    """
    card = model.load_keypoint_card()
    try:
        skeleton = Skeleton(card.points, card.skeleton, card.pairs)
    except ValueError as error:
        raise EngineError(f"The card in {model.directory} is damaged ({error}).", MODEL_REMEDY) from error
    min_keypoint_count = max(1, int(card.min_keypoint_count or 0))
    return SubjectSpec(skeleton, float(card.zoom), np.array(card.keypoint_distances, float), min_keypoint_count)

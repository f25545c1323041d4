"""The rules that turn the outputs of the detector and the dog net into scores and a pose."""

from collections.abc import Mapping

import numpy as np

from .landmarks import compute_asymmetry
from .types import DogPose

FRONTAL_ASYMMETRY = 0.2  # the dog net's "ahead" output is the probability that the asymmetry is below this
# Estimates are biased toward the average face. With this correction, no turned dog of the validation set passes.
ASYMMETRY_SHRINKAGE = 0.77
MIN_EYES_OPEN_PROBABILITY = 0.5
MIN_HEAD_UP_PROBABILITY = 0.5
MIN_FACING_HEAD_PROBABILITY = 0.95  # a less certain head can prevent a photo, but cannot trigger one
BODY_SCORE_DISCOUNT = 0.88  # both networks can mistake a cat's body for a dog's


def compute_head_score(detector_score: float, head_probability: float) -> float:
    """Return the score of a new head. The dog net sees the head at a higher resolution, so it has more weight."""
    return detector_score**0.5 * head_probability**2


def compute_body_score(detector_score: float, body_probability: float) -> float:
    """Return the score of a body, which the dog net sees at no higher resolution than the detector."""
    return BODY_SCORE_DISCOUNT * detector_score * body_probability**0.3


def estimate_turn(points: np.ndarray, probabilities: Mapping[str, float]) -> float:
    """Return the mean of the asymmetry of `points` and the asymmetry that the "ahead" probability implies.

    The second term stabilizes the estimate where the ears are hard to localize. It also rejects a profile view whose
    occluded landmarks happen to be symmetric.
    """
    turned_odds = (1.001 - probabilities["ahead"]) / (0.001 + probabilities["ahead"])
    return (compute_asymmetry(points) + FRONTAL_ASYMMETRY * turned_odds ** (1 / 3)) / 2 / ASYMMETRY_SHRINKAGE


def classify_pose(turn: float, tolerance: float, probabilities: Mapping[str, float], *, is_in_frame: bool) -> DogPose:
    """Return "facing", or the first condition that a head fails."""
    if turn > tolerance:
        return "turned"
    if not is_in_frame:
        return "cut_off"
    if probabilities["head_up"] < MIN_HEAD_UP_PROBABILITY:
        return "head_down"
    if probabilities["eyes_open"] < MIN_EYES_OPEN_PROBABILITY:
        return "eyes_shut"
    return "facing" if probabilities["head"] >= MIN_FACING_HEAD_PROBABILITY else "unclear"

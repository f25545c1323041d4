"""The landmarks of a dog's face, and the geometry of the dog net's crops. Training uses the same definitions."""

import numpy as np

from ..geometry.crop import Crop

POINT_NAMES = ("left_eye", "right_eye", "muzzle", "left_ear", "right_ear")
LANDMARK_COUNT = 46  # the landmarks of the DogFLW data set
# Each named point is the mean of some landmarks: an eye's corners and lids, the nose's center, or an ear's base.
_LANDMARK_INDICES_BY_POINT = ((17, 19, 21, 23), (16, 18, 20, 22), (32,), (1, 13), (0, 12))
LANDMARKS_TO_POINTS = np.array(
    [[(index in indices) / len(indices) for index in range(LANDMARK_COUNT)] for indices in _LANDMARK_INDICES_BY_POINT],
    np.float32,
)
_PAIR_START_INDICES = [*range(0, 24, 2), 26, 28, 30, 33, 36, 39, 43]  # the next landmark is the symmetric one
MIRROR_ORDER = [
    index + (index in _PAIR_START_INDICES) - (index - 1 in _PAIR_START_INDICES) for index in range(LANDMARK_COUNT)
]
# The dog net's classification outputs: the crop is a head, it is a body, the eyes are open, the head is raised, and the
# head is frontal.
ATTRIBUTE_NAMES = ("head", "body", "eyes_open", "head_up", "ahead")
CROP_SIZE_PX = 96
HEAD_MARGIN = 1.25
BODY_MARGIN = 1.0
_MIN_BOX_SIZE_PX = 4


def create_dog_crop(
    box: np.ndarray, margin: float = HEAD_MARGIN, *, size_px: int = CROP_SIZE_PX, mirrored: bool = False
) -> Crop:
    """Return an upright square crop of `size_px` pixels that covers `margin` times the longer side of `box`."""
    x0, y0, x1, y1 = box.tolist()
    scale = margin * max(x1 - x0, y1 - y0, _MIN_BOX_SIZE_PX) / size_px
    return Crop((x0 + x1) / 2, (y0 + y1) / 2, scale, 0, (size_px, size_px), mirrored)


def compute_asymmetry(points: np.ndarray) -> float:
    """Return the relative difference of the muzzle's distances to the eyes, or to the ears if that is larger.

    `points` (5, 2) are in the order of `POINT_NAMES`. The rule is from Tureckova, Holik and Kominkova Oplatkova (2020).
    """
    left_distances, right_distances = np.linalg.norm(points[[[0, 3], [1, 4]]] - points[2], axis=2)
    return float((2 * abs(left_distances - right_distances) / (left_distances + right_distances + 1e-9)).max())

"""The landmarks of the face and eye networks, and the geometry of their crops. Training uses the same definitions.

`right` and `left` are the subject's own. A *direction* is the x and y component, along the image's axes, of a unit
vector measured from the line to the camera: (0, 0) points into the lens. The suffix `_IOD` marks a length in
interocular distances.
"""

import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..geometry.crop import Crop

FACE_POINTS = (
    "right_outer",
    "right_inner",
    "left_inner",
    "left_outer",
    "right_mouth",
    "left_mouth",
    "right_cheek",
    "left_cheek",
    "bridge",
    "nose",
    "forehead",
    "chin",
)
EYE_POINTS = ("pupil", "outer", "inner", "upper", "lower")

FACE_SIZE_WH = (80, 80)
EYE_SIZE_WH = (64, 40)
PUPIL_SIZE_WH = (96, 64)
FACE_CROP_WIDTH_IOD = 3.0
FACE_CROP_OFFSET_IOD = 0.45  # from the midpoint between the eyes down to the crop's center
EYE_CROP_WIDTH_IOD = 0.68
PUPIL_CROP_WIDTH_IOD = 0.8
EYEBALL_RADIUS_IOD = 0.17  # the pupil's displacement per unit of direction
# Annotators mark the center of the visible part of the iris. In x and y, it lies this fraction of the way from the
# center of the opening to the pupil.
VISIBLE_IRIS_FRACTION = (0.9, 0.45)
_MIN_SQUARED_FORESHORTENING = 0.3

type Direction = tuple[float, float]


class FacePose(NamedTuple):
    """The position, scale and in-plane rotation of a face in the image."""

    x: float  # of the midpoint between the eyes
    y: float
    interocular_px: float  # corrected for foreshortening, as if the face were frontal
    roll_rad: float


def compute_face_pose(points: np.ndarray, head_direction: Direction | np.ndarray) -> FacePose:
    """Return the pose of a face from its `FACE_POINTS` (12, 2) and `head_direction`."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = points[:4].tolist()
    dx = (x2 + x3 - x0 - x1) / 2
    dy = (y2 + y3 - y0 - y1) / 2
    roll_rad = math.atan2(dy, dx)
    sin_yaw = float(head_direction[0]) * math.cos(roll_rad) + float(head_direction[1]) * math.sin(roll_rad)
    interocular_px = math.hypot(dx, dy) / math.sqrt(max(1 - sin_yaw**2, _MIN_SQUARED_FORESHORTENING))
    return FacePose((x0 + x1 + x2 + x3) / 4, (y0 + y1 + y2 + y3) / 4, interocular_px, roll_rad)


def compute_pose_distance(pose_a: FacePose, pose_b: FacePose) -> float:
    """Return the offset between two poses in interocular distances, plus the absolute log of their scale ratio."""
    offset_px = math.hypot(pose_a.x - pose_b.x, pose_a.y - pose_b.y)
    log_scale_ratio = math.log(pose_a.interocular_px / pose_b.interocular_px)
    return offset_px / max(pose_a.interocular_px, pose_b.interocular_px) + abs(log_scale_ratio)


def compute_iris_center(points: np.ndarray) -> np.ndarray:
    """Return the center of the visible iris from the `EYE_POINTS` (5, 2) of an upright eye."""
    opening_center = points[3:5].mean(axis=0)
    return opening_center + (points[0] - opening_center) * VISIBLE_IRIS_FRACTION


def create_face_crop(pose: FacePose) -> Crop:
    """Return the face tracker's crop for a face at `pose`."""
    offset_px = FACE_CROP_OFFSET_IOD * pose.interocular_px
    x = pose.x - offset_px * math.sin(pose.roll_rad)
    y = pose.y + offset_px * math.cos(pose.roll_rad)
    return Crop(x, y, FACE_CROP_WIDTH_IOD * pose.interocular_px / FACE_SIZE_WH[0], pose.roll_rad, FACE_SIZE_WH)


def create_eye_crop(center: Sequence[float] | np.ndarray, pose: FacePose, eye_name: str) -> Crop:
    """Return the eye net's crop around `center`, the midpoint of an eye's corners.

    The crop is mirrored if `eye_name` is "left", so that the network sees only right eyes.
    """
    x, y = map(float, center)
    scale = EYE_CROP_WIDTH_IOD * pose.interocular_px / EYE_SIZE_WH[0]
    return Crop(x, y, scale, pose.roll_rad, EYE_SIZE_WH, mirrored=eye_name == "left")


def create_pupil_crop(center: np.ndarray, pose: FacePose, eye_name: str) -> Crop:
    """Return a wider `create_eye_crop` for the four-box detector, whose boxes need a margin around the pupil."""
    scale = PUPIL_CROP_WIDTH_IOD * pose.interocular_px / PUPIL_SIZE_WH[0]
    return dataclasses.replace(create_eye_crop(center, pose, eye_name), scale=scale, size_wh=PUPIL_SIZE_WH)

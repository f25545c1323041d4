"""Conversion between a detected face and the feature row that the gaze model takes."""

import math

import numpy as np

from ...calibration.features import EyeFeatures, build_feature_row
from ..eyes.landmarks import FacePose
from ..eyes.types import Eye, Face, GazeEstimate


def extract_features(face: Face, frame_size_wh: tuple[int, int]) -> np.ndarray:
    """Return the feature row of `face`, with one value per entry of `calibration.features.FIELD_NAMES`.

    The head position is relative to the frame's center, in frame diagonals.
    """
    pose = face.track.pose
    right_eye, left_eye = face.eyes
    width, height = frame_size_wh
    diagonal_px = math.hypot(width, height)
    return build_feature_row(
        right_eye=_extract_eye_features(right_eye, pose),
        left_eye=_extract_eye_features(left_eye, pose),
        facing=face.track.head_direction or (0, 0),
        roll_rad=pose.roll_rad,
        head_position=(
            (pose.x - (width - 1) / 2) / diagonal_px,
            (pose.y - (height - 1) / 2) / diagonal_px,
            pose.interocular_px / diagonal_px,
        ),
        binocular_gaze=(face.gaze.x, face.gaze.y),
        binocular_inverse_std=_compute_inverse_std(face.gaze, right_eye.is_visible and left_eye.is_visible),
    )


def denormalize_head_position(head_position: np.ndarray, frame_size_wh: tuple[int, int]) -> FacePose:
    """Return the upright face pose, in pixels, of a feature row's `head_position` (x, y, interocular distance)."""
    width, height = frame_size_wh
    x, y, interocular_px = (head_position * math.hypot(width, height)).tolist()
    return FacePose(x + (width - 1) / 2, y + (height - 1) / 2, interocular_px, 0)


def _extract_eye_features(eye: Eye, pose: FacePose) -> EyeFeatures:
    """Return the features of `eye`. Points are relative to its center, on the head's axes, in interocular distances."""
    pupil, outer_corner, inner_corner, upper_lid, lower_lid = (complex(x, y) for x, y in eye.points.tolist())
    center = (outer_corner + inner_corner) / 2
    to_head_axes = complex(math.cos(pose.roll_rad), -math.sin(pose.roll_rad)) / pose.interocular_px
    pupil = (pupil - center) * to_head_axes
    upper_lid = (upper_lid - center) * to_head_axes
    lower_lid = (lower_lid - center) * to_head_axes
    return EyeFeatures(
        gaze=(eye.gaze.x, eye.gaze.y),
        pupil=(pupil.real, pupil.imag),
        eyelids=(upper_lid.imag, lower_lid.imag),
        inverse_std=_compute_inverse_std(eye.gaze, eye.is_visible),
        embedding=eye.features,
    )


def _compute_inverse_std(gaze: GazeEstimate, is_available: bool) -> tuple[float, float]:
    """Return 1 / std for x and y, or zeros for an estimate that is not available."""
    return is_available / gaze.std_x, is_available / gaze.std_y

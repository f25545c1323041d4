"""The range of head positions and rotations in which a gaze model is valid."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..features import FeatureBatch
from .geometry import compute_head_position_mm


class _PoseAxis(NamedTuple):
    margin: float  # the permitted distance beyond the calibrated poses
    hint_below: str
    hint_above: str


# One entry per column of `_compute_poses`. Left and right are the person's own.
_POSE_AXES = (
    _PoseAxis(80, "Move to your left", "Move to your right"),  # x in millimeters
    _PoseAxis(70, "Sit lower", "Sit higher"),  # y in millimeters
    _PoseAxis(0.22, "Lean back", "Lean closer"),  # logarithm of the distance
    _PoseAxis(0.34, "Turn your head to your left", "Turn your head to your right"),  # facing x
    _PoseAxis(0.28, "Lower your chin", "Raise your chin"),  # facing y
    _PoseAxis(0.3, "Straighten your head", "Straighten your head"),  # roll in radians
)
_MARGINS = np.array([axis.margin for axis in _POSE_AXES])


@dataclass(frozen=True, eq=False)
class HeadPoseRange:
    """An axis-aligned bounding box of six-dimensional head poses."""

    lower_bounds: np.ndarray
    upper_bounds: np.ndarray

    @classmethod
    def from_pose_groups(cls, pose_groups: Sequence[np.ndarray]) -> HeadPoseRange:
        """Return the range around the median poses of `pose_groups`, each of which is an array of feature rows."""
        poses = _compute_poses(np.array([np.median(rows, axis=0) for rows in pose_groups if len(rows)]))
        return cls(poses.min(axis=0) - _MARGINS, poses.max(axis=0) + _MARGINS)

    def get_correction_hint(self, row: np.ndarray) -> str | None:
        """Return the instruction that brings the head in the feature `row` back into range, or None if it is inside."""
        pose = _compute_poses(row)
        excess = np.array([self.lower_bounds - pose, pose - self.upper_bounds]) / _MARGINS
        bound_index, axis_index = divmod(int(excess.argmax()), len(_POSE_AXES))
        if excess[bound_index, axis_index] > 0:
            axis = _POSE_AXES[axis_index]
            return axis.hint_above if bound_index else axis.hint_below
        return None


def _compute_poses(rows: np.ndarray) -> np.ndarray:
    features = FeatureBatch(rows)
    x_mm, y_mm, distance_mm = compute_head_position_mm(rows).T
    return np.array([x_mm, y_mm, np.log(distance_mm), *features.facing.T, features.roll_rad]).T

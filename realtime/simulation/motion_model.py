"""A model of voluntary head rotation, head tremor and fixational eye movement."""

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from ..frames import Point
from .face_model import ParticipantPose
from .participant import SimulatedParticipant

NECK_PIVOT_MM = np.array([0, 40, 85])  # the center of head rotation, in head coordinates
# Head tremor and fixational eye movement (drift and microsaccades) are Ornstein-Uhlenbeck processes.
TREMOR_STD_DEG = 0.04
TREMOR_TIME_CONSTANT_S = 0.3
FIXATION_STD_DEG = 0.15
FIXATION_TIME_CONSTANT_S = 0.4
# The duration and the endpoint error of a voluntary rotation grow linearly with its amplitude.
BASE_DURATION_S = 0.25
DURATION_S_PER_DEG = 0.04
BASE_ERROR_STD_DEG = 0.05
RELATIVE_ERROR_STD = 0.1


class _HeadRotation(NamedTuple):
    start_s: float
    duration_s: float
    rotation_deg: np.ndarray

    def compute_angle_deg(self, time_s: float) -> np.ndarray:
        """Return the angle covered by `time_s`, on a minimum-jerk trajectory."""
        phase = min(max((time_s - self.start_s) / self.duration_s, 0), 1)
        return self.rotation_deg * (phase**3 * (10 - 15 * phase + 6 * phase**2))


class MotionModel:
    """Adds voluntary head rotation about the neck, and involuntary noise, to a participant's poses.

    Angles are (2,) arrays in degrees, positive to the participant's right and downward.
    """

    def __init__(self, participant: SimulatedParticipant, seed: int) -> None:
        self.participant = participant
        self.rng = np.random.default_rng(seed)
        self.px_per_deg = participant.px_per_deg
        self._active_rotations: list[_HeadRotation] = []
        self._completed_rotation_deg = np.zeros(2)
        self._noise = np.zeros((2, 2))  # unit variance; row 0 is the tremor, row 1 the fixational movement
        self._previous_time_s = 0.0

    @property
    def final_rotation_deg(self) -> np.ndarray:
        """The total voluntary rotation after all active rotations have ended."""
        return self._completed_rotation_deg + sum(rotation.rotation_deg for rotation in self._active_rotations)

    def start_head_rotation(self, rotation_deg: np.ndarray, time_s: float) -> float:
        """Start a rotation by `rotation_deg` plus a random error at `time_s`, and return its end time."""
        amplitude_deg = math.hypot(*rotation_deg)
        duration_s = BASE_DURATION_S + DURATION_S_PER_DEG * amplitude_deg
        error_deg = self.rng.normal(0, BASE_ERROR_STD_DEG + RELATIVE_ERROR_STD * amplitude_deg, 2)
        self._active_rotations.append(_HeadRotation(time_s, duration_s, rotation_deg + error_deg))
        return time_s + duration_s

    def compute_pose(self, gaze_px: Point, time_s: float, *, moving: bool = False) -> ParticipantPose:
        """Advance the model to `time_s`, and return the pose for a fixation on `gaze_px`."""
        self._update_noise(time_s)
        voluntary_deg = self._update_rotations(time_s)
        right_deg, down_deg = (voluntary_deg + TREMOR_STD_DEG * self._noise[0]).tolist()
        gaze_x, gaze_y = (gaze_px + FIXATION_STD_DEG * self.px_per_deg * self._noise[1]).tolist()
        self.participant.gaze_px = (gaze_x, gaze_y)  # bypasses the saccade latency, which the caller models
        pose = self.participant.compute_pose((gaze_x, gaze_y), time_s, moving=moving)
        pose = dataclasses.replace(pose, yaw_deg=pose.yaw_deg - right_deg, pitch_deg=pose.pitch_deg - down_deg)
        x, y, z = (pose.head_mm + NECK_PIVOT_MM - pose.rotation @ NECK_PIVOT_MM).tolist()
        return dataclasses.replace(pose, head_mm=(x, y, z))

    def _update_noise(self, time_s: float) -> None:
        time_constants_s = np.array([[TREMOR_TIME_CONSTANT_S], [FIXATION_TIME_CONSTANT_S]])
        decay = np.exp(-abs(time_s - self._previous_time_s) / time_constants_s)
        self._noise = decay * self._noise + np.sqrt(1 - decay**2) * self.rng.normal(size=(2, 2))
        self._previous_time_s = time_s

    def _update_rotations(self, time_s: float) -> np.ndarray:
        """Retire the rotations that have ended, and return the voluntary rotation at `time_s`."""
        rotations = self._active_rotations
        while rotations and time_s >= rotations[0].start_s + rotations[0].duration_s:
            self._completed_rotation_deg = self._completed_rotation_deg + rotations.pop(0).rotation_deg
        return self._completed_rotation_deg + sum(rotation.compute_angle_deg(time_s) for rotation in rotations)

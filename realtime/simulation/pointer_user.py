"""A simulated user who moves the pointer onto targets, with delayed and noisy visual feedback."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from ..frames import Point
from .face_model import ParticipantPose
from .motion_model import MotionModel

# A new target causes a primary saccade that undershoots, and then a corrective saccade.
SACCADE_LATENCY_S = 0.25  # the median of a log-normal distribution
SACCADE_LATENCY_SIGMA = 0.2
UNDERSHOOT_MEAN = 0.08  # this and the next two are fractions of the saccade's amplitude
UNDERSHOOT_STD = 0.04
LANDING_STD = 0.02
CORRECTIVE_SACCADE_DELAY_S = 0.17
# Perception of the pointer.
FEEDBACK_DELAY_S = 0.2
FEEDBACK_STD_PX = 2.5
RECHECK_INTERVAL_S = 0.1
TARGET_RADIUS_FRACTION = 0.8  # a pointer within this fraction of the target's radius is not corrected
# If the pointer is farther than this from the target, the user waits up to `JUMP_TIMEOUT_S` for it to jump.
MAX_CORRECTION_DISTANCE_DEG = 2.5
HASTY_MAX_CORRECTION_DISTANCE_DEG = 8
JUMP_TIMEOUT_S = 1.0
# The user's estimate of the pointer displacement per degree of head rotation.
INITIAL_GAIN_PX_PER_DEG = 30.0
GAIN_LEARNING_RATE = 0.2
MAX_ROTATION_DEG = 12


class _TimedPosition(NamedTuple):
    time_s: float
    position_px: np.ndarray


class _Correction(NamedTuple):
    start_px: np.ndarray  # the perceived pointer position before the rotation
    rotation_deg: np.ndarray


class SimulatedPointerUser:
    """A user who corrects the pointer with discrete head rotations, and updates a gain estimate after each."""

    def __init__(self, motion_model: MotionModel, *, hasty: bool = False) -> None:
        """Create the user. With `hasty`, they start to correct a pointer that is still about to jump."""
        self._motion_model = motion_model
        max_distance_deg = HASTY_MAX_CORRECTION_DISTANCE_DEG if hasty else MAX_CORRECTION_DISTANCE_DEG
        self._max_correction_distance_px = max_distance_deg * motion_model.px_per_deg
        self._gain_px_per_deg = INITIAL_GAIN_PX_PER_DEG
        self._gaze_px = np.array(motion_model.participant.gaze_px)
        self._target_px = self._gaze_px
        self._target_radius_px = math.inf
        self._target_onset_s = 0.0
        self._next_correction_s = 0.0
        self._pending_saccades: list[_TimedPosition] = []
        self._pointer_history: deque[_TimedPosition] = deque()
        self._last_correction: _Correction | None = None

    def set_target(self, target_px: Point, radius_px: float, time_s: float) -> None:
        """Show a new target at `time_s`. The head returns to its neutral orientation as the eyes move."""
        rng = self._motion_model.rng
        self._target_px = np.array(target_px)
        self._target_radius_px = radius_px
        self._target_onset_s = time_s
        self._last_correction = None

        displacement_px = np.subtract(target_px, self._gaze_px)
        primary_s = time_s + SACCADE_LATENCY_S * rng.lognormal(0, SACCADE_LATENCY_SIGMA)
        undershoot_px = displacement_px * rng.normal(UNDERSHOOT_MEAN, UNDERSHOOT_STD)
        scatter_px = rng.normal(0, LANDING_STD * math.hypot(*displacement_px), 2)
        corrective_s = primary_s + CORRECTIVE_SACCADE_DELAY_S
        self._pending_saccades = [
            _TimedPosition(primary_s, target_px - undershoot_px + scatter_px),
            _TimedPosition(corrective_s, self._target_px),
        ]
        self._next_correction_s = corrective_s + FEEDBACK_DELAY_S
        self._motion_model.start_head_rotation(-self._motion_model.final_rotation_deg, primary_s)

    def compute_pose(self, pointer_px: Point, time_s: float) -> ParticipantPose:
        """Advance the user to `time_s`, with the pointer displayed at `pointer_px`, and return the pose."""
        history = self._pointer_history
        history.append(_TimedPosition(time_s, np.array(pointer_px, float)))
        while len(history) > 1 and history[1].time_s <= time_s - FEEDBACK_DELAY_S:
            history.popleft()
        while self._pending_saccades and self._pending_saccades[0].time_s <= time_s:
            self._gaze_px = self._pending_saccades.pop(0).position_px
        if time_s >= self._next_correction_s:
            perceived_px = history[0].position_px + self._motion_model.rng.normal(0, FEEDBACK_STD_PX, 2)
            self._update_gain(perceived_px)
            self._correct_pointer(perceived_px, time_s)
        x, y = self._gaze_px.tolist()
        return self._motion_model.compute_pose((x, y), time_s)

    def _update_gain(self, perceived_px: np.ndarray) -> None:
        if self._last_correction is None:
            return
        start_px, rotation_deg = self._last_correction
        self._last_correction = None
        observed_gain = (perceived_px - start_px) @ rotation_deg / (rotation_deg @ rotation_deg)
        clipped_gain = min(max(observed_gain, self._gain_px_per_deg / 2), 2 * self._gain_px_per_deg)
        self._gain_px_per_deg += GAIN_LEARNING_RATE * (clipped_gain - self._gain_px_per_deg)

    def _correct_pointer(self, perceived_px: np.ndarray, time_s: float) -> None:
        error_px = self._target_px - perceived_px
        is_distant = math.hypot(*error_px) > self._max_correction_distance_px
        expects_jump = is_distant and time_s - self._target_onset_s < JUMP_TIMEOUT_S
        if expects_jump or np.abs(error_px).max() <= TARGET_RADIUS_FRACTION * self._target_radius_px:
            self._next_correction_s = time_s + RECHECK_INTERVAL_S
            return
        rotation_deg = error_px / self._gain_px_per_deg
        rotation_deg *= min(1, MAX_ROTATION_DEG / math.hypot(*rotation_deg))
        self._last_correction = _Correction(perceived_px, rotation_deg)
        self._next_correction_s = self._motion_model.start_head_rotation(rotation_deg, time_s) + FEEDBACK_DELAY_S

"""A simulated participant in front of a screen, and the frames of a camera on top of that screen."""

import math

import cv2
import numpy as np

from ...calibration import Screen
from ..defaults import DEFAULT_CAMERA_SIZE_WH
from ..frames import Point
from .face_model import FaceModel, FaceProjection, ParticipantPose
from .pursuit import PursuingEye
from .renderer import draw_person, render_background

SACCADE_LATENCY_S = 0.2
PURSUIT_LAG_S = 0.15  # eye latency plus the delay of a typical camera and display
BLINK_INTERVAL_S = 4.3
BLINK_DURATION_S = 0.24
HEAD_FOLLOW_GAIN = 0.12  # the fraction of a gaze shift that the head contributes
HEAD_FOLLOW_RATE_PER_S = 4
CAMERA_OFFSET_MM = 10  # above the top edge of the screen
MIN_DISTANCE_MM = 520
DISTANCE_DIAGONALS = 1.15  # the viewing distance of a large screen
# Sinusoidal motion during the head step of a calibration: x, y and z in mm, then yaw and pitch in degrees.
HEAD_STEP_AMPLITUDES = np.array([35, 15, 45, 14, 10])
HEAD_STEP_FREQUENCIES_RAD_S = np.array([0.8, 1.3, 0.55, 1.6, 1.05])
# Sinusoidal postural sway, which is always present.
SWAY_AMPLITUDE_MM = 3
SWAY_FREQUENCIES_RAD_S = np.array([0.5, 0.37, 0.23])
ROLL_AMPLITUDE_DEG = 1.2
ROLL_FREQUENCY_RAD_S = 0.3
# Each frame adds a slice of one precomputed noise image, at a random row offset.
NOISE_AMPLITUDE = 3
NOISE_OFFSET_COUNT = 32


class SimulatedParticipant:
    """A person who fixates targets on `screen` after a saccade latency, sways slightly and blinks.

    Attributes:
        head_position_mm: The mean head position, in camera coordinates.
        head_orientation_deg: The yaw and pitch of the head before it follows the gaze.
        gaze_px: The true gaze position on the screen.
        pursuit_lag_s: The delay of the gaze behind a smooth-pursuit target.
    """

    def __init__(self, screen: Screen, seed: int = 4, size_wh: tuple[int, int] = DEFAULT_CAMERA_SIZE_WH) -> None:
        self.screen = screen
        self.face_model = FaceModel.from_seed(seed)
        self.size_wh = size_wh
        distance_mm = max(MIN_DISTANCE_MM, DISTANCE_DIAGONALS * float(np.hypot(*screen.effective_size_mm)))
        self.head_position_mm: tuple[float, ...] = (10.0, 25.0, distance_mm)
        self.head_orientation_deg: tuple[float, ...] = (0.0, -3.0)
        self.gaze_px: Point = (screen.size_px[0] / 2, screen.size_px[1] / 2)
        self.pursuit_lag_s = PURSUIT_LAG_S
        self._pursuing_eye: PursuingEye | None = None
        self._rng = np.random.default_rng(seed)
        self._background = render_background(size_wh, seed)
        noise_shape = (size_wh[1] + NOISE_OFFSET_COUNT, size_wh[0], 3)
        self._noise = self._rng.integers(-NOISE_AMPLITUDE, NOISE_AMPLITUDE + 1, noise_shape, np.int8)
        self._target_onset_s: float | None = None
        self._head_follow_deg = np.zeros(2)
        self._previous_time_s = 0.0

    @property
    def px_per_deg(self) -> float:
        """The screen pixels per degree of visual angle, at the participant's distance."""
        return math.radians(self.head_position_mm[2]) * self.screen.size_px[0] / self.screen.effective_size_mm[0]

    def compute_pose(
        self, target_px: Point, time_s: float, *, moving: bool = False, pursuit: bool = False
    ) -> ParticipantPose:
        """Advance the simulation to `time_s` with `target_px` on the screen, and return the pose.

        With `moving`, the head rotates and translates as in the head step of a calibration. With `pursuit`, the eyes
        follow `target_px` smoothly, `pursuit_lag_s` behind it.
        """
        self._update_gaze(target_px, time_s, pursuit)
        gaze_fraction = np.divide(self.gaze_px, self.screen.size_px)
        right_mm, down_mm = (gaze_fraction - (0.5, 0)) * self.screen.effective_size_mm
        target_mm = (-right_mm, down_mm + CAMERA_OFFSET_MM, 0)  # the screen's right is the image's left

        head_step = moving * HEAD_STEP_AMPLITUDES * np.sin(time_s * HEAD_STEP_FREQUENCIES_RAD_S)
        sway_mm = SWAY_AMPLITUDE_MM * np.sin(time_s * SWAY_FREQUENCIES_RAD_S)
        x, y, z = np.add(self.head_position_mm, head_step[:3] + sway_mm).tolist()

        gaze_deg = np.degrees(np.arctan2((target_mm[0] - x, y - target_mm[1]), z))
        smoothing_factor = min(1, HEAD_FOLLOW_RATE_PER_S * abs(time_s - self._previous_time_s))
        self._head_follow_deg += (HEAD_FOLLOW_GAIN * gaze_deg - self._head_follow_deg) * smoothing_factor
        self._previous_time_s = time_s
        yaw_deg, pitch_deg = (self._head_follow_deg + self.head_orientation_deg + head_step[3:]).tolist()
        roll_deg = ROLL_AMPLITUDE_DEG * math.sin(ROLL_FREQUENCY_RAD_S * time_s)
        return ParticipantPose((x, y, z), target_mm, yaw_deg, pitch_deg, roll_deg, _compute_eye_closure(time_s))

    def render_frame(self, *poses: ParticipantPose | tuple[FaceModel, ParticipantPose]) -> np.ndarray:
        """Return a BGR frame with one person per pose, drawn back to front.

        A bare pose is this participant's; a `(face_model, pose)` pair is another person.
        """
        frame = self._background.copy()
        for entry in poses:
            face_model, pose = entry if isinstance(entry, tuple) else (self.face_model, entry)
            draw_person(frame, FaceProjection(face_model, pose, self.size_wh))
        row_offset = int(self._rng.integers(NOISE_OFFSET_COUNT))
        return cv2.add(frame, self._noise[row_offset : row_offset + len(frame)], dtype=cv2.CV_8U)

    def _update_gaze(self, target_px: Point, time_s: float, is_pursuit: bool) -> None:
        if is_pursuit:
            if self._pursuing_eye is None:
                self._pursuing_eye = PursuingEye(self.pursuit_lag_s, self.px_per_deg)
            self.gaze_px = self._pursuing_eye.follow_target(target_px, time_s)
            return
        self._pursuing_eye = None
        if target_px == self.gaze_px:
            return
        if self._target_onset_s is None or time_s < self._target_onset_s:  # a restarted source counts from 0 again
            self._target_onset_s = time_s
        if time_s - self._target_onset_s >= SACCADE_LATENCY_S:
            self.gaze_px = target_px
            self._target_onset_s = None


def _compute_eye_closure(time_s: float) -> float:
    """Return the eye closure of periodic blinks: a half sine wave, clipped so that the eyes stay closed briefly."""
    blink_phase = (time_s + BLINK_INTERVAL_S / 2) % BLINK_INTERVAL_S / BLINK_DURATION_S
    return min(1, 1.5 * math.sin(math.pi * blink_phase)) if blink_phase < 1 else 0

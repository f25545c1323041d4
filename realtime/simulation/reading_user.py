"""A simulated user who reads a page of text repeatedly, and intends no click."""

import numpy as np

from .face_model import ParticipantPose
from .motion_model import MotionModel

LETTER_WIDTH_DEG = 0.22
LINE_HEIGHT_DEG = 0.6
PAGE_BOX = (0.25, 0.12, 0.75, 0.88)  # left, top, right and bottom, as fractions of the screen size
FIXATION_DURATION_S = 0.225  # the median of a log-normal distribution
FIXATION_DURATION_SIGMA = 0.35
SACCADE_MEAN_LETTERS = 8
SACCADE_STD_LETTERS = 2.5
REGRESSION_PROBABILITY = 0.12  # per saccade
REGRESSION_RANGE_LETTERS = (2, 10)
LINE_START_RANGE_LETTERS = (2, 8)  # where a return sweep lands
PAUSE_PROBABILITY = 0.02  # per fixation, for example at a difficult word
PAUSE_RANGE_S = (0.6, 2.0)
POSTURE_CHANGE_INTERVAL_S = 20  # on average
POSTURE_CHANGE_STD_DEG = 1.5


class SimulatedReader:
    """A model of eye movements in left-to-right reading. `fixation_durations_s` lists its fixations so far."""

    def __init__(self, motion_model: MotionModel) -> None:
        self.fixation_durations_s: list[float] = []
        self._motion_model = motion_model
        page_box_px = np.tile(motion_model.participant.screen.size_px, 2) * PAGE_BOX
        self._left_px, self._top_px, self._right_px, self._bottom_px = page_box_px.tolist()
        self._x_px = self._left_px
        self._y_px = self._top_px
        self._fixation_end_s = 0.0

    def compute_pose(self, time_s: float) -> ParticipantPose:
        """Advance the reader to `time_s`, and return the pose."""
        if time_s >= self._fixation_end_s:
            self._perform_saccade()
            self._start_fixation(time_s)
        return self._motion_model.compute_pose((self._x_px, self._y_px), time_s)

    def _perform_saccade(self) -> None:
        rng = self._motion_model.rng
        letter_width_px = LETTER_WIDTH_DEG * self._motion_model.px_per_deg
        if rng.random() < REGRESSION_PROBABILITY:
            letter_count = -rng.uniform(*REGRESSION_RANGE_LETTERS)
        else:
            letter_count = max(1, rng.normal(SACCADE_MEAN_LETTERS, SACCADE_STD_LETTERS))
        self._x_px = max(self._left_px, self._x_px + letter_count * letter_width_px)
        if self._x_px > self._right_px:
            self._x_px = self._left_px + rng.uniform(*LINE_START_RANGE_LETTERS) * letter_width_px
            self._y_px += LINE_HEIGHT_DEG * self._motion_model.px_per_deg
            if self._y_px > self._bottom_px:
                self._y_px = self._top_px

    def _start_fixation(self, time_s: float) -> None:
        rng = self._motion_model.rng
        if rng.random() < PAUSE_PROBABILITY:
            duration_s = rng.uniform(*PAUSE_RANGE_S)
        else:
            duration_s = FIXATION_DURATION_S * rng.lognormal(0, FIXATION_DURATION_SIGMA)
        self.fixation_durations_s.append(duration_s)
        self._fixation_end_s = time_s + duration_s
        if rng.random() < duration_s / POSTURE_CHANGE_INTERVAL_S:
            orientation_deg = rng.normal(0, POSTURE_CHANGE_STD_DEG, 2)
            self._motion_model.start_head_rotation(orientation_deg - self._motion_model.final_rotation_deg, time_s)

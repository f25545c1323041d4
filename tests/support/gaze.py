"""The screen, head poses and profile variants of the gaze tests."""

import dataclasses
import math

import numpy as np
from eyecontact.calibration import Screen
from eyecontact.realtime.simulation import SimulatedParticipant

SCREEN = Screen((1600, 900), (344, 194))
FRAME_SIZE_WH = (640, 480)
SCREEN_CENTER_PX = (800, 450)


def create_fixation_pose(target_px, **changes):
    """Return the default simulated participant's pose after one second of fixating `target_px`, with open eyes."""
    participant = SimulatedParticipant(SCREEN, size_wh=(64, 48))
    poses = [participant.compute_pose(target_px, index / 4) for index in range(5)]
    return dataclasses.replace(poses[-1], **changes)


def compute_relative_error(sample, target_px):
    """Return the distance from `sample` to `target_px`, as a fraction of the screen's diagonal."""
    return math.dist((sample.x, sample.y), target_px) / SCREEN.diagonal_px


def replace_screen(profile, screen):
    return dataclasses.replace(profile, gaze_model=dataclasses.replace(profile.gaze_model, screen=screen))


def add_drift(profile):
    """Return a copy of `profile` whose gaze has an offset of about five degrees."""
    shift = np.array([0.07, -0.05])
    regressors = tuple(
        dataclasses.replace(regressor, offset=regressor.offset + shift) for regressor in profile.gaze_model.regressors
    )
    return dataclasses.replace(profile, gaze_model=dataclasses.replace(profile.gaze_model, regressors=regressors))

"""A simulated user of the gaze window, and helpers that drive the window."""

import dataclasses
import math
import time

from eyecontact.realtime.gaze.procedure.stages import TargetStage
from eyecontact.realtime.simulation import SimulatedParticipant

from support.gaze import FRAME_SIZE_WH
from support.media import create_noise_image

LONG_TIMEOUT_MS = 60_000


class SimulatedUser:
    """A participant who looks at the calibration target while one is shown, and otherwise at `fixation_px`."""

    def __init__(self, screen):
        self.participant = SimulatedParticipant(screen, size_wh=FRAME_SIZE_WH)
        self.controller = None
        self.fixation_px = (0.35 * screen.size_px[0], 0.6 * screen.size_px[1])
        self.gaze_overrides_px = {}  # maps a target's position to where the user looks instead
        self.closes_eyes_at_px = None
        self.is_lens_covered = False

    def render_frame(self, frame_index):
        window = self.controller and self.controller.calibration_window
        stage = window and window.procedure.stage
        is_target_shown = isinstance(stage, TargetStage)
        gaze_px = stage.target.position_px if is_target_shown else self.fixation_px
        gaze_px = self.gaze_overrides_px.get(gaze_px, gaze_px)
        is_head_moving = is_target_shown and stage.target.moving
        pose = self.participant.compute_pose(gaze_px, time.perf_counter(), moving=is_head_moving)
        if gaze_px == self.closes_eyes_at_px:
            pose = dataclasses.replace(pose, eye_closure=1)
        if self.is_lens_covered:
            return create_noise_image(frame_index, FRAME_SIZE_WH) // 40
        return self.participant.render_frame(pose)


def wait_for_stage(qtbot, window, stage_type):
    """Return the calibration window of the gaze window `window`, once it displays a stage of `stage_type`."""

    def is_stage_displayed():
        calibration_window = window.controller.calibration_window
        return calibration_window is not None and isinstance(calibration_window.displayed_stage, stage_type)

    qtbot.waitUntil(is_stage_displayed, timeout=LONG_TIMEOUT_MS)
    return window.controller.calibration_window


def press_key(qtbot, window, key):
    """Activate `window` and press `key`. Qt's offscreen platform focuses any window shown, even the gaze overlay."""
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(window, key)


def is_overlay_near(window, point_px, screen):
    center = window.gaze_overlay.geometry().center()
    return window.gaze_overlay.isVisible() and math.dist(center.toTuple(), point_px) < 0.06 * screen.diagonal_px

"""The drawing of given procedure stages, without a running pipeline."""

import dataclasses
import math
import time

import numpy as np
import pytest
from eyecontact.calibration import Pursuit, Screen, assess_calibration
from eyecontact.calibration.capture_conditions import CaptureConditions
from eyecontact.calibration.pursuit.path import PursuitPath
from eyecontact.calibration.target_patterns import build_target_sequence, get_screen_center
from eyecontact.realtime.gaze.procedure.config import ProcedurePlan
from eyecontact.realtime.gaze.procedure.stages import ReviewStage, TargetStage
from eyecontact.realtime.gaze.procedure.state_machine import CalibrationProcedure
from eyecontact.realtime.gaze.tracker import GazeTracker
from eyecontact.realtime.gui import theme
from eyecontact.realtime.gui.application import start_application
from eyecontact.realtime.gui.gaze.calibration_window import CalibrationWindow
from PySide6.QtGui import QColor


def open_calibration_window(qtbot, screen, targets, *, is_full_screen=True):
    procedure = CalibrationProcedure(GazeTracker(), ProcedurePlan.create_calibration("lab", screen, targets))
    window = CalibrationWindow(procedure, start_application().primaryScreen(), "#808080")
    qtbot.addWidget(window)
    with qtbot.waitExposed(window):
        if is_full_screen:
            window.showFullScreen()
        else:
            window.resize(*screen.size_px)
            window.show()
    return window


def show_review(window, profile, targets, rejected_indices):
    window.procedure.stage = ReviewStage(profile, None, targets, np.full((len(targets), 2), np.nan), rejected_indices)
    window.refresh_stage()
    assert window.dialog.repeat_button.isVisible()


def test_review_dialog_covers_no_target(qtbot, screen, profile):
    targets = build_target_sequence(9, screen)
    window = open_calibration_window(qtbot, screen, targets)
    x, y = get_screen_center(screen)
    center_index = [target.position_px for target in targets].index((x, y))
    show_review(window, profile, targets, [center_index])
    assert window.grab().toImage().pixelColor(x + 6, y) == QColor(theme.ALERT)
    dialog_rect = window.dialog.geometry()
    assert window.rect().contains(dialog_rect)
    assert not [target for target in targets if dialog_rect.adjusted(-12, -12, 12, 12).contains(*target.position_px)]


def test_review_shows_assessment_of_missed_pursuit(qtbot, screen, profile):
    window = open_calibration_window(qtbot, screen, build_target_sequence(4, screen, pursuit=True))
    profile = dataclasses.replace(profile, pursuit=Pursuit("not_followed"))
    show_review(window, profile, [], [])
    assessment = assess_calibration(profile)
    assert window.dialog.title_label.text() == assessment.headline
    assert "\n".join(assessment.details) in window.dialog.text_label.text()
    assert window.dialog.repeat_button.text() == "Redo the moving dot (R)"


@pytest.mark.parametrize("size_px", [(1024, 600), (1366, 768)])
def test_long_review_does_not_cover_rejected_center_target(qtbot, profile, size_px):
    screen = Screen(size_px)
    targets = build_target_sequence(9, screen)
    window = open_calibration_window(qtbot, screen, targets, is_full_screen=False)
    profile = dataclasses.replace(profile, pursuit=Pursuit("inconsistent", 0.1), conditions=CaptureConditions(0.5, 20))
    show_review(window, profile, targets, [0])
    image = window.grab().toImage()
    x, y = get_screen_center(screen)
    assert window.size().toTuple() == size_px
    assert window.rect().contains(window.dialog.geometry())
    assert [image.pixelColor(x, y + offset) for offset in (-7, 7)] == [QColor(theme.ALERT)] * 2


def test_pursuit_target_is_drawn_on_its_path_after_instruction(qtbot, screen):
    targets = build_target_sequence(4, screen, pursuit=True)
    window = open_calibration_window(qtbot, screen, targets)
    center_px = get_screen_center(screen)
    stage = TargetStage(targets[4], center_px, time.perf_counter() - 1, math.inf, 20, PursuitPath(screen))
    window.procedure.stage = stage
    qtbot.waitUntil(window.prompt_label.isVisible)
    assert "Follow it" in window.prompt_label.text()

    stage = dataclasses.replace(stage, sampling_starts_at=time.perf_counter() - 3)
    window.procedure.stage = stage
    qtbot.waitUntil(window.prompt_label.isHidden)
    earliest_x, y = stage.locate_target(time.perf_counter()).position_px
    window.refresh_stage()
    latest_x, _ = stage.locate_target(time.perf_counter()).position_px
    image = window.grab().toImage()
    white_columns = [x for x in range(image.width()) if image.pixelColor(x, round(y)) == QColor("white")]
    assert latest_x - 2 < np.mean(white_columns) < earliest_x + 2 < center_px[0]

"""Complete calibrations in the gaze window, in real time."""

import shlex

import numpy as np
from eyecontact.calibration import ProfileStore, calibration_targets, load_profile
from eyecontact.realtime.gaze.procedure import state_machine
from eyecontact.realtime.gaze.procedure.config import ProcedureKind
from eyecontact.realtime.gaze.procedure.stages import PositioningStage, ReviewStage, TargetStage
from eyecontact.realtime.gaze.procedure.video_recorder import CalibrationVideoRecorder
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from support.cli import run_cli
from support.gaze_window import LONG_TIMEOUT_MS, is_overlay_near, wait_for_stage


def test_first_calibration_end_to_end(qtbot, open_window, user, screen, tmp_path, monkeypatch):
    """Position, fail one target, repeat it, accept, track, replay the video, and open a second window."""
    width, height = screen.size_px
    user.closes_eyes_at_px = (round(0.93 * width), round(0.07 * height))
    window = open_window(video_recorder=CalibrationVideoRecorder(tmp_path / "video"))
    calibration_window = wait_for_stage(qtbot, window, PositioningStage)
    preview = calibration_window.dialog.preview
    qtbot.waitUntil(preview.view_box.xInverted)
    assert preview.isVisible()
    assert calibration_window.isFullScreen()

    wait_for_stage(qtbot, window, TargetStage)
    qtbot.wait(600)
    image = calibration_window.grab().toImage()
    x, y = calibration_window.displayed_stage.target.position_px
    assert not preview.isVisible()
    assert image.pixelColor(width // 2, height // 2) == QColor("#808080")
    assert image.pixelColor(x, y) == QColor("black")
    assert image.pixelColor(x + 5, y) == QColor("white")

    review = wait_for_stage(qtbot, window, ReviewStage).displayed_stage
    assert user.closes_eyes_at_px in [review.targets[index].position_px for index in review.rejected_indices]
    user.closes_eyes_at_px = None
    qtbot.keyClick(calibration_window, Qt.Key.Key_R)
    wait_for_stage(qtbot, window, TargetStage)
    assert wait_for_stage(qtbot, window, ReviewStage).displayed_stage.rejected_indices == []
    assert "validation dots" in calibration_window.dialog.text_label.text()
    qtbot.keyClick(calibration_window, Qt.Key.Key_Return)
    for fixation_px in ((0.2 * width, 0.25 * height), (0.8 * width, 0.75 * height)):
        user.fixation_px = fixation_px
        qtbot.waitUntil(lambda: is_overlay_near(window, user.fixation_px, screen))
    window.close()

    live_profile = ProfileStore().load()
    monkeypatch.chdir(tmp_path / "video")
    assert run_cli(*shlex.split((tmp_path / "video/replay.txt").read_text())[1:]).exit_code == 0
    replayed_profile = load_profile("replayed.json")
    rows = live_profile.dots[0].rows
    np.testing.assert_array_equal(replayed_profile.gaze_model(rows), live_profile.gaze_model(rows))
    assert replayed_profile.quality == live_profile.quality

    second_window = open_window()
    qtbot.waitUntil(lambda: is_overlay_near(second_window, user.fixation_px, screen))
    assert second_window.controller.calibration_window is None
    assert second_window.page.profile_menu.currentText() == live_profile.name


def test_calibration_with_covered_lens_reports_cause_and_keeps_profile(qtbot, open_window, user, saved_profile_path):
    original_content = saved_profile_path.read_bytes()
    user.is_lens_covered = True
    window = open_window(initial_procedure=ProcedureKind.CALIBRATION, target_duration_s=0.1)
    calibration_window = wait_for_stage(qtbot, window, PositioningStage)
    qtbot.waitUntil(lambda: "too dark" in calibration_window.dialog.title_label.text())
    qtbot.keyClick(calibration_window, Qt.Key.Key_Space)
    assert "Uncover the lens" in wait_for_stage(qtbot, window, ReviewStage).dialog.text_label.text()
    qtbot.keyClick(calibration_window, Qt.Key.Key_Return)
    qtbot.keyClick(calibration_window, Qt.Key.Key_Escape)
    assert "Uncover the lens" in window.page.notice_label.text()
    assert saved_profile_path.read_bytes() == original_content
    assert window.controller.profile.name == "lab"


def test_calibration_repeats_outlier_target(qtbot, open_window, user, screen):
    corner_px = calibration_targets(4, screen)[2]
    user.gaze_overrides_px = {corner_px: (0.4 * screen.size_px[0], 0.4 * screen.size_px[1])}
    window = open_window()
    calibration_window = wait_for_stage(qtbot, window, ReviewStage)
    assert "looked away during the dot" in calibration_window.dialog.text_label.text()
    assert not calibration_window.dialog.continue_button.isVisible()
    outliers_px = [target.position_px for target in calibration_window.displayed_stage.targets]
    assert corner_px in outliers_px
    assert len(outliers_px) <= 2  # with four targets, a neighbor can be an equally likely outlier

    user.gaze_overrides_px = {}
    qtbot.keyClick(calibration_window, Qt.Key.Key_R)
    assert wait_for_stage(qtbot, window, TargetStage).displayed_stage.target.position_px in outliers_px
    assert len(wait_for_stage(qtbot, window, ReviewStage).displayed_stage.profile.dots) == 8


def test_self_paced_calibration_with_custom_targets_and_head_step(qtbot, open_window, user, tmp_path, monkeypatch):
    monkeypatch.setattr(state_machine, "HEAD_STEP_DURATION_S", 3)
    targets_path = tmp_path / "dots.csv"
    targets_path.write_text("x,y,role\n10%,10%\n90%,20%\n80%,90%\n20%,80%\n40%,40%,validation\n")
    window = open_window(targets_path=targets_path, self_paced=True, head_step=True, target_duration_s=0.8)
    calibration_window = wait_for_stage(qtbot, window, TargetStage)
    prompt_label = calibration_window.prompt_label
    first_stage = calibration_window.displayed_stage
    qtbot.wait(3000)
    assert calibration_window.displayed_stage is first_stage
    assert "press Space" in prompt_label.text()

    for index, target in enumerate(calibration_window.procedure.plan.targets):
        qtbot.waitUntil(
            lambda target=target: calibration_window.displayed_stage.target == target, timeout=LONG_TIMEOUT_MS
        )
        qtbot.wait(400)
        assert prompt_label.isVisible() == (index in (0, 5))
        if index % 2:
            qtbot.keyClick(calibration_window, Qt.Key.Key_Space)
        else:
            qtbot.mouseClick(calibration_window, Qt.MouseButton.LeftButton)
        qtbot.waitUntil(lambda: not prompt_label.isVisible())
    profile = wait_for_stage(qtbot, window, ReviewStage).displayed_stage.profile
    assert [(dot.validation, dot.moving) for dot in profile.dots[3:]] == [(False, False), (True, False), (False, True)]
    assert not profile.quality.is_poor


def test_target_waits_for_unplugged_camera(qtbot, open_window, user, fake_cameras):
    calibration_window = wait_for_stage(qtbot, open_window(method="hough", target_duration_s=30), TargetStage)
    prompt_label = calibration_window.prompt_label
    first_target = calibration_window.displayed_stage.target
    device = fake_cameras.devices.pop(0)
    qtbot.waitUntil(lambda: prompt_label.isVisible() and "Waiting for the camera" in prompt_label.text())
    fake_cameras.devices[0] = device
    qtbot.waitUntil(prompt_label.isHidden)
    assert calibration_window.displayed_stage.target == first_target

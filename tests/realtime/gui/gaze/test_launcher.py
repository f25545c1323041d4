"""The commands that open the gaze window, and the demo."""

from eyecontact.realtime.gui.gaze import calibration_window, launcher
from PySide6.QtCore import Qt
from support.cli import run_cli
from support.gaze_window import LONG_TIMEOUT_MS, press_key, wait_for_stage


def test_calibrate_command_fails_if_no_profile_was_saved(qtbot, user, monkeypatch):
    monkeypatch.setattr(launcher, "run_until_closed", lambda window: window.close())
    result = run_cli("calibrate")
    assert result.exit_code == 1
    assert "No profile was saved" in result.stderr


def test_demo_command_tracks_requested_simulated_camera(qtbot, monkeypatch):
    frame_sizes_wh = []

    def run_until_calibration(window):
        wait_for_stage(qtbot, window, object)
        frame_sizes_wh.append(window.session.latest_result.frame.size_wh)
        window.close()

    monkeypatch.setattr(launcher, "run_until_closed", run_until_calibration)
    assert run_cli("demo", "--camera-size", "640x480").exit_code == 0
    assert frame_sizes_wh == [(640, 480)]


def test_demo_without_camera_calibrates_and_moves_overlay(qtbot, open_window, home_directory, monkeypatch):
    monkeypatch.setattr(calibration_window, "REVIEW_TIMEOUT_S", 0.2)
    window = open_window()
    assert "No camera" in window.page.idle_label.text()
    press_key(qtbot, window, Qt.Key.Key_Return)
    qtbot.waitUntil(window.gaze_overlay.isVisible, timeout=LONG_TIMEOUT_MS)
    start = window.gaze_overlay.pos()
    qtbot.waitUntil(lambda: (window.gaze_overlay.pos() - start).manhattanLength() > 150, timeout=LONG_TIMEOUT_MS)
    assert window.controller.profile.quality.error_percent < 5
    assert not home_directory.exists()

"""The gaze window's controls, status texts and overlay."""

import numpy as np
from eyecontact.realtime.gaze.procedure.stages import PositioningStage
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from support.gaze_window import LONG_TIMEOUT_MS, press_key, wait_for_stage


def test_window_shows_frame_rate_and_gaze_plot(qtbot, open_window, user, saved_profile_path):
    window = open_window()
    qtbot.waitUntil(window.gaze_overlay.isVisible)
    qtbot.waitUntil(lambda: window.page.side_panel.frame_rate_label.text().isdigit())
    assert all(np.isfinite(curve.getData()[1]).any() for curve in window.page.gaze_plot.curves)


def test_space_key_stops_and_restarts_tracking(qtbot, open_window, user, saved_profile_path, fake_cameras):
    window = open_window()
    qtbot.waitUntil(window.gaze_overlay.isVisible)
    press_key(qtbot, window, Qt.Key.Key_Space)
    assert fake_cameras.devices[0].open_handle_count == 0
    assert not window.gaze_overlay.isVisible()
    press_key(qtbot, window, Qt.Key.Key_Space)
    qtbot.waitUntil(window.gaze_overlay.isVisible)


def test_c_key_opens_calibration_with_configured_background(qtbot, open_window, user, saved_profile_path):
    window = open_window(background_color="#202020")
    qtbot.waitUntil(window.gaze_overlay.isVisible)
    press_key(qtbot, window, Qt.Key.Key_C)
    calibration_window = wait_for_stage(qtbot, window, PositioningStage)
    assert calibration_window.grab().toImage().pixelColor(2, 2) == QColor("#202020")


def test_window_responds_while_camera_opens(qtbot, open_window, user, saved_profile_path, fake_cameras):
    fake_cameras.devices[0].open_delay_s = 2
    window = open_window()
    press_key(qtbot, window, Qt.Key.Key_G)
    assert fake_cameras.devices[0].open_handle_count == 0
    assert "Opening" in window.page.idle_label.text()
    assert window.overlay_button.text().startswith("Show")
    qtbot.waitUntil(window.page.video_view.isVisible, timeout=LONG_TIMEOUT_MS)


def test_window_explains_busy_camera(qtbot, open_window, fake_cameras):
    fake_cameras.add_device(is_busy=True)
    window = open_window()
    qtbot.waitUntil(lambda: "Close other programs" in window.page.idle_label.text())
    assert window.controller.calibration_window is None


def test_target_menu_selects_pursuit(open_window, screen):
    window = open_window()
    menu = window.page.target_menu
    index = menu.findText("4 dots + pursuit")
    menu.setCurrentIndex(index)
    menu.activated.emit(index)
    roles = [target.role for target in window.controller.calibration_config.create_targets(screen)]
    assert roles == ["calibration"] * 4 + ["pursuit"] + ["validation"] * 4


def test_window_warns_while_head_is_out_of_range(qtbot, open_window, user, saved_profile_path):
    warning_label = open_window().page.side_panel.range_warning_label
    original_position_mm = user.participant.head_position_mm
    user.participant.head_position_mm = (10, 25, 760)
    qtbot.waitUntil(lambda: warning_label.isVisible() and "Lean closer" in warning_label.text())
    user.participant.head_position_mm = original_position_mm
    qtbot.waitUntil(warning_label.isHidden)

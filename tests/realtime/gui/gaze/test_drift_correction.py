"""Drift correction from the gaze window."""

import pytest
from eyecontact.calibration import load_profile, save_profile
from eyecontact.realtime import Recording
from eyecontact.realtime.gaze.procedure.stages import TargetStage
from PySide6.QtCore import Qt
from support.gaze import add_drift
from support.gaze_window import LONG_TIMEOUT_MS, is_overlay_near, press_key, wait_for_stage


def test_d_key_corrects_drift_without_ending_recording(qtbot, open_window, user, saved_profile_path, screen, tmp_path):
    save_profile(add_drift(load_profile(saved_profile_path)), saved_profile_path)
    recording = Recording(tmp_path / "gaze.csv")
    window = open_window(recording=recording)
    qtbot.waitUntil(lambda: recording.row_count > 10)
    assert not is_overlay_near(window, user.fixation_px, screen)

    press_key(qtbot, window, Qt.Key.Key_D)
    stage = wait_for_stage(qtbot, window, TargetStage).displayed_stage
    assert stage.sampling_starts_at + stage.duration_s - stage.shown_at == pytest.approx(2)
    qtbot.waitUntil(lambda: "Corrected a drift" in window.page.notice_label.text(), timeout=LONG_TIMEOUT_MS)
    row_count = recording.row_count
    qtbot.waitUntil(lambda: is_overlay_near(window, user.fixation_px, screen) and recording.row_count > row_count + 3)
    assert load_profile(saved_profile_path).drift


def test_failed_drift_correction_keeps_profile_file(qtbot, open_window, user, saved_profile_path):
    original_content = saved_profile_path.read_bytes()
    user.is_lens_covered = True
    window = open_window()
    qtbot.waitUntil(window.page.video_view.isVisible)
    press_key(qtbot, window, Qt.Key.Key_D)
    qtbot.waitUntil(lambda: "correction failed" in window.page.notice_label.text(), timeout=LONG_TIMEOUT_MS)
    assert saved_profile_path.read_bytes() == original_content

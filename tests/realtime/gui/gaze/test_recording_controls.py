"""Recording from the gaze window."""

import csv

from eyecontact.realtime import Recording
from eyecontact.realtime.gaze.procedure.stages import PositioningStage
from PySide6.QtCore import Qt
from support.gaze_window import press_key, wait_for_stage


def test_r_key_writes_one_file_per_recording(qtbot, open_window, user, saved_profile_path, tmp_path):
    window = open_window()
    qtbot.waitUntil(window.gaze_overlay.isVisible)
    for _ in range(2):
        press_key(qtbot, window, Qt.Key.Key_R)
        qtbot.waitUntil(lambda: window.session.recording.row_count >= 5)
        press_key(qtbot, window, Qt.Key.Key_R)
    assert len(list(tmp_path.glob("documents/eyecontact/lab-*.csv"))) == 2


def test_recording_marks_gap_of_unplugged_camera(qtbot, open_window, user, saved_profile_path, fake_cameras, tmp_path):
    window = open_window()
    qtbot.waitUntil(window.gaze_overlay.isVisible)
    window.record_button.click()
    qtbot.waitUntil(lambda: window.session.recording.row_count >= 3)
    device = fake_cameras.devices.pop(0)
    status_label = window.page.side_panel.status_label
    qtbot.waitUntil(lambda: "stopped sending" in status_label.text() and not window.gaze_overlay.isVisible())
    fake_cameras.devices[0] = device
    qtbot.waitUntil(window.gaze_overlay.isVisible)
    window.close()

    (path,) = tmp_path.glob("documents/eyecontact/*.csv")
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert {(row["valid"], row["x"]) for row in rows if row["status"] == "no_signal"} == {("0", "")}
    assert rows[-1]["status"] != "no_signal"


def test_recording_continues_after_canceled_calibration(qtbot, open_window, user, saved_profile_path, tmp_path):
    recording = Recording(tmp_path / "gaze.csv")
    window = open_window(recording=recording)
    qtbot.waitUntil(lambda: recording.row_count > 3)
    window.calibrate_button.click()
    qtbot.keyClick(wait_for_stage(qtbot, window, PositioningStage), Qt.Key.Key_Escape)
    row_count = recording.row_count
    qtbot.waitUntil(lambda: recording.row_count > row_count + 3)

"""The reactions of `GazeController` to monitor changes, and to interruptions of a recording or a calibration."""

import pytest
from eyecontact.calibration import ProfileStore, Screen
from eyecontact.realtime import Recording
from eyecontact.realtime.gaze.procedure.config import ProcedureKind
from eyecontact.realtime.gaze.procedure.stages import PositioningStage
from support.gaze_window import wait_for_stage


@pytest.fixture
def recording(tmp_path):
    return Recording(tmp_path / "gaze.csv")


@pytest.fixture
def recording_window(qtbot, open_window, user, saved_profile_path, recording):
    window = open_window(recording=recording)
    qtbot.waitUntil(lambda: recording.row_count > 0)
    return window


@pytest.fixture
def calibrating_window(qtbot, open_window, user, saved_profile_path):
    window = open_window(initial_procedure=ProcedureKind.CALIBRATION)
    wait_for_stage(qtbot, window, PositioningStage)
    return window


def test_closing_window_completes_recording(recording_window, recording):
    recording_window.close()
    assert recording_window.controller.notice == f"Saved {recording.row_count} samples in {recording.path}"
    assert len(recording.path.read_text().splitlines()) == 1 + recording.row_count


def test_switching_to_new_profile_ends_recording_and_calibrates(qtbot, recording_window):
    recording_window.controller.switch_profile(ProfileStore().resolve_path("new"))
    assert recording_window.session.recording is None
    wait_for_stage(qtbot, recording_window, PositioningStage)
    assert recording_window.controller.profile is None


def test_resized_monitor_ends_recording_and_rejects_profile(recording_window, monkeypatch):
    controller = recording_window.controller
    monkeypatch.setattr(Screen, "has_same_size", lambda *_: False)
    controller.check_monitors()
    assert controller.session.recording is None
    assert controller.profile is None
    assert "no longer fits" in controller.notice


def test_removed_monitor_cancels_calibration(qapp, calibrating_window):
    controller = calibrating_window.controller
    controller._handle_monitor_removed(qapp.primaryScreen())  # the test display cannot remove its only monitor
    assert controller.calibration_window is None
    assert controller.session.procedure is None
    assert "monitor was unplugged" in controller.notice


def test_closing_window_cancels_calibration_and_releases_camera(calibrating_window, fake_cameras):
    calibrating_window.close()
    assert calibrating_window.controller.calibration_window is None
    assert fake_cameras.devices[0].open_handle_count == 0

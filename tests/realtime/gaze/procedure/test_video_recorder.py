"""The files of `CalibrationVideoRecorder` while it is open, which are those that a killed process leaves."""

import dataclasses
import shutil
from contextlib import closing

import numpy as np
import pytest
from eyecontact.calibration import Target, calibration_targets
from eyecontact.calibration.storage.target_files import read_targets
from eyecontact.realtime import Frame, OutputError
from eyecontact.realtime.gaze.procedure.config import ProcedurePlan
from eyecontact.realtime.gaze.procedure.state_machine import CalibrationProcedure
from eyecontact.realtime.gaze.procedure.video_recorder import CalibrationVideoRecorder
from eyecontact.realtime.gaze.tracker import GazeTracker
from support.commands import count_video_frames
from support.gaze import SCREEN
from support.gaze_frames import render_fixation

TARGETS = dict(enumerate(map(Target, calibration_targets(4, SCREEN))))


def create_frame(index):
    return Frame.from_bgr("camera", index, index / 30, np.full((48, 64, 3), index, np.uint8))


@pytest.fixture
def killed_directory(tmp_path):
    """Return a copy of the directory of a recorder that has not been closed."""
    recorder = CalibrationVideoRecorder(tmp_path / "video")
    for index in range(len(TARGETS) + 1):
        recorder.write(create_frame(index))
    recorder.save_targets(TARGETS, SCREEN)
    directory = shutil.copytree(recorder.directory, tmp_path / "killed")
    recorder.close(TARGETS, SCREEN)
    return directory


def test_killed_recorder_leaves_frame_of_every_saved_target(killed_directory):
    assert count_video_frames(killed_directory / "video.mkv") == len(TARGETS)
    assert read_targets(killed_directory / "targets.csv", SCREEN) == TARGETS
    assert (killed_directory / "replay.txt").exists()


def test_retry_after_kill_uses_numbered_directory(killed_directory):
    assert CalibrationVideoRecorder(killed_directory).directory.name == "killed-2"


def test_concurrent_recorder_is_refused(tmp_path):
    directory = tmp_path / "video"
    first_recorder = CalibrationVideoRecorder(directory)
    second_recorder = CalibrationVideoRecorder(directory)
    first_recorder.write(create_frame(0))
    with pytest.raises(OutputError, match="another run"):
        second_recorder.write(create_frame(0))
    first_recorder.close({}, SCREEN)
    with pytest.raises(OutputError, match="another run"):
        second_recorder.write(create_frame(0))
    assert sorted(path.name for path in directory.iterdir()) == ["replay.txt", "targets.csv", "video.mkv"]


def test_procedure_saves_each_completed_target_before_close(simulated_participant, tmp_path):
    tracker = GazeTracker()
    plan = ProcedurePlan.create_calibration("lab", SCREEN, list(TARGETS.values()), target_duration_s=1)
    procedure = CalibrationProcedure(tracker, plan, CalibrationVideoRecorder(tmp_path))
    procedure.advance_stage()
    image = render_fixation(simulated_participant)
    with closing(procedure), tracker.open() as process_frame:
        for index in range(50):
            frame = dataclasses.replace(Frame.from_bgr("camera", index, index / 2, image), captured_at=index / 2)
            procedure.process_result(process_frame(frame))
        saved_targets = read_targets(tmp_path / "targets.csv", SCREEN)
        assert set(saved_targets.values()) == set(TARGETS.values())
        assert max(saved_targets) < count_video_frames(tmp_path / "video.mkv")

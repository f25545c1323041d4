"""The calibration procedure on a simulated clock, with the real models."""

import dataclasses
import shlex

import numpy as np
import pytest
from eyecontact.calibration import Target, load_profile
from eyecontact.calibration.target_patterns import build_target_sequence
from eyecontact.realtime import Frame
from eyecontact.realtime.gaze.procedure.config import ProcedurePlan
from eyecontact.realtime.gaze.procedure.stages import ReviewStage, TargetStage
from eyecontact.realtime.gaze.procedure.state_machine import CalibrationProcedure, ProcedureState
from eyecontact.realtime.gaze.procedure.video_recorder import CalibrationVideoRecorder
from eyecontact.realtime.gaze.tracker import GazeTracker
from support.cli import run_cli
from support.gaze import SCREEN, SCREEN_CENTER_PX
from support.gaze_frames import render_fixation

FRAME_INTERVAL_MS = 80


@pytest.fixture
def tracker():
    return GazeTracker()


@pytest.fixture
def process_frame(tracker):
    with tracker.open() as processor:
        yield processor


def create_frame(index, time_s, image):
    return dataclasses.replace(Frame.from_bgr("camera", index, time_s, image), captured_at=time_s)


def test_positioning_ends_after_hold_time_and_tracker_restart(simulated_participant, tracker, process_frame):
    plan = ProcedurePlan.create_calibration("lab", SCREEN, build_target_sequence(4, SCREEN))
    procedure = CalibrationProcedure(tracker, plan)
    image = render_fixation(simulated_participant)
    results = [process_frame(create_frame(index, time_s, image)) for index, time_s in enumerate((1, 2, 3, 3.1))]
    states = []
    for result in results:
        procedure.process_result(result)
        states.append(procedure.state)
    assert states == [ProcedureState.POSITIONING] * 2 + [ProcedureState.AWAITING_RESTART] * 2

    procedure.process_result(process_frame(create_frame(4, 3.2, image)))
    assert procedure.state is ProcedureState.COLLECTING
    assert procedure.stage.target == plan.targets[0]


def test_repeated_pursuit_replays_identically(simulated_participant, tracker, process_frame, tmp_path, monkeypatch):
    targets = build_target_sequence(4, SCREEN, pursuit=True)
    plan = ProcedurePlan.create_calibration("lab", SCREEN, targets, target_duration_s=1.4)
    procedure = CalibrationProcedure(tracker, plan, CalibrationVideoRecorder(tmp_path / "video"))
    frame_indices = iter(range(10_000))

    def run_until_review(*, follows_pursuit):
        """Process frames until the next review, and return the role of each target shown."""
        initial_stage = procedure.stage
        shown_targets = []
        while procedure.stage is initial_stage or not isinstance(procedure.stage, ReviewStage):
            index = next(frame_indices)
            time_s = index * FRAME_INTERVAL_MS / 1000
            target = Target(SCREEN_CENTER_PX)
            if isinstance(procedure.stage, TargetStage):
                shown_targets.append(procedure.stage.target)
                if follows_pursuit or not procedure.stage.target.pursuit:
                    target = procedure.stage.locate_target(time_s)
            pose = simulated_participant.compute_pose(target.position_px, time_s, pursuit=target.pursuit)
            frame = create_frame(index, time_s, simulated_participant.render_frame(pose))
            procedure.process_result(process_frame(frame))
        return [target.role for target in dict.fromkeys(shown_targets)]

    procedure.advance_stage()
    assert run_until_review(follows_pursuit=False) == ["calibration"] * 4 + ["pursuit"] + ["validation"] * 4
    assert procedure.stage.profile.pursuit.status == "not_followed"
    assert procedure.stage.rejected_indices == []
    procedure.repeat_targets()
    assert run_until_review(follows_pursuit=True) == ["pursuit"]
    procedure.close()
    live_profile = procedure.stage.profile
    assert live_profile.pursuit.status == "used"

    monkeypatch.chdir(tmp_path / "video")
    output = run_cli(*shlex.split((tmp_path / "video/replay.txt").read_text())[1:]).stdout
    replayed_profile = load_profile("replayed.json")
    rows = np.vstack([dot.rows for dot in live_profile.dots])
    np.testing.assert_array_equal(replayed_profile.gaze_model(rows), live_profile.gaze_model(rows))
    assert replayed_profile.quality == live_profile.quality
    assert replayed_profile.conditions == live_profile.conditions
    assert "The calibration is good." in output
    assert str(live_profile.pursuit) in output

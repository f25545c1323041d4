"""Drift correction from a recorded source, with the real models."""

import json
import math

import numpy as np
import pytest
from eyecontact.calibration import CalibrationError, Target, load_profile, save_profile
from eyecontact.calibration.evaluation.cross_validation import compute_error_px
from eyecontact.calibration.profile_fitting import refit_profile
from eyecontact.realtime import Recording, correct_drift, track, track_frames
from eyecontact.realtime.simulation import SimulatedRecording
from support.gaze import SCREEN_CENTER_PX, add_drift, compute_relative_error, create_fixation_pose
from support.gaze_frames import TEST_POINTS_PX, render_fixation
from support.media import InMemoryVideo

CENTER_POSE = create_fixation_pose(SCREEN_CENTER_PX)
CLOSED_EYES_POSE = create_fixation_pose(SCREEN_CENTER_PX, eye_closure=1)


@pytest.fixture
def drifted_profile(profile):
    return add_drift(profile)


@pytest.fixture
def corrected_profile(simulated_participant, drifted_profile, tmp_path):
    """The reloaded correction from a source that shows the target only in its first two seconds."""
    source = SimulatedRecording(simulated_participant, [Target(SCREEN_CENTER_PX)] * 60 + [Target((0, 0))] * 60)
    save_profile(correct_drift(source, drifted_profile, SCREEN_CENTER_PX), tmp_path / "p.json")
    return load_profile(tmp_path / "p.json")


@pytest.fixture
def video(simulated_participant):
    return InMemoryVideo([render_fixation(simulated_participant, point_px) for point_px in TEST_POINTS_PX])


def test_correct_drift_reduces_error(video, drifted_profile, corrected_profile):
    def compute_mean_error(profile):
        return np.mean(list(map(compute_relative_error, track(video, profile), TEST_POINTS_PX, strict=True)))

    assert compute_mean_error(drifted_profile) > 0.09
    assert compute_mean_error(corrected_profile) < 0.045


def test_corrected_profile_can_be_refitted(profile, corrected_profile):
    assert len(corrected_profile.dots) == len(profile.dots)
    assert compute_error_px(corrected_profile.drift, refit_profile(corrected_profile, "scg").gaze_model) < 3


def test_recording_metadata_lists_drift_correction(video, drifted_profile, corrected_profile, tmp_path):
    result_pairs = zip(track_frames(video, drifted_profile), track_frames(video, corrected_profile), strict=True)
    with Recording(tmp_path / "gaze.csv") as recording:
        for drifted_result, corrected_result in result_pairs:
            recording.write(drifted_result if drifted_result.frame.index < 2 else corrected_result)
    metadata = json.loads((tmp_path / "gaze.csv.json").read_text())
    assert metadata["drift_corrections"] == [{"frame": 2, "target_px": list(SCREEN_CENTER_PX)}]


@pytest.mark.parametrize(
    ("poses", "target_px", "expected_message"),
    [
        ([create_fixation_pose((1500, 850))], (100, 100), "too far for drift"),
        ([create_fixation_pose((200, 450)), create_fixation_pose((1400, 450))], SCREEN_CENTER_PX, "did not rest"),
        ([CLOSED_EYES_POSE], SCREEN_CENTER_PX, "eyes are shut"),
        ([CLOSED_EYES_POSE] * 8, SCREEN_CENTER_PX, "seen in 0 frames, and a correction needs 5"),
        ([CENTER_POSE], (5000, 5), "off the 1600x900 screen"),
        ([CENTER_POSE], (math.nan, 5), "off the"),
    ],
)
def test_correct_drift_rejects_unreliable_samples(simulated_participant, profile, poses, target_px, expected_message):
    source = InMemoryVideo([simulated_participant.render_frame(pose) for pose in poses] * 9)
    with pytest.raises(CalibrationError, match=expected_message):
        correct_drift(source, profile, target_px)

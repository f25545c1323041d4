"""Blink detection with the shipped models, on rendered faces."""

import dataclasses

import pytest
from eyecontact.realtime import track
from support.gaze import SCREEN_CENTER_PX, compute_relative_error, create_fixation_pose
from support.media import InMemoryVideo


def track_pose(participant, profile, pose):
    (sample,) = track(InMemoryVideo([participant.render_frame(pose)]), profile)
    return sample


def test_closed_eyes_have_no_gaze(simulated_participant, profile):
    sample = track_pose(simulated_participant, profile, create_fixation_pose(SCREEN_CENTER_PX, eye_closure=1))
    assert (sample.status, sample.x, sample.smooth_x) == ("eyes_shut", None, None)


def test_half_closed_lids_are_blink(simulated_participant, profile):
    sample = track_pose(simulated_participant, profile, create_fixation_pose((800, 200), eye_closure=0.5))
    assert sample.status == "eyes_shut"


@pytest.mark.parametrize("target_px", [(20, 890), (800, 890), (1580, 890)], ids=str)
def test_gaze_at_bottom_edge_is_not_blink(simulated_participant, profile, target_px):
    sample = track_pose(simulated_participant, profile, create_fixation_pose(target_px))
    assert sample.valid
    assert compute_relative_error(sample, target_px) < 0.08


def test_blink_detection_resumes_after_absence(simulated_participant, profile):
    initial_pose = create_fixation_pose(SCREEN_CENTER_PX)
    moved_pose = create_fixation_pose(SCREEN_CENTER_PX, head_mm=(-60, 25, 540))
    blink_pose = dataclasses.replace(moved_pose, eye_closure=1)
    scenes = [[initial_pose]] * 3 + [[]] * 60 + [[moved_pose], [moved_pose], [blink_pose], [moved_pose]]
    samples = track(InMemoryVideo(simulated_participant.render_frame(*scene) for scene in scenes), profile)
    assert [sample.status for sample in samples] == ["ok"] * 3 + ["no_face"] * 60 + ["ok", "ok", "eyes_shut", "ok"]

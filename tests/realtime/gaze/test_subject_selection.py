"""The choice of the tracked face among several, with the shipped models on rendered faces."""

import pytest
from eyecontact.realtime import track_frames
from eyecontact.realtime.simulation import FaceModel, ParticipantPose
from support.gaze import SCREEN_CENTER_PX, compute_relative_error, create_fixation_pose
from support.media import InMemoryVideo


def make_bystander(head_mm):
    return FaceModel.from_seed(7), ParticipantPose(head_mm)


@pytest.fixture
def track_scenes(simulated_participant, profile):
    """A function from the poses in each frame to the `Gaze` of each frame."""

    def run_tracker(scenes):
        images = (simulated_participant.render_frame(*scene) for scene in scenes)
        return list(track_frames(InMemoryVideo(images), profile))

    return run_tracker


def test_subject_is_kept_while_larger_face_crosses_behind(track_scenes):
    subject = create_fixation_pose(SCREEN_CENTER_PX)
    results = track_scenes([[make_bystander((x_mm, -60, 380)), subject] for x_mm in range(-170, 170, 4)])
    assert len(results[0].objects) == len(results[-1].objects) == 2
    for result in results:
        assert result.sample.valid
        assert compute_relative_error(result.sample, SCREEN_CENTER_PX) < 0.08


def test_bystander_does_not_replace_absent_subject(track_scenes):
    subject = create_fixation_pose(SCREEN_CENTER_PX)
    bystander = make_bystander((190, 0, 600))
    results = track_scenes([[bystander, subject]] * 5 + [[bystander]] * 70 + [[bystander, subject]] * 20)
    assert [result.sample.valid for result in results[:75]] == [True] * 5 + [False] * 70
    assert results[-1].sample.valid


def test_subject_replaces_bystander_who_was_selected_first(track_scenes):
    bystander = make_bystander((230, 0, 700))
    results = track_scenes([[bystander]] * 5 + [[bystander, create_fixation_pose(SCREEN_CENTER_PX)]] * 20)
    assert compute_relative_error(results[-1].sample, SCREEN_CENTER_PX) < 0.08


def test_off_center_subject_is_selected_after_bystander_leaves(track_scenes):
    subject = create_fixation_pose(SCREEN_CENTER_PX, head_mm=(-180, 25, 540))
    bystander = make_bystander((230, 0, 700))
    results = track_scenes([[bystander]] * 5 + [[bystander, subject]] * 20 + [[subject]] * 50)
    assert results[-1].sample.valid

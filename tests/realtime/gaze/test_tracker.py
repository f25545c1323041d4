"""The statuses, confidence and range hints of the gaze tracker, with the real models."""

import dataclasses
import itertools

import cv2
import numpy as np
import pytest
from eyecontact.realtime import Frame, track, track_frames
from eyecontact.realtime.gaze.tracker import GazeTracker
from support.gaze import SCREEN_CENTER_PX, compute_relative_error, create_fixation_pose
from support.gaze_frames import TEST_POINTS_PX, render_fixation, render_occluded_eyes
from support.media import InMemoryVideo, write_image


def compute_median_difference(actual_samples, expected_samples):
    """Return the median distance between corresponding samples, as a fraction of the screen's diagonal."""
    pairs = zip(actual_samples, expected_samples, strict=True)
    return np.median([compute_relative_error(actual, (expected.x, expected.y)) for actual, expected in pairs])


@pytest.mark.parametrize(
    ("pose_changes", "expected_hint"),
    [
        ({}, None),
        ({"head_mm": (55, 25, 560)}, None),
        ({"head_mm": (-120, 25, 520)}, "Move to your left"),
        ({"head_mm": (10, 125, 520)}, "Sit higher"),
        ({"head_mm": (10, 25, 750)}, "Lean closer"),
        ({"yaw_deg": 30}, "Turn your head to your right"),
        ({"pitch_deg": -28}, "Raise your chin"),
    ],
    ids=str,
)
def test_tracker_reports_head_pose_outside_range(simulated_participant, profile, pose_changes, expected_hint):
    (result,) = track_frames(InMemoryVideo([render_fixation(simulated_participant, **pose_changes)]), profile)
    assert result.way_back == expected_hint
    assert result.sample.in_range == (expected_hint is None)
    assert result.sample.valid


def test_tracker_distinguishes_hidden_from_closed_eyes(simulated_participant, profile):
    images = [
        render_fixation(simulated_participant),
        render_occluded_eyes(simulated_participant, create_fixation_pose(SCREEN_CENTER_PX), "left", "right"),
        render_occluded_eyes(simulated_participant, create_fixation_pose(SCREEN_CENTER_PX, eye_closure=1), "left"),
    ]
    assert [sample.status for sample in track(InMemoryVideo(images), profile)] == ["ok", "eyes_hidden", "eyes_shut"]


@pytest.mark.parametrize("gamma", [0.75, 1.3])
def test_gaze_does_not_depend_on_exposure(simulated_participant, profile, gamma):
    images = [render_fixation(simulated_participant, point_px) for point_px in TEST_POINTS_PX]
    changed_images = [(230 * (image / 255) ** gamma).round().astype(np.uint8) for image in images]
    actual_samples = track(InMemoryVideo(changed_images), profile)
    assert compute_median_difference(actual_samples, track(InMemoryVideo(images), profile)) < 0.005


def test_gaze_is_similar_for_images_and_video(simulated_participant, profile, tmp_path):
    images = [render_fixation(simulated_participant, point_px) for point_px in TEST_POINTS_PX]
    for index, image in enumerate(images):
        write_image(tmp_path / "images" / f"{index}.png", image)
    assert compute_median_difference(track(tmp_path / "images", profile), track(InMemoryVideo(images), profile)) < 0.01


def test_gaze_in_still_images_is_not_smoothed(simulated_participant, profile, tmp_path):
    for index, point_px in enumerate([(790, 440), (810, 460)]):
        write_image(tmp_path / "images" / f"{index}.png", render_fixation(simulated_participant, point_px))
    samples = list(track(tmp_path / "images", profile))
    assert [sample.valid for sample in samples] == [True, True]
    assert [(sample.smooth_x, sample.smooth_y) for sample in samples] == [(sample.x, sample.y) for sample in samples]


def test_confidence_is_lower_for_blurred_image(simulated_participant, profile):
    image = render_fixation(simulated_participant)
    sharp_sample, blurred_sample = track(InMemoryVideo([image, cv2.GaussianBlur(image, (0, 0), 2)]), profile)
    assert 0 < blurred_sample.confidence < sharp_sample.confidence < 1


def test_face_in_side_view_has_no_gaze(simulated_participant, profile):
    (result,) = track_frames(InMemoryVideo([render_fixation(simulated_participant)]), profile)
    rotated_face = dataclasses.replace(result.subject, track=result.subject.track._replace(head_direction=(0.8, 0)))
    assert result.subject.has_valid_gaze
    assert not rotated_face.has_valid_gaze
    assert not rotated_face.has_visible_eye


def test_restart_applies_profile_from_next_frame(simulated_participant, profile):
    image = render_fixation(simulated_participant)
    frames = (Frame.from_bgr("camera", index, index / 30, image) for index in range(3))
    tracker = GazeTracker()
    with tracker.open() as process_frame:
        results = [process_frame(next(frames)), process_frame(next(frames))]
        tracker.restart_tracking(profile)
        results.append(process_frame(next(frames)))
    assert [result.is_after_restart for result in results] == [True, False, True]
    assert [result.sample.status for result in results] == ["uncalibrated", "uncalibrated", "ok"]


def test_track_yields_each_camera_sample_once(simulated_participant, profile, fake_cameras):
    fake_cameras.add_device(create_image=lambda _: render_fixation(simulated_participant), frame_rate_hz=20)
    samples = list(itertools.islice(track(None, profile), 8))
    assert (np.diff([(sample.frame, sample.time_s) for sample in samples], axis=0) > 0).all()

"""Gaze accuracy of the real models on simulated participants, under head movement and occlusion."""

import itertools

import cv2
import numpy as np
import pytest
from eyecontact.calibration import Target, calibration_targets, fit_profile, load_profile, save_profile
from eyecontact.realtime import calibrate, track, track_frames
from eyecontact.realtime.simulation import SimulatedParticipant, SimulatedRecording
from eyecontact.realtime.simulation.accuracy import calibrate_participant, measure_accuracy, move_participant
from eyecontact.realtime.simulation.face_model import FaceProjection
from support.gaze import FRAME_SIZE_WH, SCREEN, SCREEN_CENTER_PX, compute_relative_error, create_fixation_pose
from support.gaze_frames import TEST_POINTS_PX, render_fixation, render_occluded_eyes
from support.media import InMemoryVideo


@pytest.fixture(scope="module")
def calibrated_participants():
    participants = [SimulatedParticipant(SCREEN, seed, FRAME_SIZE_WH) for seed in (2, 3, 4)]
    return [(participant, calibrate_participant(participant, 9)) for participant in participants]


@pytest.mark.parametrize(("seed", "target_count"), [(1, 4), (3, 9)])
def test_gaze_error_on_held_out_targets(seed, target_count):
    participant = SimulatedParticipant(SCREEN, seed, FRAME_SIZE_WH)
    metrics = measure_accuracy(participant, calibrate_participant(participant, target_count))
    assert metrics.error_deg < 2
    assert 0.9 < metrics.valid_fraction < 1


def test_gaze_error_after_head_translation_of_5_cm(calibrated_participants):
    shifts_mm = ((0, 0, 0), (50, 0, 0), (0, -50, 0), (0, 0, 50))
    errors_deg = [
        [measure_accuracy(move_participant(participant, shift_mm), profile).error_deg for shift_mm in shifts_mm]
        for participant, profile in calibrated_participants
    ]
    baseline_error_deg, *shifted_errors_deg = np.mean(errors_deg, axis=0)
    assert max(shifted_errors_deg) < min(2, baseline_error_deg + 0.8)


def test_head_step_lowers_mean_error_for_rotated_heads():
    """It does not help every participant, so the mean is over the eight of the documented measurements."""
    targets = [Target(point_px) for point_px in TEST_POINTS_PX for _ in range(10)]
    errors_px = []
    for seed in range(8):
        participant = SimulatedParticipant(SCREEN, seed, FRAME_SIZE_WH)
        head_step_profile = calibrate_participant(participant, 9, head_step=True)
        static_dots = [dot for dot in head_step_profile.dots if not dot.moving]
        static_profile = fit_profile("static", static_dots, SCREEN, head_step_profile.setup)
        profiles = (head_step_profile, static_profile)
        head_step_extents, static_extents = (
            profile.head_pose_range.upper_bounds - profile.head_pose_range.lower_bounds for profile in profiles
        )
        assert (head_step_extents > static_extents)[:5].all()
        for rotation_deg in ((15, 0), (-15, 0), (0, 15), (0, -15)):
            recording = SimulatedRecording(move_participant(participant, rotation_deg=rotation_deg), targets)
            results = [result for result in track_frames(recording, head_step_profile) if result.sample.valid]
            rows = np.array([result.features for result in results])
            expected_px = [recording.true_gaze_px[result.frame.index] for result in results]
            errors_px.append([np.hypot(*(profile.gaze_model(rows) - expected_px).T).mean() for profile in profiles])
    head_step_error_px, static_error_px = np.mean(errors_px, axis=0)
    assert head_step_error_px < min(static_error_px, 0.04 * SCREEN.diagonal_px)


def test_gaze_error_with_head_roll(simulated_participant, profile):
    for point_px in TEST_POINTS_PX:
        (sample,) = track(InMemoryVideo([render_fixation(simulated_participant, point_px, roll_deg=15)]), profile)
        assert compute_relative_error(sample, point_px) < 0.08


@pytest.mark.parametrize("color", [None, (15, 15, 15)], ids=["hand", "patch"])
@pytest.mark.parametrize("eye_name", ["left", "right"])
def test_gaze_error_with_one_occluded_eye(calibrated_participants, eye_name, color):
    errors = []
    for (participant, profile), point_px in itertools.product(calibrated_participants, TEST_POINTS_PX):
        image = render_occluded_eyes(participant, create_fixation_pose(point_px), eye_name, color=color)
        (result,) = track_frames(InMemoryVideo([image]), profile)
        assert result.subject.points[f"{eye_name}_pupil"] is None
        errors.append(compute_relative_error(result.sample, point_px))
    assert np.mean(errors) < 0.08


def test_glare_on_both_irises_gives_no_gaze(calibrated_participants):
    for participant, profile in calibrated_participants:
        pose = create_fixation_pose(SCREEN_CENTER_PX)
        image = participant.render_frame(pose)
        landmarks = FaceProjection(participant.face_model, pose, FRAME_SIZE_WH).project_landmarks()
        for eye_name in ("left", "right"):
            cv2.ellipse(image, (landmarks[f"{eye_name}_pupil"].tolist(), (24, 18), 20), (255, 255, 255), -1)
        (sample,) = track(InMemoryVideo([cv2.GaussianBlur(image, (0, 0), 0.6)]), profile)
        assert sample.status == "eyes_hidden"


def test_profile_calibrated_with_one_eye_ignores_other_eye(simulated_participant, tmp_path, caplog):
    points_px = [point_px for point_px in calibration_targets(9, SCREEN) for _ in range(4)]
    poses = [create_fixation_pose(point_px) for point_px in points_px]
    video = InMemoryVideo([render_occluded_eyes(simulated_participant, pose, "left") for pose in poses])
    save_profile(calibrate(video, dict(enumerate(map(Target, points_px))), SCREEN), tmp_path / "p.json")
    assert "tracks only the other" in caplog.text

    pose = create_fixation_pose(TEST_POINTS_PX[0])
    images = [simulated_participant.render_frame(pose), render_occluded_eyes(simulated_participant, pose, "right")]
    both_eyes_sample, left_eye_sample = track(InMemoryVideo(images), load_profile(tmp_path / "p.json"))
    assert compute_relative_error(both_eyes_sample, TEST_POINTS_PX[0]) < 0.08
    assert left_eye_sample.status == "eyes_hidden"


def test_calibration_tolerates_brief_glance_away(simulated_participant):
    targets = [Target(point_px) for point_px in calibration_targets(4, SCREEN) for _ in range(50)]
    gaze_points_px = [target.position_px for target in targets]
    gaze_points_px[80:88] = [SCREEN_CENTER_PX] * 8
    images = (render_fixation(simulated_participant, point_px) for point_px in gaze_points_px)
    assert not calibrate(InMemoryVideo(images), dict(enumerate(targets)), SCREEN).quality.is_poor

"""Minimum accuracy on real recordings. These tests need EYECONTACT_DATA."""

import itertools
import json
import math

import numpy as np
import pytest
from eyecontact.calibration import CalibrationError, Screen, Target, read_targets
from eyecontact.realtime import calibrate, detect, track

MISSING_POINT = (-99, -99)
SESSION_SCREEN = Screen((640, 480))


def read_eye_labels(data_directory):
    return [json.loads(line) for line in (data_directory / "eyes/test/labels.jsonl").read_text().splitlines()]


def compute_pupil_error(result, label):
    """Return the larger of the two pupil errors, in interocular distances."""
    expected_points = label["objects"][0]["points"]
    actual_points = max(result.objects, key=lambda face: face.score).points if result.objects else {}
    errors_px = [math.dist(actual_points.get(name) or MISSING_POINT, point) for name, point in expected_points.items()]
    return max(errors_px) / math.dist(*expected_points.values())


def compute_errors_px(samples, targets):
    return [math.dist((sample.x, sample.y), targets[sample.frame].position_px) for sample in samples]


@pytest.fixture
def session_frames_directory(data_directory):
    return data_directory / "gaze/sessions/c01/frames"


@pytest.fixture
def session_targets(session_frames_directory):
    return read_targets(session_frames_directory.with_name("targets.csv"), SESSION_SCREEN)


def test_network_pupil_accuracy(data_directory):
    results = detect("eyes", data_directory / "eyes/test/images")
    errors = list(map(compute_pupil_error, results, read_eye_labels(data_directory), strict=True))
    assert np.mean(np.array(errors) <= 0.05) > 0.98


def test_hough_pupil_accuracy(data_directory):
    results = itertools.islice(detect("eyes", data_directory / "eyes/test/images", method="hough"), 80)
    errors = list(map(compute_pupil_error, results, read_eye_labels(data_directory), strict=False))
    assert np.mean(np.array(errors) <= 0.1) > 0.8


def test_face_detection_rate_in_difficult_lighting(data_directory):
    assert np.mean([bool(result.objects) for result in detect("eyes", data_directory / "eyes/webcam")]) > 0.99


def test_two_faces_keep_their_track_ids(data_directory):
    """From about frame 80, the man repeatedly turns to a full side view, which the models do not cover."""
    results = detect("eyes", data_directory / "eyes/videos/two_faces.mp4")
    track_ids = [tuple(face.track.track_id for face in result.objects) for result in results]
    assert set(track_ids[:80]) == {track_ids[0]}
    assert len(track_ids[0]) == max(map(len, track_ids)) == 2
    assert set(track_ids[0]) & set(track_ids[-1])


def test_calibration_discards_frames_before_gaze_settles(data_directory):
    directory = data_directory / "gaze/four_point"
    screen = Screen((2560, 1440), (597, 336))
    profile = calibrate(directory / "video.mp4", directory / "targets.csv", screen)
    targets = read_targets(directory / "targets.csv", screen)
    assert sum(len(dot.rows) for dot in profile.dots) < 0.8 * len(targets)
    valid_samples = [sample for sample in track(directory / "video.mp4", profile) if sample.valid]
    assert np.median(compute_errors_px(valid_samples, targets)) < 0.06 * screen.diagonal_px


def test_gaze_error_on_held_out_targets(session_frames_directory, session_targets):
    corners_px = set(itertools.product((91, 549), (69, 411)))
    corner_targets = {index: target for index, target in session_targets.items() if target.position_px in corners_px}
    profile = calibrate(session_frames_directory, corner_targets, SESSION_SCREEN)
    samples = [sample for sample in track(session_frames_directory, profile) if sample.frame not in corner_targets]
    assert np.mean(compute_errors_px(samples, session_targets)) < 0.045 * SESSION_SCREEN.diagonal_px


def test_calibration_rejects_mislabeled_target(session_frames_directory, session_targets):
    mislabeled_targets = {
        index: Target((549, 411)) if target.position_px == (91, 69) else target
        for index, target in session_targets.items()
    }
    with pytest.raises(CalibrationError, match="looked away during the dot at 549, 411"):
        calibrate(session_frames_directory, mislabeled_targets, SESSION_SCREEN)

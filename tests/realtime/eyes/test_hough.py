"""The `hough` method, on synthetic disks and rendered faces."""

import math

import cv2
import numpy as np
import pytest
from eyecontact.calibration import ProfileError
from eyecontact.realtime import detect, track
from eyecontact.realtime.eyes.hough import MIN_CIRCLE_VOTES, find_circle
from eyecontact.realtime.simulation import ParticipantPose, SimulatedParticipant
from eyecontact.realtime.simulation.accuracy import calibrate_participant, measure_accuracy
from eyecontact.realtime.simulation.face_model import FaceProjection
from hypothesis import given
from hypothesis import strategies as st
from support.gaze import FRAME_SIZE_WH, SCREEN, SCREEN_CENTER_PX, create_fixation_pose
from support.media import InMemoryVideo, create_noise_image

IMAGE_CENTER = np.array([31.5, 31.5])


def render_disk(x, y, radius, foreground, background):
    supersampled = np.full((512, 512), background, np.uint8)
    cv2.circle(supersampled, (round(8 * x + 3.5), round(8 * y + 3.5)), round(8 * radius), foreground, cv2.FILLED)
    return cv2.resize(supersampled, (64, 64), interpolation=cv2.INTER_AREA)


def detect_faces(images):
    return [result.objects for result in detect("eyes", InMemoryVideo(images), method="hough")]


@pytest.fixture(scope="module")
def calibrated_participant():
    """A participant, and their profile for the `hough` method."""
    participant = SimulatedParticipant(SCREEN, size_wh=FRAME_SIZE_WH)
    return participant, calibrate_participant(participant, 9, method="hough")


@given(st.floats(25, 38), st.floats(28, 35), st.floats(4.6, 6.2), st.integers(0, 90))
def test_find_circle_locates_dark_disk(x, y, radius, foreground):
    center, votes = find_circle(render_disk(x, y, radius, foreground, 160), IMAGE_CENTER)
    assert math.dist(center, (x, y)) < 0.9
    assert votes > MIN_CIRCLE_VOTES


def test_find_circle_has_no_votes_in_uniform_image():
    _, votes = find_circle(render_disk(31, 31, 5.5, 90, 90), IMAGE_CENTER)
    assert votes == 0


def test_find_circle_prefers_dark_disk_to_bright_disk():
    center, _ = find_circle(render_disk(31, 31, 5.5, 150, 0) + render_disk(19, 31, 5.5, 40, 90), IMAGE_CENTER)
    assert math.dist(center, (19, 31)) < 1


@pytest.mark.parametrize("seed", range(4))
def test_hough_tracks_pupils_of_rendered_face(seed):
    participant = SimulatedParticipant(SCREEN, seed, FRAME_SIZE_WH)
    pose = ParticipantPose((0, 0, 520), (60, 30, 0))
    first_faces, _, (face,) = detect_faces([participant.render_frame(pose)] * 3)
    expected_points = FaceProjection(participant.face_model, pose, FRAME_SIZE_WH).project_landmarks()
    for name, point in face.points.items():
        assert math.dist(point, expected_points[name]) < 0.05 * face.track.pose.interocular_px
    assert face.eyes_open
    assert face.to_json()["id"] == first_faces[0].track.track_id
    assert set(face.to_json()["head_deg"].values()) == {None}


def test_hough_reports_centers_of_closed_eyes(simulated_participant):
    (faces,) = detect_faces([simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX, eye_closure=1))])
    assert not faces[0].eyes_open
    assert all(faces[0].points.values())


def test_hough_returns_nothing_without_face(simulated_participant):
    noise_images = [create_noise_image(0, size_wh) for size_wh in (FRAME_SIZE_WH, (1, 1), (5000, 20))]
    assert not any(detect_faces([simulated_participant.render_frame(), *noise_images]))


def test_hough_profile_tracks_gaze(calibrated_participant):
    # A constant gaze at the screen's center would have an error of about 10 degrees.
    assert measure_accuracy(*calibrated_participant).error_deg < 7


def test_hough_and_network_profiles_are_not_interchangeable(calibrated_participant, simulated_participant, profile):
    _, hough_profile = calibrated_participant
    video = InMemoryVideo([simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX))])
    for other_profile, method in ((hough_profile, "network"), (profile, "hough")):
        with pytest.raises(ProfileError, match=f"made with the method {other_profile.setup.method}, not {method}"):
            list(track(video, other_profile, method=method))

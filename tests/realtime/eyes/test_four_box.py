"""The `four-box` method, with the shipped models on rendered faces."""

import numpy as np
import pytest
from eyecontact.calibration import ProfileError
from eyecontact.realtime import detect, track
from eyecontact.realtime.simulation.accuracy import calibrate_participant
from support.gaze import SCREEN_CENTER_PX, compute_relative_error, create_fixation_pose
from support.media import InMemoryVideo


def detect_face(image, method="four-box"):
    (result,) = detect("eyes", InMemoryVideo([image]), method=method)
    return result.objects[0]


def detect_pupils(images, method):
    return np.array([list(detect_face(image, method).points.values()) for image in images])


def test_four_box_pupils_are_close_to_eye_net_pupils(simulated_participant):
    poses = [create_fixation_pose((x, 450), roll_deg=roll_deg) for x, roll_deg in ((100, 0), (800, 9), (1500, 0))]
    images = list(map(simulated_participant.render_frame, poses))
    four_box_pupils = detect_pupils(images, "four-box")
    network_pupils = detect_pupils(images, "network")
    interocular_px = np.linalg.norm(network_pupils[0, 0] - network_pupils[0, 1])
    assert 0 < np.linalg.norm(four_box_pupils - network_pupils, axis=2).max() < 0.025 * interocular_px


def test_four_box_reports_centers_of_closed_eyes(simulated_participant):
    face = detect_face(simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX, eye_closure=1)))
    assert not face.eyes_open
    assert all(face.points.values())


def test_four_box_profile_tracks_gaze(simulated_participant):
    profile = calibrate_participant(simulated_participant, 4, method="four-box")
    errors = []
    for target_px in [(400, 250), (1200, 300), (900, 700)]:
        image = simulated_participant.render_frame(create_fixation_pose(target_px))
        _, sample = track(InMemoryVideo([image] * 2), profile)
        errors.append(compute_relative_error(sample, target_px))
    assert np.mean(errors) < 0.07
    assert "pupil" in profile.setup.models


def test_four_box_rejects_network_profile(simulated_participant, profile):
    with pytest.raises(ProfileError):
        list(track(InMemoryVideo([simulated_participant.render_frame()]), profile, method="four-box"))

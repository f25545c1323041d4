"""The shipped models, on rendered faces with known geometry."""

import math

import cv2
import numpy as np
import pytest
from eyecontact.engines.profiling import profile_engines
from eyecontact.realtime import Frame, detect
from eyecontact.realtime.eyes.eye_estimator import open_eye_estimator
from eyecontact.realtime.simulation import ParticipantPose, SimulatedParticipant
from eyecontact.realtime.simulation.face_model import FaceProjection
from support.gaze import FRAME_SIZE_WH, SCREEN, SCREEN_CENTER_PX, create_fixation_pose
from support.media import InMemoryVideo, create_noise_image


def detect_faces(image):
    (result,) = detect("eyes", InMemoryVideo([image]))
    return result.objects


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "rotation", [{}, {"yaw_deg": 25, "target_mm": (200, 100, 0)}, {"roll_deg": -30}, {"pitch_deg": -15}], ids=str
)
def test_estimator_recovers_rendered_geometry(seed, rotation):
    participant = SimulatedParticipant(SCREEN, seed, FRAME_SIZE_WH)
    pose = ParticipantPose((0, 0, 520), **rotation)
    (face,) = detect_faces(participant.render_frame(pose))
    expected_points = FaceProjection(participant.face_model, pose, FRAME_SIZE_WH).project_landmarks()
    for name, point in face.points.items():
        assert math.dist(point, expected_points[name]) < 0.025 * face.track.pose.interocular_px
    assert face.eyes_open
    for name, angle_deg in face.head_deg.items():
        assert angle_deg == pytest.approx(getattr(pose, f"{name}_deg"), abs=6)


def test_estimator_locates_pupil_in_dim_light(simulated_participant):
    pose = create_fixation_pose(SCREEN_CENTER_PX)
    (face,) = detect_faces(cv2.convertScaleAbs(simulated_participant.render_frame(pose), alpha=0.15))
    expected_points = FaceProjection(simulated_participant.face_model, pose, FRAME_SIZE_WH).project_landmarks()
    assert math.dist(face.points["left_pupil"], expected_points["left_pupil"]) < 2


def test_estimator_returns_nothing_without_face(simulated_participant):
    images = [
        simulated_participant.render_frame(),
        create_noise_image(0, FRAME_SIZE_WH),
        np.zeros((480, 640, 3), np.uint8),
        create_noise_image(0, (1, 1)),
    ]
    for image in images:
        assert detect_faces(image) == []


def test_estimator_reports_centers_of_closed_eyes(simulated_participant):
    image = simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX, eye_closure=1))
    face = detect_faces(image)[0].to_json()
    assert not face["eyes_open"]
    assert all(face["points"].values())


def test_estimator_runs_networks_once_per_tracked_frame(simulated_participant):
    image = simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX))
    with profile_engines() as timings, open_eye_estimator("cpu") as estimator:
        for index in range(12):
            estimator(Frame.from_bgr("test", index, index / 30, image))
    assert timings["eye_net"].run_count == 12
    assert timings["face_tracker"].run_count in (13, 14)  # a new face is refined once or twice

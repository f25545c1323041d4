import numpy as np
from eyecontact.calibration.model.geometry import CAMERA_OFFSET_MM, compute_gaze_directions, project_to_screen
from eyecontact.realtime.simulation.face_model import FaceModel, FaceProjection, ParticipantPose
from hypothesis import given
from hypothesis import strategies as st
from support.gaze import SCREEN

HEAD_POSITIONS_MM = st.tuples(st.floats(-150, 150), st.floats(-100, 150), st.floats(450, 900))


@given(HEAD_POSITIONS_MM, st.floats(0, 1), st.floats(0, 1))
def test_geometry_agrees_with_simulator(head_mm, relative_x, relative_y):
    width_mm, height_mm = SCREEN.size_mm
    target_mm = (width_mm * (0.5 - relative_x), height_mm * relative_y + CAMERA_OFFSET_MM, 0)
    ray = np.subtract(target_mm, head_mm)
    projection = FaceProjection(FaceModel.from_seed(0), ParticipantPose(head_mm), (640, 480))
    directions = projection.compute_camera_direction(ray / np.linalg.norm(ray), np.zeros(3))[None]
    targets_px = np.array([[relative_x, relative_y]]) * SCREEN.size_px
    head_positions_mm = np.array([head_mm])
    np.testing.assert_allclose(project_to_screen(directions, head_positions_mm, SCREEN), targets_px, atol=1e-6)
    np.testing.assert_allclose(compute_gaze_directions(targets_px, head_positions_mm, SCREEN), directions, atol=1e-9)

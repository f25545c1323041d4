import numpy as np
from eyecontact.realtime.dogs.cascade import CascadeLandmarkEstimator


def test_shipped_cascade_returns_upright_face_in_box():
    points = CascadeLandmarkEstimator()(np.full((300, 400, 3), 128, np.uint8), np.array([100, 50, 300, 250]))
    left_eye, right_eye, muzzle, _, _ = points
    assert ((points > (90, 40)) & (points < (310, 260))).all()
    assert right_eye[0] < left_eye[0]
    assert muzzle[1] > left_eye[1]

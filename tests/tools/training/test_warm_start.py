import numpy as np
import pytest
from eyecontact.engines import open_engine
from eyecontact.realtime.eyes.eye_estimator import EYE_NET_MODEL, FACE_TRACKER_MODEL

pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.gaze.losses import merge_eyes
from eyecontact.tools.training.gaze.network import EyeNet
from eyecontact.tools.training.recipes.face_tracker import FaceTrackerNet
from eyecontact.tools.training.warm_start import load_exported_weights
from support.synthetic_training_data import get_eye_net_batch, get_face_tracker_batch


def test_warm_start_reproduces_shipped_face_tracker():
    pixels = get_face_tracker_batch()["pixels"]
    network = FaceTrackerNet()
    load_exported_weights(network, FACE_TRACKER_MODEL, pixels)
    with open_engine(FACE_TRACKER_MODEL, "cpu") as engine:
        expected_points = engine.run(pixels[:1].numpy())[0]
    np.testing.assert_allclose(network(pixels)[0][:1].detach(), expected_points, atol=0.01)


def test_warm_start_reproduces_shipped_eye_net():
    pixels = get_eye_net_batch()["pixels"]
    network = EyeNet()
    load_exported_weights(network, EYE_NET_MODEL, pixels)
    with open_engine(EYE_NET_MODEL, "cpu") as engine:
        expected_gaze = engine.run(pixels[:2].numpy())[2]
    gaze = merge_eyes(network(pixels).binocular[:2, :2].detach())
    np.testing.assert_allclose(gaze, expected_gaze[:, :2], atol=1e-3)

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.gaze.losses import merge_eyes
from eyecontact.tools.training.gaze.network import EyeNet, swap_eyes
from support.synthetic_training_data import get_eye_net_batch


def predict_gaze(network, pixels):
    return merge_eyes(network(pixels).binocular[:, :2].detach().view(-1, 2, 2)).numpy()


def test_eye_net_returns_mirrored_gaze_for_mirrored_face():
    pixels = get_eye_net_batch()["pixels"]
    network = EyeNet().eval()
    expected = predict_gaze(network, pixels) * (-1, 1)
    np.testing.assert_allclose(predict_gaze(network, swap_eyes(pixels)), expected, atol=1e-5)

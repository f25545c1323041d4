import numpy as np
from eyecontact.realtime.detection.activations import compute_sigmoid


def test_sigmoid_matches_logistic_function():
    logits = np.linspace(-10, 10, 21)
    np.testing.assert_allclose(compute_sigmoid(logits), 1 / (1 + np.exp(-logits)))


def test_sigmoid_saturates_without_overflow():
    with np.errstate(all="raise"):
        assert compute_sigmoid(np.array([-1e4, 1e4], np.float32)).tolist() == [0, 1]

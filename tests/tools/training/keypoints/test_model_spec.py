from pathlib import Path

import numpy as np
import pytest
from eyecontact.realtime.keypoints.skeleton import Skeleton
from eyecontact.tools.keypoints.dataset import KeypointSample
from eyecontact.tools.training.keypoints.config import KeypointTrainingConfig
from eyecontact.tools.training.keypoints.model_spec import derive_model_spec
from support.synthetic_keypoints import FRAME_SIZE_WH

SYMMETRIC_SHAPE = [20, 10 + 8j, 10 - 8j, -30]  # Its axis of symmetry is horizontal.
ASYMMETRIC_SHAPE = [20, 10 + 8j, 10 - 8j, -20 + 15j]  # The last keypoint is off the axis, and has no pair.
PAIRS = (("b", "c"),)
VARIED_ANGLES_RAD = np.arange(6)
SMALL_ANGLES_RAD = np.linspace(-0.1, 0.1, 6)


@pytest.mark.parametrize(
    ("shape", "angles_rad", "pairs", "allows_any_rotation", "allows_mirroring"),
    [
        pytest.param(SYMMETRIC_SHAPE, VARIED_ANGLES_RAD, PAIRS, True, True, id="rotating"),
        pytest.param(SYMMETRIC_SHAPE, VARIED_ANGLES_RAD, (), True, False, id="rotating without pairs"),
        pytest.param(SYMMETRIC_SHAPE, SMALL_ANGLES_RAD, PAIRS, True, True, id="horizontal axis implies top view"),
        pytest.param(SYMMETRIC_SHAPE, SMALL_ANGLES_RAD, (), False, False, id="fixed without pairs"),
        pytest.param(SYMMETRIC_SHAPE, SMALL_ANGLES_RAD + np.pi / 2, PAIRS, False, True, id="upright"),
        pytest.param(ASYMMETRIC_SHAPE, VARIED_ANGLES_RAD, PAIRS, True, False, id="asymmetric"),
    ],
)
def test_derive_model_spec_infers_augmentations(shape, angles_rad, pairs, allows_any_rotation, allows_mirroring):
    poses = [100 + 100j + np.array(shape) * np.exp(1j * angle_rad) for angle_rad in angles_rad]
    samples = [
        KeypointSample(Path(), FRAME_SIZE_WH, np.c_[pose.real, pose.imag], np.zeros(4, bool), "") for pose in poses
    ]
    spec = derive_model_spec(samples, Skeleton(tuple("abcd"), (), pairs), KeypointTrainingConfig())
    assert spec.allows_any_rotation is allows_any_rotation
    assert spec.allows_mirroring is allows_mirroring

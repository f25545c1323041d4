import numpy as np
import pytest
from eyecontact.calibration.features import EYE_NAMES, FeatureBatch
from eyecontact.calibration.model.geometry import compute_gaze_directions, compute_head_position_mm
from eyecontact.tools.training.gaze.geometric_gaze import fit_geometric_gaze
from eyecontact.tools.training.gaze.sessions import Session
from support.gaze import SCREEN


def test_fit_geometric_gaze_weights_the_informative_input(profile):
    """The pupils follow the targets exactly, while the eye net's gaze is noisy."""
    rng = np.random.default_rng(0)
    features = FeatureBatch(np.tile(profile.dots[0].rows[0], (200, 1)))
    features.roll_rad = 0
    targets_px = rng.uniform(0, 1, (200, 2)) * SCREEN.size_px
    gaze = compute_gaze_directions(targets_px, compute_head_position_mm(features.rows), SCREEN)
    features.get_gaze(0)[:] = gaze + rng.normal(0, 0.03, gaze.shape)
    for eye_index in range(len(EYE_NAMES)):
        features.get_pupil(eye_index)[:] = gaze / 5
    weights = fit_geometric_gaze([Session("person", SCREEN, features.rows, targets_px)])
    assert (weights.x["pupil_x"], weights.y["pupil_y"]) == pytest.approx((5, 5), abs=0.2)
    assert (weights.x["gaze_x"], weights.y["gaze_y"]) == pytest.approx((0, 0), abs=0.02)

import numpy as np
import pytest
from eyecontact.calibration.features import BINOCULAR_INDEX, FeatureBatch
from eyecontact.calibration.model.geometry import compute_gaze_directions, compute_head_position_mm
from eyecontact.calibration.model.inputs import NAMED_INPUTS, compute_inputs
from eyecontact.calibration.model.prior import Prior
from support.gaze import SCREEN

pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.gaze.episodes import sample_recorded_episode
from eyecontact.tools.training.gaze.prior_learning import learn_prior
from eyecontact.tools.training.gaze.sessions import Session

HEAD_COUPLING = 0.3


def set_gaze_input(features, expected):
    """Set the eye net's gaze so that `compute_inputs`, which is affine in it on each axis, returns `expected`."""
    features.roll_rad = 0
    gaze = features.get_gaze(BINOCULAR_INDEX)
    gaze[:] = 0
    intercept = compute_inputs(features.rows, BINOCULAR_INDEX)[:, :2]
    gaze[:] = 1
    slope = compute_inputs(features.rows, BINOCULAR_INDEX)[:, :2] - intercept
    gaze[:] = (expected - intercept) / slope


def simulate_day(rng, template_row):
    """Return a session whose measured gaze lacks `HEAD_COUPLING` of the head's direction."""
    features = FeatureBatch(np.tile(template_row, (40, 1)))
    features.facing[:] = rng.normal(0, 0.15, (40, 2))
    targets_px = rng.uniform(0, 1, (40, 2)) * SCREEN.size_px
    gaze = compute_gaze_directions(targets_px, compute_head_position_mm(features.rows), SCREEN)
    set_gaze_input(features, gaze - HEAD_COUPLING * features.facing + rng.normal(0, 0.01, (40, 2)))
    return Session("person", SCREEN, features.rows, targets_px)


def test_learn_prior_recovers_head_coupling(profile):
    rng = np.random.default_rng(0)
    days = [simulate_day(rng, profile.dots[0].rows[0]) for _ in range(20)]
    episodes = [sample_recorded_episode(rng, days, grid_size=2) for _ in range(60)]
    prior = Prior.from_schema(learn_prior(episodes, estimate_indices=[BINOCULAR_INDEX]))
    inputs = np.zeros(len(prior.weight_mean))
    inputs[NAMED_INPUTS.index("facing_x")] = 1
    assert prior.predict_gaze(inputs)[0] == pytest.approx(HEAD_COUPLING, abs=0.05)

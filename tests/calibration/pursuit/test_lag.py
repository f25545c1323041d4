import numpy as np
import pytest
from eyecontact.calibration.pursuit.lag import MAX_LAG_S, estimate_lag
from eyecontact.calibration.pursuit.path import PURSUIT_DURATION_S, PursuitPath
from hypothesis import given
from hypothesis import strategies as st
from support.gaze import SCREEN, SCREEN_CENTER_PX

PATH = PursuitPath(SCREEN)
TIMES_S = np.arange(0, PURSUIT_DURATION_S, 1 / 30)


def sample_path(times_s):
    return np.array([PATH.get_position(time_s) for time_s in times_s])


def simulate_gaze(lag_s, times_s=TIMES_S, noise_px=10, seed=0):
    return sample_path(times_s - lag_s) + np.random.default_rng(seed).normal(0, noise_px, (len(times_s), 2))


def run_estimator(gaze_px, times_s=TIMES_S):
    return estimate_lag(times_s, sample_path(times_s), gaze_px, SCREEN.diagonal_px)


@given(
    lag_s=st.floats(-0.05, 0.5),
    rate_hz=st.sampled_from([15, 24, 30, 60]),
    gain=st.floats(0.85, 1.15),
    rotation=st.floats(-0.05, 0.05),
    offset_px=st.floats(-50, 50),
    seed=st.integers(0, 1000),
)
def test_estimate_lag_recovers_lag_despite_mapping_error_and_dropouts(lag_s, rate_hz, gain, rotation, offset_px, seed):
    rng = np.random.default_rng(seed)
    times_s = np.cumsum(rng.uniform(0.8, 1.2, round(PURSUIT_DURATION_S * rate_hz))) / rate_hz
    gaze_px = simulate_gaze(lag_s, times_s, seed=seed)
    gaze_px = (gaze_px - SCREEN_CENTER_PX) @ [[gain, rotation], [-rotation, gain]] + SCREEN_CENTER_PX + offset_px
    gaze_px[rng.random(len(times_s)) < 0.1] = np.nan
    assert run_estimator(gaze_px, times_s).lag_s == pytest.approx(lag_s, abs=0.012)


def test_estimate_lag_resolves_less_than_grid_step():
    assert run_estimator(simulate_gaze(0.1235, noise_px=0)).lag_s == pytest.approx(0.1235, abs=0.001)


@pytest.mark.parametrize("offset_px", [(120, 0), (0, 700)])
def test_estimate_lag_rejects_look_away(offset_px):
    gaze_px = simulate_gaze(0.2)
    gaze_px[200:290] += offset_px
    estimate = run_estimator(gaze_px)
    assert estimate.lag_s == pytest.approx(0.2, abs=0.01)
    assert not estimate.inliers[200:290].any()
    assert estimate.inliers[300:].mean() > 0.95


def test_estimate_lag_rejects_catch_up_saccade():
    gaze_px = simulate_gaze(0.1, noise_px=1)
    gaze_px[300:306, 0] += np.linspace(0, 15, 6)
    gaze_px[306:312, 0] += np.linspace(-15, 0, 6)
    assert run_estimator(gaze_px).inliers[303:309].tolist() == [True, True, False, False, True, True]


def test_estimate_lag_does_not_interpolate_across_gap():
    times_s = TIMES_S[(TIMES_S < 8) | (TIMES_S >= 11)]
    estimate = run_estimator(simulate_gaze(0.3, times_s), times_s)
    assert estimate.lag_s == pytest.approx(0.3, abs=0.01)
    assert not estimate.inliers[(times_s >= 11) & (times_s < 11.3)].any()


def test_estimate_lag_returns_none_beyond_search_range():
    assert run_estimator(simulate_gaze(MAX_LAG_S + 0.15)) is None


def test_estimate_lag_returns_none_without_gaze():
    assert run_estimator(np.full((len(TIMES_S), 2), np.nan)) is None

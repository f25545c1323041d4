import numpy as np
import pytest
from eyecontact.realtime.gaze.smoothing import FixationFilter
from hypothesis import given
from hypothesis import strategies as st

SACCADE_INDEX = 150
TRUE_POINTS = np.repeat([(300, 300), (1300, 700)], SACCADE_INDEX, axis=0)
given_seed_and_noise = given(seed=st.integers(0, 1000), noise_px=st.floats(3, 50))


def filter_points(points, times_s=None):
    fixation_filter = FixationFilter(2200)
    times_s = times_s or np.arange(len(points)) / 30
    return np.array([fixation_filter(tuple(point), time_s) for point, time_s in zip(points, times_s, strict=True)])


def create_noisy_points(seed, noise_px):
    return TRUE_POINTS + np.random.default_rng(seed).normal(0, noise_px, TRUE_POINTS.shape)


def compute_fixation_jitter_px(points):
    return np.linalg.norm(np.diff(points[90:SACCADE_INDEX], axis=0), axis=1).mean()


@given_seed_and_noise
def test_filter_reduces_jitter_within_fixation(seed, noise_px):
    points = create_noisy_points(seed, noise_px)
    assert compute_fixation_jitter_px(filter_points(points)) < compute_fixation_jitter_px(points) / 4


@given_seed_and_noise
def test_filter_follows_saccade_after_one_frame(seed, noise_px):
    filtered_points = filter_points(create_noisy_points(seed, noise_px))
    assert np.linalg.norm(filtered_points[SACCADE_INDEX + 1] - TRUE_POINTS[SACCADE_INDEX + 1]) < 5 * noise_px


def test_filter_ignores_single_outlier():
    np.testing.assert_allclose(filter_points([(300, 300)] * 10 + [(1500, 900)] + [(300, 300)] * 3), 300)


@pytest.mark.parametrize("times_s", [[0, 2], [5, 1]], ids=["gap", "backward-timestamp"])
def test_filter_does_not_average_unrelated_samples(times_s):
    points = [(300, 300), (310, 310)]
    np.testing.assert_array_equal(filter_points(points, times_s), points)

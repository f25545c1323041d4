import numpy as np
import pytest
from eyecontact.calibration.model.network import HIDDEN_UNIT_COUNT, NONLINEAR_INPUT_COUNT, Network, train_network
from eyecontact.calibration.optimizers import OPTIMIZERS
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, least_squares

NOISE_STD = 0.1
WEIGHT_STD = 0.2


def create_random_network(rng):
    """Return a network with three inputs."""
    hidden_weights = rng.normal(0, 0.5, (HIDDEN_UNIT_COUNT, NONLINEAR_INPUT_COUNT + 1))
    return Network(hidden_weights, rng.normal(0, 0.5, (2, HIDDEN_UNIT_COUNT + 4)))


@given(st.integers(0, 10**6))
def test_jacobian_matches_finite_differences(seed):
    rng = np.random.default_rng(seed)
    network = create_random_network(rng)
    inputs = rng.normal(size=(5, 3))
    expected = approx_fprime(network.flat_weights, lambda weights: network.replace_weights(weights)(inputs).ravel())
    np.testing.assert_allclose(network.compute_jacobian(inputs).reshape(10, -1), expected, atol=1e-5)


@pytest.mark.parametrize("optimizer_name", ["lm", "scg"])
@pytest.mark.parametrize("seed", range(3))
def test_train_network_reaches_same_optimum_as_scipy(optimizer_name, seed):
    rng = np.random.default_rng(seed)
    prior_mean = create_random_network(rng)
    prior_std = prior_mean.replace_weights(np.full(len(prior_mean.flat_weights), WEIGHT_STD))
    inputs = rng.normal(size=(12, 3))
    outputs = np.sin(inputs[:, :2])

    def compute_residuals(weights):
        data_residuals = (prior_mean.replace_weights(weights)(inputs) - outputs) / NOISE_STD
        return np.concatenate([data_residuals.ravel(), (weights - prior_mean.flat_weights) / WEIGHT_STD])

    noise_std = np.full(outputs.shape, NOISE_STD)
    actual, result = train_network(OPTIMIZERS[optimizer_name], prior_mean, prior_std, inputs, outputs, noise_std)
    expected = prior_mean.replace_weights(least_squares(compute_residuals, prior_mean.flat_weights).x)
    np.testing.assert_allclose(actual(inputs), expected(inputs), atol=2e-3)
    expected_mse = np.mean(compute_residuals(actual.flat_weights)[: outputs.size] ** 2)
    assert result.mse_history[-1] == pytest.approx(expected_mse)

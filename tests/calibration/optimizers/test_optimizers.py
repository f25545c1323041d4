"""Each optimizer against a closed-form solution or SciPy."""

import numpy as np
import pytest
from eyecontact.calibration.optimizers import OPTIMIZERS, get_optimizer
from eyecontact.calibration.optimizers.bayesian_regularization import minimize_bayesian_regularization
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

FIXED_WEIGHT_DECAY_OPTIMIZERS = ["lm", "scg"]


def create_linear_problem(matrix, outputs):
    return lambda weights: (matrix @ weights - outputs, matrix)


@pytest.mark.parametrize("name", FIXED_WEIGHT_DECAY_OPTIMIZERS)
@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 30))
def test_optimizer_solves_ridge_regression(name, seed, row_count, column_count):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(0, 3, (row_count, column_count))
    outputs = rng.normal(size=row_count)
    expected = np.linalg.solve(matrix.T @ matrix + np.eye(column_count), matrix.T @ outputs)
    result = OPTIMIZERS[name](create_linear_problem(matrix, outputs), np.zeros(column_count))
    np.testing.assert_allclose(result.weights, expected, atol=2e-3)


@pytest.mark.parametrize("name", FIXED_WEIGHT_DECAY_OPTIMIZERS)
def test_optimizer_minimizes_rosenbrock_function(name):
    scale = 100  # so large that the weight decay barely moves the minimum from (1, 1)

    def compute_residuals(weights):
        x, y = weights
        return scale * np.array([10 * (y - x**2), 1 - x]), scale * np.array([[-20 * x, 10], [-1, 0]])

    np.testing.assert_allclose(OPTIMIZERS[name](compute_residuals, np.array([-1.2, 1])).weights, [1, 1], atol=2e-3)


@pytest.mark.parametrize("prior_sample_count", [0, 4])
@pytest.mark.parametrize(("noise_std", "weight_std"), [(0.2, 3), (4, 0.5), (1, 1)])
def test_bayesian_regularization_maximizes_evidence(noise_std, weight_std, prior_sample_count):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(60, 15))
    outputs = matrix @ rng.normal(0, weight_std, 15) + rng.normal(0, noise_std, 60)

    def compute_negative_log_evidence(log_precisions):
        weight_precision, noise_precision = np.exp(log_precisions)
        covariance = matrix @ matrix.T / weight_precision + np.eye(60) / noise_precision
        hyperprior_term = prior_sample_count * (weight_precision + noise_precision - log_precisions.sum())
        return np.linalg.slogdet(covariance)[1] + outputs @ np.linalg.solve(covariance, outputs) + hyperprior_term

    log_precisions = minimize(compute_negative_log_evidence, [0.5, 0.5], method="Nelder-Mead").x
    weight_precision, noise_precision = np.exp(log_precisions)
    expected = np.linalg.solve(matrix.T @ matrix + weight_precision / noise_precision * np.eye(15), matrix.T @ outputs)
    result = minimize_bayesian_regularization(create_linear_problem(matrix, outputs), np.zeros(15), prior_sample_count)
    np.testing.assert_allclose(result.weights, expected, atol=2e-3)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_optimizer_takes_no_epoch_at_optimum(name):
    result = OPTIMIZERS[name](create_linear_problem(np.eye(3), np.zeros(3)), np.zeros(3))
    assert result.epoch_count == 0
    assert result.weights.tolist() == [0, 0, 0]


def test_get_optimizer_lists_names_for_unknown_name():
    with pytest.raises(ValueError, match="lm, br, scg"):
        get_optimizer("adam")

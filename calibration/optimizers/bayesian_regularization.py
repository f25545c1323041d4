"""Bayesian regularization: Levenberg-Marquardt with the weight decay estimated from the data.

See MacKay 1992, and Foresee and Hagan 1997.
"""

import numpy as np

from .least_squares import OptimizationResult, ResidualFunction
from .levenberg_marquardt import minimize_levenberg_marquardt

PRIOR_SAMPLE_COUNT = 4.0


def minimize_bayesian_regularization(
    compute_residuals: ResidualFunction, initial_weights: np.ndarray, prior_sample_count: float = PRIOR_SAMPLE_COUNT
) -> OptimizationResult:
    """Minimize the regularized least-squares cost, re-estimating the weight and noise precisions in each epoch.

    Four targets cannot determine two more unknowns. Each precision is therefore shrunk toward 1 by
    `prior_sample_count` pseudo-observations of unit variance.
    """
    weight_decay: float | None = None

    def update_weight_decay(weights: np.ndarray, residuals: np.ndarray, jacobian: np.ndarray) -> float:
        nonlocal weight_decay
        if weight_decay is None:  # the residuals of the untrained network are no estimate of the noise
            weight_decay = 1.0
            return weight_decay
        eigenvalues = np.linalg.svd(jacobian, compute_uv=False) ** 2
        effective_weight_count = (eigenvalues / (eigenvalues + weight_decay)).sum()
        degrees_of_freedom = len(residuals) - effective_weight_count
        weight_precision = (effective_weight_count + prior_sample_count) / (weights @ weights + prior_sample_count)
        noise_precision = (degrees_of_freedom + prior_sample_count) / (residuals @ residuals + prior_sample_count)
        weight_decay = float(weight_precision / noise_precision)
        return weight_decay

    return minimize_levenberg_marquardt(compute_residuals, initial_weights, update_weight_decay)

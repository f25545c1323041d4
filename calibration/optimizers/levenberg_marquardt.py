"""Levenberg-Marquardt: Gauss-Newton steps, damped toward gradient descent when they fail (Marquardt 1963)."""

from collections.abc import Callable

import numpy as np

from .least_squares import CONVERGENCE_TOLERANCE, OptimizationResult, ResidualFunction, compute_mse

MAX_EPOCH_COUNT = 100
INITIAL_DAMPING = 1e-2
MAX_DAMPING = 1e10
DAMPING_FACTOR = 10


def minimize_levenberg_marquardt(
    compute_residuals: ResidualFunction,
    initial_weights: np.ndarray,
    compute_weight_decay: Callable[[np.ndarray, np.ndarray, np.ndarray], float] = lambda *_: 1,
) -> OptimizationResult:
    """Minimize the regularized least-squares cost, starting from `initial_weights`.

    `compute_weight_decay` is called before each epoch with the weights, the residuals and the Jacobian. It returns
    the coefficient of the squared weights in the cost.
    """
    weights = initial_weights
    damping = INITIAL_DAMPING
    residuals, jacobian = compute_residuals(weights)
    mse_history = [compute_mse(residuals)]
    for _ in range(MAX_EPOCH_COUNT):
        weight_decay = compute_weight_decay(weights, residuals, jacobian)
        cost = residuals @ residuals + weight_decay * weights @ weights
        hessian = jacobian.T @ jacobian
        gradient = jacobian.T @ residuals + weight_decay * weights
        while True:
            step = np.linalg.solve(hessian + (weight_decay + damping) * np.eye(len(weights)), gradient)
            trial_weights = weights - step
            residuals, jacobian = compute_residuals(trial_weights)
            cost_reduction = cost - residuals @ residuals - weight_decay * trial_weights @ trial_weights
            if cost_reduction > 0:
                break
            damping *= DAMPING_FACTOR
            if damping > MAX_DAMPING:
                return OptimizationResult(weights, mse_history)
        weights = trial_weights
        damping /= DAMPING_FACTOR
        mse_history.append(compute_mse(residuals))
        if cost_reduction < CONVERGENCE_TOLERANCE * cost:
            break
    return OptimizationResult(weights, mse_history)

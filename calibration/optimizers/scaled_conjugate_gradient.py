"""Scaled conjugate gradient, which needs neither a linear solve nor a line search (Møller 1993)."""

from typing import NamedTuple

import numpy as np

from .least_squares import CONVERGENCE_TOLERANCE, OptimizationResult, ResidualFunction, compute_mse

MAX_EPOCH_COUNT = 2000
FINITE_DIFFERENCE_STEP = 1e-5  # for the curvature along the search direction
INITIAL_DAMPING = 1e-6
DAMPING_DIVISOR = 4
# The gain ratio is the actual cost reduction over the reduction that the quadratic model predicts.
HIGH_GAIN_RATIO = 0.75
LOW_GAIN_RATIO = 0.25


class _Iterate(NamedTuple):
    weights: np.ndarray
    half_cost: float
    negative_gradient: np.ndarray  # of `half_cost`
    mse: float


def _evaluate_cost(compute_residuals: ResidualFunction, weights: np.ndarray) -> _Iterate:
    residuals, jacobian = compute_residuals(weights)
    half_cost = float(residuals @ residuals + weights @ weights) / 2
    return _Iterate(weights, half_cost, -(jacobian.T @ residuals + weights), compute_mse(residuals))


def minimize_scaled_conjugate_gradient(
    compute_residuals: ResidualFunction, initial_weights: np.ndarray
) -> OptimizationResult:
    """Minimize the regularized least-squares cost, starting from `initial_weights`."""
    current = _evaluate_cost(compute_residuals, initial_weights)
    direction = current.negative_gradient
    damping = INITIAL_DAMPING
    mse_history = [current.mse]
    for iteration in range(1, MAX_EPOCH_COUNT + 1):
        # The regularizer contributes a curvature of 1 in every direction, so the gradient bounds the remaining gain.
        if current.negative_gradient @ current.negative_gradient <= 2 * CONVERGENCE_TOLERANCE * current.half_cost:
            break

        squared_norm = direction @ direction
        slope = direction @ current.negative_gradient
        probe_step = FINITE_DIFFERENCE_STEP / np.sqrt(squared_norm)
        probe = _evaluate_cost(compute_residuals, current.weights + probe_step * direction)
        curvature = direction @ (current.negative_gradient - probe.negative_gradient) / probe_step
        if curvature + damping * squared_norm <= 0:
            damping = -2 * curvature / squared_norm
        curvature += damping * squared_norm

        trial = _evaluate_cost(compute_residuals, current.weights + slope / curvature * direction)
        gain_ratio = 2 * curvature * (current.half_cost - trial.half_cost) / slope**2
        if gain_ratio >= 0:
            is_restart = iteration % len(initial_weights) == 0
            gradient_change = trial.negative_gradient - current.negative_gradient
            beta = 0 if is_restart else trial.negative_gradient @ gradient_change / slope
            direction = trial.negative_gradient + beta * direction
            current = trial
            mse_history.append(current.mse)

        if gain_ratio >= HIGH_GAIN_RATIO:
            damping /= DAMPING_DIVISOR
        elif gain_ratio < LOW_GAIN_RATIO:
            damping += curvature * (1 - gain_ratio) / squared_norm
    return OptimizationResult(current.weights, mse_history)

"""Estimate the delay between a moving target and the measured gaze, and find the frames that follow the target."""

from typing import NamedTuple

import numpy as np

MIN_LAG_S = -0.1  # the eyes can anticipate a predictable path
MAX_LAG_S = 0.6
LAG_STEP_S = 0.01
MAX_GAP_S = 0.5  # the target's position is not interpolated across a longer interval between frames
MIN_FRAME_COUNT = 30
MAX_DEVIATION_DIAGONALS = 0.15  # from the target, before any fit
OUTLIER_THRESHOLD_STDS = 3.5
MIN_STD_DIAGONALS = 0.003
MAD_TO_STD = 1.4826
TRIMMED_FRACTION = 0.3
TRIMMED_ITERATION_COUNT = 3
REFINEMENT_ITERATION_COUNT = 3


class LagEstimate(NamedTuple):
    """The delay of the gaze behind the target, and the frames that support it."""

    lag_s: float
    inliers: np.ndarray  # (n,) bool: the frames in smooth pursuit


def delay_path(times_s: np.ndarray, targets_px: np.ndarray, lag_s: float) -> np.ndarray:
    """Return the target's positions (n, 2) at `times_s - lag_s`, interpolated linearly."""
    return np.column_stack([np.interp(times_s - lag_s, times_s, axis_px) for axis_px in targets_px.T])


def find_known_history(times_s: np.ndarray) -> np.ndarray:
    """Return a mask of the frames whose preceding `MAX_LAG_S` of the path is known. It excludes the pursuit's onset."""
    is_run_start = np.diff(times_s, prepend=-np.inf) > MAX_GAP_S
    run_starts_s = np.maximum.accumulate(np.where(is_run_start, times_s, -np.inf))
    return times_s - run_starts_s >= MAX_LAG_S


def estimate_lag(
    times_s: np.ndarray, targets_px: np.ndarray, gaze_px: np.ndarray, diagonal_px: float
) -> LagEstimate | None:
    """Return the lag that minimizes the residual between the gaze and a polynomial of the delayed target position.

    The polynomial absorbs the spatial error of the mapping that produced `gaze_px`. Fitting alternates with the
    rejection of outliers (off-target fixations, partial blinks) and saccades.

    Args:
        times_s: (n,) increasing capture times.
        targets_px: (n, 2) the target's position at each capture time.
        gaze_px: (n, 2) the gaze, NaN where there is none.
        diagonal_px: the screen's diagonal.

    Returns:
        None if fewer than `MIN_FRAME_COUNT` frames follow the target, or if the cost has no minimum between
        `MIN_LAG_S` and `MAX_LAG_S`.
    """
    targets = (targets_px - targets_px.mean(axis=0)) / diagonal_px
    gaze = (gaze_px - targets_px.mean(axis=0)) / diagonal_px
    candidates = find_known_history(times_s) & np.isfinite(gaze).all(axis=1)
    deviations = gaze - delay_path(times_s, targets, (MIN_LAG_S + MAX_LAG_S) / 2)
    candidates &= np.linalg.norm(deviations, axis=1) < MAX_DEVIATION_DIAGONALS

    if candidates.sum() < MIN_FRAME_COUNT:
        return None

    # Least trimmed squares with an affine model comes first: a quadratic one could absorb a long off-target fixation.
    inliers = candidates
    lag_s = MIN_LAG_S
    for _ in range(TRIMMED_ITERATION_COUNT):
        lag_s = _search_lag(times_s, targets, gaze, inliers, degree=1)
        residuals = _compute_residuals(delay_path(times_s, targets, lag_s), gaze, inliers, degree=1)
        distances = np.linalg.norm(residuals, axis=1)
        inliers = candidates & (distances <= np.quantile(distances[candidates], 1 - TRIMMED_FRACTION))
    for _ in range(REFINEMENT_ITERATION_COUNT):
        lag_s = _search_lag(times_s, targets, gaze, inliers, degree=2)
        residuals = _compute_residuals(delay_path(times_s, targets, lag_s), gaze, inliers, degree=2)
        inliers = candidates & ~_find_outliers(residuals, inliers)
    inliers &= ~_find_saccades(gaze - delay_path(times_s, targets, lag_s), inliers)
    if inliers.sum() < MIN_FRAME_COUNT or not MIN_LAG_S < lag_s < MAX_LAG_S:
        return None
    return LagEstimate(lag_s, inliers)


def _compute_residuals(targets: np.ndarray, gaze: np.ndarray, inliers: np.ndarray, degree: int) -> np.ndarray:
    """Return the residuals (n, 2) of a least-squares polynomial from `targets` to `gaze`, fitted to `inliers`."""
    x, y = targets.T
    design = np.column_stack([x**i * y**j for i in range(degree + 1) for j in range(degree + 1 - i)])
    coefficients = np.linalg.lstsq(design[inliers], gaze[inliers])[0]
    return gaze - design @ coefficients


def _search_lag(times_s: np.ndarray, targets: np.ndarray, gaze: np.ndarray, inliers: np.ndarray, degree: int) -> float:
    """Return the lowest-cost lag on a grid, refined by parabolic interpolation unless it is a bound."""
    lags_s = np.linspace(MIN_LAG_S, MAX_LAG_S, round((MAX_LAG_S - MIN_LAG_S) / LAG_STEP_S) + 1)
    costs = []
    for lag_s in lags_s:
        residuals = _compute_residuals(delay_path(times_s, targets, lag_s), gaze, inliers, degree)
        # The Gaussian negative log-likelihood with one unknown variance per axis: the noisier axis counts less.
        costs.append(np.log(np.square(residuals[inliers]).mean(axis=0) + MIN_STD_DIAGONALS**2).sum())
    index = int(np.argmin(costs))
    if index in (0, len(lags_s) - 1):
        return float(lags_s[index])
    previous_cost, min_cost, next_cost = costs[index - 1 : index + 2]
    offset_steps = (previous_cost - next_cost) / (2 * (previous_cost - 2 * min_cost + next_cost))
    return float(lags_s[index] + LAG_STEP_S * offset_steps)


def _find_outliers(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Return a mask of the `values` (n, 2) that are far from zero, in robust deviations of `values[reference]`."""
    stds = np.maximum(MAD_TO_STD * np.median(abs(values[reference]), axis=0), MIN_STD_DIAGONALS)
    return np.linalg.norm(values / stds, axis=1) > OUTLIER_THRESHOLD_STDS


def _find_saccades(position_errors: np.ndarray, inliers: np.ndarray) -> np.ndarray:
    """Return a mask of the frames on either side of a jump in `position_errors` (n, 2)."""
    inlier_pairs = inliers[:-1] & inliers[1:]
    if not inlier_pairs.any():
        return np.zeros_like(inliers)
    jumps = _find_outliers(np.diff(position_errors, axis=0), inlier_pairs)
    return np.append(jumps, False) | np.insert(jumps, 0, False)

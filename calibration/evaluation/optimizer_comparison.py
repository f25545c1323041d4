"""A comparison of the optimizers on one recording, as in the calibration paper but on held-out targets."""

import itertools
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import CalibrationError
from ..model.gaze_model import fit_gaze_model
from ..optimizers import OPTIMIZERS, OptimizationResult
from ..screen import Screen
from ..target_samples import Dot
from .cross_validation import compute_mean_error_px, compute_mean_gaze, predict_held_out_gaze

_GRID_SIZES = (2, 3)


class OptimizerBenchmark(NamedTuple):
    """The result of one optimizer on one grid. An error is the mean distance from a target to the mean gaze on it."""

    target_count: int
    optimizer_name: str
    optimization_results: list[OptimizationResult]  # one per calibrated gaze estimate
    elapsed_s: float
    training_error_px: float
    held_out_error_px: float
    held_out_count: int
    is_cross_validated: bool  # the recording has no other targets, so each training target was held out in turn

    @property
    def epoch_count(self) -> int:
        """Return the largest epoch count of any regressor."""
        return max(result.epoch_count for result in self.optimization_results)


def select_grid_indices(targets_px: np.ndarray, grid_size: int) -> list[int]:
    """Return the indices of the `targets_px` nearest to a `grid_size` x `grid_size` grid over their bounding box."""
    indices: list[int] = []
    xs, ys = np.linspace(targets_px.min(axis=0), targets_px.max(axis=0), grid_size).T
    for point_px in itertools.product(xs, ys):
        distances_px = np.linalg.norm(targets_px - point_px, axis=1)
        distances_px[indices] = np.inf
        indices.append(int(distances_px.argmin()))
    return indices


def compare_optimizers(dots: Sequence[Dot], screen: Screen) -> list[OptimizerBenchmark]:
    """Return a benchmark of each optimizer on 4 of the `dots`, and on 9 if there are enough.

    Raises:
        CalibrationError: If fewer than 4 calibration targets have samples.
    """
    static_dots = [dot for dot in dots if len(dot.rows) and not dot.moving]
    positions_px = np.unique([dot.target_px for dot in static_dots if not dot.validation], axis=0)
    benchmarks = []
    for grid_size in _GRID_SIZES:
        if len(positions_px) < grid_size**2:
            break
        grid_px = {(x, y) for x, y in positions_px[select_grid_indices(positions_px, grid_size)].tolist()}
        training_dots = [dot for dot in static_dots if dot.target_px in grid_px and not dot.validation]
        test_dots = [dot for dot in static_dots if dot.target_px not in grid_px]
        for optimizer_name in OPTIMIZERS:
            benchmarks.append(_benchmark_optimizer(optimizer_name, grid_size**2, training_dots, test_dots, screen))
    if not benchmarks:
        raise CalibrationError(f"The eyes were open and on only {len(positions_px)} of the dots. A comparison needs 4.")
    return benchmarks


def _benchmark_optimizer(
    optimizer_name: str, target_count: int, training_dots: Sequence[Dot], test_dots: Sequence[Dot], screen: Screen
) -> OptimizerBenchmark:
    results: list[OptimizationResult] = []
    start_s = time.perf_counter()
    gaze_model = fit_gaze_model(training_dots, screen, optimizer_name, results.append)
    elapsed_s = time.perf_counter() - start_s

    training_gaze_px = [compute_mean_gaze(dot, gaze_model) for dot in training_dots]
    if test_dots:
        held_out_gaze_px = np.array([compute_mean_gaze(dot, gaze_model) for dot in test_dots])
    else:
        held_out_gaze_px = predict_held_out_gaze(training_dots, gaze_model)
    held_out_dots = test_dots or training_dots
    return OptimizerBenchmark(
        target_count=target_count,
        optimizer_name=optimizer_name,
        optimization_results=results,
        elapsed_s=elapsed_s,
        training_error_px=compute_mean_error_px(training_dots, training_gaze_px),
        held_out_error_px=compute_mean_error_px(held_out_dots, held_out_gaze_px),
        held_out_count=len(held_out_dots),
        is_cross_validated=not test_dots,
    )

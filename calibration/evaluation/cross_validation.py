"""The error of a gaze model, measured only on targets that it was not fitted to."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ..model.gaze_model import GazeModel, fit_gaze_model
from ..model.geometry import compute_head_position_mm
from ..target_samples import Dot

MAX_FOLD_COUNT = 9
FAILED_TARGET_ERROR_DIAGONALS = 0.1
POOR_ERROR_DIAGONALS = 0.12


@dataclass(frozen=True)
class Quality:
    """The error of a calibration: the mean distance from each held-out target to the mean gaze on it.

    `str()` returns a summary for the user.

    Attributes:
        error_px: The error in screen pixels.
        error_percent: The error as a percentage of the screen's diagonal.
        error_deg: The error in degrees, or None if the screen's physical size is unknown. It is approximate,
            since the viewing distance may be an estimate.
        dots: The number of targets that were evaluated.
        validated: True if those were validation targets, and False for cross-validation on the calibration targets.
    """

    error_px: float
    error_percent: float
    error_deg: float | None
    dots: int
    validated: bool

    @property
    def is_poor(self) -> bool:
        """Return whether the error exceeds 12% of the screen's diagonal."""
        return self.error_percent > 100 * POOR_ERROR_DIAGONALS

    @override
    def __str__(self) -> str:
        angle = "" if self.error_deg is None else f", about {self.error_deg:.1f} degrees"
        method = "validation dots" if self.validated else "dots, each left out in turn"
        return f"{self.error_px:.0f} px ({self.error_percent:.1f}% of the diagonal{angle}) on {self.dots} {method}"


def compute_valid_gaze(dot: Dot, gaze_model: GazeModel) -> np.ndarray:
    """Return the gaze (n, 2), in pixels, for the rows of `dot` in which a calibrated eye is visible."""
    gaze_px = gaze_model(dot.rows)
    return gaze_px[~np.isnan(gaze_px[:, 0])]


def compute_mean_gaze(dot: Dot, gaze_model: GazeModel) -> np.ndarray:
    """Return the mean (2,) of `compute_valid_gaze`, or NaN if `dot` has no valid gaze."""
    gaze_px = compute_valid_gaze(dot, gaze_model)
    return gaze_px.mean(axis=0) if len(gaze_px) else np.full(2, np.nan)


def compute_error_px(dot: Dot, gaze_model: GazeModel) -> float:
    """Return the distance from the target of `dot` to its mean gaze, or NaN if it has no valid gaze."""
    return math.dist(compute_mean_gaze(dot, gaze_model), dot.target_px)


def compute_mean_error_px(dots: Sequence[Dot], gaze_px: ArrayLike) -> float:
    """Return the mean distance from the targets of `dots` to `gaze_px` (dots, 2), ignoring NaN."""
    return float(np.nanmean(_compute_errors_px(dots, gaze_px)))


def generate_folds(dots: Sequence[Dot]) -> Iterator[tuple[list[int], list[Dot]]]:
    """Yield the indices of the held-out `dots`, and the remaining training dots, for each cross-validation fold.

    Dots at the same position are in the same fold. Validation dots and dots without rows are in none.
    """
    indices = [index for index, dot in enumerate(dots) if len(dot.rows) and not dot.validation]
    positions_px = dict.fromkeys(dots[index].target_px for index in indices)
    fold_by_position = {position_px: rank % MAX_FOLD_COUNT for rank, position_px in enumerate(positions_px)}
    for fold in range(min(len(positions_px), MAX_FOLD_COUNT)):
        held_out_indices = [index for index in indices if fold_by_position[dots[index].target_px] == fold]
        training_dots = [dots[index] for index in indices if fold_by_position[dots[index].target_px] != fold]
        yield held_out_indices, training_dots


def predict_held_out_gaze(dots: Sequence[Dot], gaze_model: GazeModel, segments: Sequence[Dot] = ()) -> np.ndarray:
    """Return the mean gaze (dots, 2) on each of `dots`, from a model that was not fitted to its position.

    Pursuit `segments` are training data in every fold, and are never evaluated.
    """
    gaze_px = np.array([compute_mean_gaze(dot, gaze_model) for dot in dots])
    for held_out_indices, training_dots in generate_folds(dots):
        fold_model = fit_gaze_model([*training_dots, *segments], gaze_model.screen, gaze_model.optimizer_name)
        gaze_px[held_out_indices] = [compute_mean_gaze(dots[index], fold_model) for index in held_out_indices]
    return gaze_px


def measure_quality(dots: Sequence[Dot], gaze_model: GazeModel, segments: Sequence[Dot] = ()) -> Quality:
    """Return the error of `gaze_model` on the validation `dots`, or by cross-validation if there are none."""
    screen = gaze_model.screen
    usable_dots = [dot for dot in dots if gaze_model.can_map(dot.rows)]
    evaluated_dots = [dot for dot in usable_dots if dot.validation] or usable_dots
    error_px = compute_mean_error_px(evaluated_dots, predict_held_out_gaze(evaluated_dots, gaze_model, segments))
    error_deg = None
    if screen.size_mm:
        head_positions_mm = compute_head_position_mm(np.vstack([dot.rows for dot in evaluated_dots]))
        distance_mm = screen.distance_mm or np.median(np.linalg.norm(head_positions_mm, axis=1))
        error_mm = error_px * screen.size_mm[0] / screen.size_px[0]
        error_deg = float(np.degrees(np.arctan(error_mm / distance_mm)))
    return Quality(
        error_px=error_px,
        error_percent=100 * error_px / screen.diagonal_px,
        error_deg=error_deg,
        dots=len(evaluated_dots),
        validated=evaluated_dots[0].validation,
    )


def find_failed_dots(dots: Sequence[Dot], gaze_px: np.ndarray, diagonal_px: float, min_frame_count: int) -> list[int]:
    """Return the indices of the `dots` to repeat: those with too few rows, or with `gaze_px` far from the target.

    A held-out corner always has a large extrapolation error. While the validation error is low, a calibration dot
    therefore fails only if its error is also over twice the median.
    """
    errors = _compute_errors_px(dots, gaze_px) / diagonal_px
    is_validation = np.array([dot.validation for dot in dots])
    validation_errors = errors[is_validation & ~np.isnan(errors)]
    thresholds = np.full(len(dots), FAILED_TARGET_ERROR_DIAGONALS)
    if len(validation_errors) and validation_errors.mean() < FAILED_TARGET_ERROR_DIAGONALS / 2:
        median_error = float(np.nanmedian(errors[~is_validation]))
        thresholds[~is_validation] = max(FAILED_TARGET_ERROR_DIAGONALS, 2 * median_error)
    return [
        index for index, dot in enumerate(dots) if len(dot.rows) < min_frame_count or errors[index] > thresholds[index]
    ]


def _compute_errors_px(dots: Sequence[Dot], gaze_px: ArrayLike) -> np.ndarray:
    return np.linalg.norm(np.asarray(gaze_px) - np.array([dot.target_px for dot in dots]), axis=1)

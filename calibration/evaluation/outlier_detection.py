"""Detection of calibration targets that the person did not fixate."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import CalibrationError
from ..features import FeatureBatch
from ..model.gaze_model import GazeModel, fit_gaze_model
from ..model.observations import Observations
from ..screen import Screen
from ..target_samples import Dot, select_training_dots
from .correlation import compute_correlation
from .cross_validation import compute_error_px, generate_folds

MIN_ZOOM = 0.12  # the measured eye rotation, as a fraction of the rotation that the targets require
MIN_CORRELATION = (0.7, 0.3)  # between the gaze and the targets, in x and y
MIN_OUTLIER_ERROR_DIAGONALS = 0.15
MIN_OUTLIER_COST_RATIO = 12  # the cost that an outlier adds, over the mean cost of the other targets
MIN_ALTERNATIVE_COST_FRACTION = 0.8  # among four targets, another with nearly the same cost may be the outlier
MAX_OUTLIER_COUNT = 12
MAX_GLANCE_FRAME_COUNT = 2  # so few frames cannot distinguish a glance or a partial blink from looking away

_TARGETS_PER_OUTLIER = 4
_AMBIGUOUS_TARGET_COUNT = 4
_OPTIMIZER_NAME = "lm"  # its noise variance is fixed, so it cannot absorb an outlier as additional noise


class OutlierTargetError(CalibrationError):
    """An error raised when the gaze followed all targets except those of `dots`."""

    def __init__(self, dots: Sequence[Dot]) -> None:
        positions = " or ".join("{:g}, {:g}".format(*dot.target_px) for dot in dots)
        super().__init__(f"The eyes looked away during the dot at {positions}. Look at each dot until it moves on.")
        self.dots = dots


class _Outlier(NamedTuple):
    dot: Dot
    alternatives: list[Dot]  # dots that explain the cost nearly as well
    added_cost: float


class _Candidate(NamedTuple):
    zoom: float  # of the model without this dot
    added_cost: float
    dot_index: int


def reject_outlier_targets(dots: Sequence[Dot], screen: Screen) -> list[Dot]:
    """Return `dots`, with the rows removed from outliers that have at most `MAX_GLANCE_FRAME_COUNT` frames.

    Raises:
        OutlierTargetError: If an outlier has more frames.
        CalibrationError: If the gaze did not follow the remaining targets.
    """
    outliers, gaze_model = _find_outliers(select_training_dots(dots), screen)
    outlier_dots = {outlier.dot for outlier in outliers}
    accepted_dots = [dataclasses.replace(dot, rows=dot.rows[:0]) if dot in outlier_dots else dot for dot in dots]
    if not _is_following_targets(select_training_dots(accepted_dots), gaze_model):
        raise CalibrationError(
            "The eyes did not follow the dots, as far as they could be measured. Look at each dot until it moves on, "
            "and make sure that the eyes are well lit and that the camera's image is not mirrored."
        )

    unfixated_dots = []
    for outlier in outliers:
        if len(outlier.dot.rows) > MAX_GLANCE_FRAME_COUNT:
            unfixated_dots += [outlier.dot, *outlier.alternatives]
    if unfixated_dots:
        raise OutlierTargetError(unfixated_dots)
    return accepted_dots


def _is_following_targets(dots: Sequence[Dot], gaze_model: GazeModel) -> bool:
    if gaze_model.zoom < MIN_ZOOM:
        return False
    estimate_index = gaze_model.main_estimate_index
    observations = Observations.from_dots(dots, estimate_index)
    gaze = FeatureBatch(observations.rows).get_gaze(estimate_index) * (-1, 1)  # the image's x opposes the screen's
    return not (compute_correlation(gaze, observations.targets_px) < MIN_CORRELATION).any()


def _find_outliers(dots: Sequence[Dot], screen: Screen) -> tuple[list[_Outlier], GazeModel]:
    """Return the outliers among `dots`, and the gaze model of the inliers.

    Outliers mask each other. Up to a quarter of `dots` are therefore removed greedily, and then restored in reverse
    order until one adds a significant cost.
    """
    inliers = list(dots)
    gaze_model = fit_gaze_model(inliers, screen, _OPTIMIZER_NAME)
    outliers: list[_Outlier] = []
    while len(outliers) < min(len(dots) // _TARGETS_PER_OUTLIER, MAX_OUTLIER_COUNT):
        candidates = _rank_candidates(inliers, gaze_model)
        if not candidates:
            break
        inliers.remove(candidates[0])
        previous_cost = gaze_model.cost
        gaze_model = fit_gaze_model(inliers, screen, _OPTIMIZER_NAME)
        alternatives = candidates[1:] if len(dots) == _AMBIGUOUS_TARGET_COUNT else []
        outliers.append(_Outlier(candidates[0], alternatives, previous_cost - gaze_model.cost))

    while outliers and outliers[-1].added_cost < MIN_OUTLIER_COST_RATIO * max(gaze_model.cost / len(inliers), 1):
        inliers.append(outliers.pop().dot)
        gaze_model = fit_gaze_model(inliers, screen, _OPTIMIZER_NAME)
    return outliers, gaze_model


def _rank_candidates(dots: Sequence[Dot], gaze_model: GazeModel) -> list[Dot]:
    """Return the `dots` with a large held-out error that add the most cost to `gaze_model`, or nearly as much."""
    screen = gaze_model.screen
    candidates = []
    for held_out_indices, training_dots in generate_folds(dots):
        fold_model = fit_gaze_model(training_dots, screen, _OPTIMIZER_NAME)
        errors_px = [np.nan_to_num(compute_error_px(dots[index], fold_model)) for index in held_out_indices]
        max_error_px, dot_index = max(zip(errors_px, held_out_indices, strict=True))
        if max_error_px > MIN_OUTLIER_ERROR_DIAGONALS * screen.diagonal_px and fold_model.zoom > MIN_ZOOM:
            candidates.append(_Candidate(fold_model.zoom, gaze_model.cost - fold_model.cost, dot_index))

    min_cost = MIN_ALTERNATIVE_COST_FRACTION * max((candidate.added_cost for candidate in candidates), default=0)
    candidates.sort(reverse=True)  # the largest zoom comes first, since an underestimated zoom magnifies errors
    return [dots[candidate.dot_index] for candidate in candidates if candidate.added_cost >= min_cost]

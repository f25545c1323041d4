"""Refinement of a profile with the frames in which the eyes followed a moving target."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from .evaluation.cross_validation import (
    compute_mean_error_px,
    compute_mean_gaze,
    measure_quality,
    predict_held_out_gaze,
)
from .model.gaze_model import fit_gaze_model
from .profile import Profile
from .pursuit.result import Pursuit
from .pursuit.segments import PursuitFrame, extract_segments
from .target_samples import Dot, select_training_dots

MAX_OFFSET_DIAGONALS = 0.02
MAX_OFFSET_STANDARD_ERRORS = 3


def refine_with_pursuit(profile: Profile, static_dots: Sequence[Dot], frames: Sequence[PursuitFrame]) -> Profile:
    """Return `profile`, which was fitted to `static_dots`, with the result of `frames` as its `pursuit`.

    The gaze model changes only if the eyes followed the target, and the segments agree with the static calibration
    targets and lower the leave-one-out error on them. Validation targets take no part in that decision, so their
    error stays unbiased.
    """
    pursuit = extract_segments(profile.gaze_model, frames)
    if not pursuit.segments:
        return dataclasses.replace(profile, pursuit=pursuit)

    training_dots = select_training_dots(profile.dots)
    if _has_systematic_offset(profile, training_dots, pursuit.segments):
        return dataclasses.replace(profile, pursuit=Pursuit("inconsistent", pursuit.lag_s))

    gaze_model = fit_gaze_model([*training_dots, *pursuit.segments], profile.screen, profile.gaze_model.optimizer_name)
    static_gaze_px = predict_held_out_gaze(training_dots, profile.gaze_model)
    refined_gaze_px = predict_held_out_gaze(training_dots, gaze_model, pursuit.segments)
    if not compute_mean_error_px(training_dots, refined_gaze_px) < compute_mean_error_px(training_dots, static_gaze_px):
        return dataclasses.replace(profile, pursuit=Pursuit("no_improvement", pursuit.lag_s))

    quality = measure_quality(static_dots, gaze_model, pursuit.segments)
    return dataclasses.replace(profile, gaze_model=gaze_model, quality=quality, pursuit=pursuit)


def _has_systematic_offset(profile: Profile, static_dots: Sequence[Dot], segments: Sequence[Dot]) -> bool:
    """Return whether a gaze model fitted to `segments` alone has a significant mean residual on `static_dots`.

    The leave-one-out test cannot detect this among four targets, where extrapolation dominates its error.
    """
    gaze_model = fit_gaze_model(segments, profile.screen, profile.gaze_model.optimizer_name)
    residuals_px = np.array([compute_mean_gaze(dot, gaze_model) - dot.target_px for dot in static_dots])
    residuals_px = residuals_px[np.isfinite(residuals_px[:, 0])]
    if len(residuals_px) < 2:  # the two steps measured different eyes
        return True
    standard_error_px = np.sqrt(residuals_px.var(axis=0, ddof=1).sum() / len(residuals_px))
    limit_px = max(MAX_OFFSET_DIAGONALS * profile.screen.diagonal_px, MAX_OFFSET_STANDARD_ERRORS * standard_error_px)
    return bool(np.linalg.norm(residuals_px.mean(axis=0)) > limit_px)

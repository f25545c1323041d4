"""Fitting and refitting of profiles."""

import dataclasses
from collections.abc import Sequence

from .errors import CalibrationError
from .evaluation.cross_validation import measure_quality
from .evaluation.outlier_detection import reject_outlier_targets
from .features import MONOCULAR_INDICES, FeatureBatch
from .model.gaze_model import fit_gaze_model
from .optimizers import DEFAULT_OPTIMIZER
from .profile import Profile, Setup, create_timestamp
from .screen import Screen
from .target_samples import Dot, select_training_dots
from .targets import spans_area


def fit_profile(
    name: str, dots: Sequence[Dot], screen: Screen, setup: Setup, trainer: str = DEFAULT_OPTIMIZER
) -> Profile:
    """Fit a gaze model to the samples of a calibration, and measure its error on held-out targets.

    Args:
        name: The name of the profile.
        dots: The calibration and validation targets, with their samples.
        screen: The screen that displayed the targets.
        setup: The configuration with which the samples were captured.
        trainer: The optimizer: "br", "lm" or "scg".

    Returns:
        The profile. A target whose one or two samples are outliers has no rows in `Profile.dots`.

    Raises:
        CalibrationError: If too few targets have samples, or if the gaze did not follow the targets.
        ValueError: If `trainer` is unknown.
    """
    _check_coverage(dots, screen)
    accepted_dots = reject_outlier_targets(dots, screen)
    gaze_model = fit_gaze_model(select_training_dots(accepted_dots), screen, trainer)
    # The rejected samples were selected for their large error, so a metric without them would be biased low.
    quality = measure_quality(dots, gaze_model)
    return Profile(name, create_timestamp(), setup, tuple(accepted_dots), gaze_model, quality)


def refit_profile(profile: Profile, optimizer_name: str | None) -> Profile:
    """Return `profile` fitted to the same samples with `optimizer_name`. None selects its current optimizer."""
    if optimizer_name is None or optimizer_name == profile.gaze_model.optimizer_name:
        return profile
    training_dots = [*select_training_dots(profile.dots), *profile.pursuit_segments]
    gaze_model = fit_gaze_model(training_dots, profile.screen, optimizer_name)
    quality = measure_quality(profile.dots, gaze_model, profile.pursuit_segments)
    if profile.drift:
        gaze_model = gaze_model.shift_to_target(profile.drift)
    return dataclasses.replace(profile, gaze_model=gaze_model, quality=quality, validation=None)


def replace_viewing_distance(profile: Profile, distance_mm: float | None) -> Profile:
    """Return `profile` with `distance_mm` as its screen's distance. None retains the current distance."""
    screen = dataclasses.replace(profile.screen, distance_mm=distance_mm or profile.screen.distance_mm)
    return dataclasses.replace(profile, gaze_model=dataclasses.replace(profile.gaze_model, screen=screen))


def _check_coverage(dots: Sequence[Dot], screen: Screen) -> None:
    """Raise `CalibrationError` unless at least one eye was visible on targets that span an area."""
    target_count = sum(not dot.validation for dot in dots)
    training_dots = select_training_dots(dots)
    if not spans_area([dot.target_px for dot in training_dots], screen):
        raise CalibrationError(
            f"Open eyes were seen on only {len(training_dots)} of the {target_count} dots, which is too few."
        )
    for estimate_index in MONOCULAR_INDICES:
        targets_px = [
            dot.target_px for dot in training_dots if FeatureBatch(dot.rows).has_estimate(estimate_index).any()
        ]
        if spans_area(targets_px, screen):
            return
    raise CalibrationError(f"Neither eye was visible on enough of the {target_count} dots. Keep them uncovered.")

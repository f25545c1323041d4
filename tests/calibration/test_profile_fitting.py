import dataclasses
import itertools

import numpy as np
import pytest
from eyecontact.calibration import CalibrationError, fit_profile
from eyecontact.calibration.features import EYE_NAMES, FIELD_NAMES
from support.calibration_samples import occlude_eye_in_dot, select_pattern_dots
from support.gaze import SCREEN


def test_fit_profile_uses_validation_dots_only_for_quality(profile):
    dots = [dataclasses.replace(dot, target_px=(5, 5)) if dot.validation else dot for dot in profile.dots]
    fitted = fit_profile("test", dots, SCREEN, profile.setup)
    np.testing.assert_array_equal(fitted.gaze_model(dots[0].rows), profile.gaze_model(dots[0].rows))
    assert fitted.quality.is_poor
    assert not profile.quality.is_poor


def test_fit_profile_cross_validates_without_validation_dots(profile):
    dots = [dot for dot in profile.dots if not dot.validation]
    fitted = fit_profile("test", dots, SCREEN, profile.setup)
    training_errors_px = [np.linalg.norm(fitted.gaze_model(dot.rows).mean(axis=0) - dot.target_px) for dot in dots]
    assert not fitted.quality.validated
    assert fitted.quality.error_px > np.mean(training_errors_px)


@pytest.mark.parametrize("eye_index", range(2))
def test_fit_profile_excludes_eye_that_does_not_move(profile, eye_index):
    is_constant = [field_name.startswith(EYE_NAMES[eye_index]) for field_name in FIELD_NAMES]
    constant_row = profile.dots[0].rows[0]
    dots = [dataclasses.replace(dot, rows=np.where(is_constant, constant_row, dot.rows)) for dot in profile.dots]
    fitted = fit_profile("test", dots, SCREEN, profile.setup)
    assert [regressor is None for regressor in fitted.gaze_model.regressors] == [True, eye_index == 0, eye_index == 1]
    assert fitted.quality.error_percent < 5


@pytest.mark.parametrize("dot_indices", list(itertools.permutations(range(4), 2)), ids=str)
def test_fit_profile_accepts_four_targets_when_each_eye_is_occluded_on_one(profile, dot_indices):
    dots = select_pattern_dots(profile, 4)
    for eye_index, dot_index in enumerate(dot_indices):
        dots[dot_index] = occlude_eye_in_dot(dots[dot_index], eye_index)
    assert not fit_profile("test", [*dots, *profile.dots[9:]], SCREEN, profile.setup).quality.is_poor


def test_fit_profile_rejects_two_targets_per_eye(profile):
    dots = [occlude_eye_in_dot(dot, index % 2) for index, dot in enumerate(select_pattern_dots(profile, 4))]
    with pytest.raises(CalibrationError, match="Neither eye"):
        fit_profile("test", dots, SCREEN, profile.setup)


def test_fit_profile_estimates_zoom_of_small_screen_with_unknown_size(profile):
    """The eyes rotate a third as far as they would on a screen of the default size."""
    mean_row = np.vstack([dot.rows for dot in profile.dots]).mean(axis=0)
    dots = [dataclasses.replace(dot, rows=mean_row + (dot.rows - mean_row) / 3) for dot in profile.dots]
    fitted = fit_profile("test", dots, dataclasses.replace(SCREEN, size_mm=None), profile.setup)
    assert fitted.gaze_model.zoom == pytest.approx(0.3, abs=0.07)
    assert fitted.quality.error_percent < profile.quality.error_percent + 1.5

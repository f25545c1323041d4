import dataclasses
import itertools

import numpy as np
import pytest
from eyecontact.calibration import CalibrationError, calibration_targets, fit_profile
from eyecontact.calibration.evaluation.outlier_detection import OutlierTargetError
from eyecontact.calibration.profile_fitting import refit_profile
from support.calibration_samples import occlude_eye_in_dot, select_pattern_dots
from support.gaze import SCREEN

PERMUTATIONS = [
    *list(itertools.permutations(range(4)))[1:],  # all but the identity
    *(np.random.default_rng(seed).permutation(9) for seed in range(10)),
]


def create_dots_with_two_outliers(profile, frame_count):
    """Return 13 calibration dots of `frame_count` rows. Those at the indices 1 and 3 are outliers."""
    dots = [dataclasses.replace(dot, rows=dot.rows[:frame_count], validation=False) for dot in profile.dots]
    for index in (1, 3):
        dots[index] = dataclasses.replace(dots[index], rows=dots[6].rows)
    return dots


def test_outlier_detection_rejects_constant_gaze(profile):
    dots = [dataclasses.replace(dot, rows=profile.dots[0].rows) for dot in profile.dots]
    with pytest.raises(CalibrationError, match="did not follow"):
        fit_profile("test", dots, SCREEN, profile.setup)


@pytest.mark.parametrize("permutation", PERMUTATIONS, ids=str)
def test_outlier_detection_rejects_permuted_targets(profile, permutation):
    dots = select_pattern_dots(profile, len(permutation))
    permuted_dots = [
        dataclasses.replace(dot, rows=dots[index].rows) for dot, index in zip(dots, permutation, strict=True)
    ]
    with pytest.raises(CalibrationError, match=r"did not follow|looked away"):
        fit_profile("test", permuted_dots, SCREEN, profile.setup)


@pytest.mark.parametrize("target_count", [4, 9])
@pytest.mark.parametrize("corner_index", range(4))
def test_outlier_detection_names_unfixated_target(profile, target_count, corner_index):
    x, y = calibration_targets(4, SCREEN)[corner_index]
    dots = [
        dataclasses.replace(dot, rows=profile.dots[0].rows) if dot.target_px == (x, y) else dot
        for dot in select_pattern_dots(profile, target_count)
    ]
    with pytest.raises(OutlierTargetError, match=f"looked away during the dot at .*{x}, {y}"):
        fit_profile("test", dots, SCREEN, profile.setup)


def test_outlier_detection_finds_two_outliers_that_mask_each_other(profile):
    dots = create_dots_with_two_outliers(profile, frame_count=20)
    with pytest.raises(OutlierTargetError) as error_info:
        fit_profile("test", dots, SCREEN, profile.setup)
    assert set(error_info.value.dots) == {dots[1], dots[3]}


def test_outlier_detection_excludes_glances_from_fit_but_not_from_quality(profile):
    fitted = fit_profile("test", create_dots_with_two_outliers(profile, frame_count=1), SCREEN, profile.setup)
    assert [index for index, dot in enumerate(fitted.dots) if not len(dot.rows)] == [1, 3]
    assert fitted.quality.error_px > 2 * refit_profile(fitted, "lm").quality.error_px


def test_outlier_detection_finds_outlier_with_occluded_eye(profile):
    dots = select_pattern_dots(profile, 9)
    dots[1] = occlude_eye_in_dot(dataclasses.replace(dots[1], rows=dots[5].rows), 1)
    with pytest.raises(OutlierTargetError) as error_info:
        fit_profile("test", dots, SCREEN, profile.setup)
    assert list(error_info.value.dots) == [dots[1]]

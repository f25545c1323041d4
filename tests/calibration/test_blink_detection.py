import pytest
from eyecontact.calibration.blink_detection import compute_min_eye_openings, is_blinking
from eyecontact.calibration.features import FeatureBatch
from support.calibration_samples import occlude_eye, occlude_eye_in_dot


@pytest.mark.parametrize(("opening_fraction", "expected"), [(0.7, True), (0.8, False)])
def test_is_blinking_compares_opening_with_calibrated_minimum(profile, opening_fraction, expected):
    row = profile.dots[0].rows[0]
    assert is_blinking(row, FeatureBatch(row).eye_openings / opening_fraction) == expected


def test_is_blinking_ignores_occluded_eye(profile):
    row = occlude_eye(profile.dots[0].rows[0], 1)
    assert not is_blinking(row, FeatureBatch(row).eye_openings * (1, 10))


def test_min_eye_opening_is_zero_for_eye_that_was_never_visible(profile):
    dots = [occlude_eye_in_dot(dot, 0) for dot in profile.dots]
    assert compute_min_eye_openings(dots) == [0, profile.min_eye_openings[1]]

import dataclasses

import numpy as np
import pytest
from eyecontact.calibration.evaluation.cross_validation import find_failed_dots, predict_held_out_gaze
from eyecontact.calibration.model.gaze_model import fit_gaze_model
from support.gaze import SCREEN

MIN_FRAME_COUNT = 5


def test_find_failed_dots_finds_none_in_clean_calibration(profile):
    gaze_px = predict_held_out_gaze(profile.dots, profile.gaze_model)
    assert find_failed_dots(profile.dots, gaze_px, SCREEN.diagonal_px, MIN_FRAME_COUNT) == []


def test_find_failed_dots_finds_unfixated_and_empty_dots(profile):
    dots = list(profile.dots)
    dots[2] = dataclasses.replace(dots[2], rows=dots[6].rows)
    dots[10] = dataclasses.replace(dots[10], rows=dots[10].rows[:0])
    gaze_model = fit_gaze_model([dot for dot in dots if not dot.validation], SCREEN)
    gaze_px = predict_held_out_gaze(dots, gaze_model)
    assert {2, 10} <= set(find_failed_dots(dots, gaze_px, SCREEN.diagonal_px, MIN_FRAME_COUNT))


@pytest.mark.parametrize(("validation_error_px", "expected_indices"), [(20, []), (150, [0, 1, 2, 3])])
def test_find_failed_dots_finds_corners_only_with_high_validation_error(profile, validation_error_px, expected_indices):
    dots = [profile.dots[index] for index in (1, 3, 5, 7, 9, 10, 11, 12)]
    gaze_px = np.array([np.add(dot.target_px, (validation_error_px if dot.validation else 200, 0)) for dot in dots])
    assert find_failed_dots(dots, gaze_px, SCREEN.diagonal_px, MIN_FRAME_COUNT) == expected_indices

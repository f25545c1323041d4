import dataclasses

import numpy as np
import pytest
from eyecontact.calibration import Pursuit, assess_calibration
from eyecontact.calibration.capture_conditions import CaptureConditions
from eyecontact.calibration.evaluation.cross_validation import compute_mean_gaze
from eyecontact.calibration.features import FIELD_NAMES, FeatureBatch


@pytest.fixture
def profile(profile):
    """Return the shared profile, with its targets moved onto the measured gaze so that it has no error pattern."""
    dots = [
        dataclasses.replace(dot, target_px=tuple(compute_mean_gaze(dot, profile.gaze_model))) for dot in profile.dots
    ]
    return set_error(dataclasses.replace(profile, dots=tuple(dots)), 2)


def set_error(profile, error_percent):
    return dataclasses.replace(profile, quality=dataclasses.replace(profile.quality, error_percent=error_percent))


def shift_field(profile, field_name, offset):
    """Add `offset` to one field of the first target's rows."""
    rows = profile.dots[0].rows.copy()
    rows[:, FIELD_NAMES.index(field_name)] += offset
    return dataclasses.replace(profile, dots=(dataclasses.replace(profile.dots[0], rows=rows), *profile.dots[1:]))


def get_first_recommendation(profile, **changes):
    return assess_calibration(dataclasses.replace(profile, **changes)).recommendations[0]


@pytest.mark.parametrize(
    ("error_percent", "grade", "suitability"),
    [(1, "good", "140 px"), (5, "good", "280 px"), (8, "fair", "440 px"), (12.1, "poor", "which side")],
)
def test_assessment_grade_follows_error(profile, error_percent, grade, suitability):
    assessment = assess_calibration(set_error(profile, error_percent))
    assert str(assessment).startswith(f"The calibration is {grade}.\n")
    assert suitability in assessment.suitability


def test_assessment_recommends_only_pursuit_for_clean_calibration(profile):
    (recommendation,) = assess_calibration(profile).recommendations
    assert "--pursuit" in recommendation


def test_assessment_recommends_nothing_for_clean_calibration_with_pursuit(profile):
    assessment = assess_calibration(dataclasses.replace(profile, pursuit=Pursuit("used", 0.1234, profile.dots[:3])))
    assert assessment.details[1:] == ["The moving dot added 3 positions. The gaze lagged it by 123 ms."]


def test_assessment_reports_rejected_pursuit(profile):
    assessment = assess_calibration(dataclasses.replace(profile, pursuit=Pursuit("not_followed")))
    assert "left out: the eyes did not follow it" in str(assessment)
    assert "eyes on the moving dot" in assessment.recommendations[0]


def test_assessment_recommends_nine_targets_instead_of_four(profile):
    assert "--points 9" in get_first_recommendation(profile, dots=(*profile.dots[1:9:2], *profile.dots[9:]))


def test_assessment_reports_underexposure(profile):
    assert "underexposed" in get_first_recommendation(profile, conditions=CaptureConditions(0.05, 30))


def test_assessment_reports_lost_frames(profile):
    assert "45% of the frames" in get_first_recommendation(profile, conditions=CaptureConditions(0.45, 120))


def test_assessment_reports_small_face(profile):
    setup = dataclasses.replace(profile.setup, frame_size_wh=(320, 240))
    assert "Sit closer" in get_first_recommendation(profile, setup=setup)


def test_assessment_names_occluded_eye(profile, monkeypatch):
    def hide_left_eye_in_odd_rows(features):
        row_indices = np.arange(len(features.rows))
        return np.array([np.ones(len(row_indices), bool), row_indices % 2 == 0])

    monkeypatch.setattr(FeatureBatch, "eye_visibility", property(hide_left_eye_in_odd_rows))
    assert "left eye: it was hidden in 50%" in get_first_recommendation(profile)


@pytest.mark.parametrize(("field_name", "offset", "expected"), [("head_x", 0.1, "moved"), ("facing_x", 0.3, "turned")])
def test_assessment_reports_head_motion(profile, field_name, offset, expected):
    assert f"head still: it {expected} by" in get_first_recommendation(shift_field(profile, field_name, offset))


def test_assessment_reports_noisy_samples(profile):
    rows = np.vstack([profile.dots[1].rows, profile.dots[2].rows])
    dots = [dot if dot.validation else dataclasses.replace(dot, rows=rows) for dot in profile.dots]
    assert "scattered" in get_first_recommendation(profile, dots=dots)


@pytest.mark.parametrize(("offset_px", "expected"), [((0, 200), True), ((200, 0), False)])
def test_assessment_reports_dominant_vertical_error(profile, offset_px, expected):
    dots = [dataclasses.replace(dot, target_px=tuple(np.add(dot.target_px, offset_px))) for dot in profile.dots]
    assert ("vertical" in get_first_recommendation(profile, dots=dots)) == expected


def test_assessment_ranks_and_truncates_recommendations(profile):
    degraded = dataclasses.replace(shift_field(profile, "head_x", 0.07), conditions=CaptureConditions(0.9, 20))
    first, second = assess_calibration(degraded).recommendations
    assert "90% of the frames" in first
    assert "underexposed" in second

import dataclasses

import numpy as np
import pytest
from eyecontact.calibration.features import EYE_NAMES, FIELD_NAMES
from eyecontact.calibration.model.gaze_model import fit_gaze_model
from hypothesis import given
from hypothesis import strategies as st
from support.calibration_samples import occlude_eye, occlude_eye_in_dot, select_pattern_dots
from support.gaze import SCREEN


@given(st.lists(st.sampled_from([None, 0, 1]), min_size=1, max_size=8), st.integers(0, 12))
def test_gaze_model_gives_same_gaze_for_single_rows_and_batches(profile, occluded_eye_indices, dot_index):
    rows = profile.dots[dot_index].rows[: len(occluded_eye_indices)].copy()
    for row_index, eye_index in enumerate(occluded_eye_indices):
        if eye_index is not None:
            rows[row_index] = occlude_eye(rows[row_index], eye_index)
    np.testing.assert_allclose(profile.gaze_model(rows), [profile.gaze_model.map_row(row)[:2] for row in rows])


@pytest.mark.parametrize("eye_index", range(2))
def test_gaze_model_ignores_all_fields_that_need_occluded_eye(profile, eye_index):
    row = occlude_eye(profile.dots[0].rows[0], eye_index)
    is_undefined = [name.startswith((EYE_NAMES[eye_index], "both")) and "sureness" not in name for name in FIELD_NAMES]
    assert profile.gaze_model.map_row(np.where(is_undefined, 0.7, row)) == profile.gaze_model.map_row(row)


def test_fit_gaze_model_keeps_all_regressors_despite_many_monocular_targets(profile):
    segments = [
        occlude_eye_in_dot(dataclasses.replace(dot, target_px=(dot.target_px[0] + shift_px, dot.target_px[1])), 1)
        for dot in select_pattern_dots(profile, 9)
        for shift_px in range(1, 5)
    ]
    assert None not in fit_gaze_model([*select_pattern_dots(profile, 4), *segments], SCREEN).regressors

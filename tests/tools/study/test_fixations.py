import numpy as np
import pytest
from eyecontact.tools.study.fixations import find_fixations
from hypothesis import given
from hypothesis import strategies as st
from support.synthetic_recordings import simulate_gaze


@given(st.lists(st.floats(0.2, 1), min_size=1, max_size=8), st.integers(0, 99))
def test_find_fixations_tolerates_noise_and_one_outlier(durations_s, seed):
    positions_px = [(200 + 150 * index, 300) for index in range(len(durations_s))]
    times_s, gaze_px = simulate_gaze(zip(durations_s, positions_px, strict=True), 7, seed)
    gaze_px[3] = (0, 0)
    fixations = find_fixations(times_s, gaze_px, 45, 1 / 30)
    expected_durations_s = [round(30 * duration_s) / 30 for duration_s in durations_s]
    assert [fixation.duration_s for fixation in fixations] == pytest.approx(expected_durations_s)
    assert np.allclose([(fixation.x, fixation.y) for fixation in fixations], positions_px, atol=15)

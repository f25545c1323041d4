import numpy as np
import pytest
from eyecontact.calibration import Dot


def test_from_frames_rejects_saccade_blinks_and_outliers(profile):
    on_target_row = profile.dots[1].rows[0]
    off_target_row = profile.dots[5].rows[0]
    rows = [on_target_row + 1e-6 * index for index in range(90)]  # the offset encodes the frame index
    rows[:27] = [off_target_row] * 27  # a slow saccade, which outlasts the settling time
    rows[50:54] = [None] * 4
    rows[70] = off_target_row
    accepted_rows = Dot.from_frames((0, 0), np.arange(90) / 30, rows).rows
    frame_indices = set(np.rint((accepted_rows[:, 0] - on_target_row[0]) * 1e6).astype(int))
    assert frame_indices == set(range(27, 90)) - set(range(47, 57)) - {70}


@pytest.mark.parametrize("time_s", [None, 0.5])
def test_from_frames_accepts_single_frame(profile, time_s):
    assert len(Dot.from_frames((0, 0), [time_s], [profile.dots[0].rows[0]]).rows) == 1


def test_from_frames_has_no_rows_without_open_eyes():
    assert len(Dot.from_frames((0, 0), [None], [None]).rows) == 0

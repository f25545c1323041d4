import numpy as np
import pytest
from eyecontact.realtime.dogs.landmarks import LANDMARKS_TO_POINTS, MIRROR_ORDER, compute_asymmetry
from eyecontact.realtime.geometry.crop import Crop
from hypothesis import given
from hypothesis import strategies as st

FRONTAL_POINTS = np.array([(70, 40), (30, 40), (50, 70), (85, 15), (15, 15)], float)
MUZZLE_INDEX = 2


@given(st.floats(-20, 20), st.floats(0.1, 10), st.floats(-3, 3), st.booleans())
def test_asymmetry_is_invariant_to_scale_roll_and_mirroring(muzzle_offset, scale, roll_rad, mirrored):
    points = FRONTAL_POINTS.copy()
    points[MUZZLE_INDEX, 0] += muzzle_offset
    transformed_points = Crop(9, 9, scale, roll_rad, (99, 99), mirrored).to_image(points)
    assert compute_asymmetry(transformed_points) == pytest.approx(compute_asymmetry(points), abs=1e-6)


@pytest.mark.parametrize("point_index", [0, 1, 3, 4])
def test_asymmetry_is_relative_distance_difference(point_index):
    points = FRONTAL_POINTS.copy()
    points[point_index] = points[MUZZLE_INDEX] + (points[point_index] - points[MUZZLE_INDEX]) * 11 / 9
    assert compute_asymmetry(points) == pytest.approx(0.2)


def test_mirror_order_swaps_left_and_right():
    np.testing.assert_array_equal(LANDMARKS_TO_POINTS[:, MIRROR_ORDER], LANDMARKS_TO_POINTS[[1, 0, 2, 4, 3]])

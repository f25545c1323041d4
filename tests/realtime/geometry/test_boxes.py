import numpy as np
import pytest
from eyecontact.realtime.geometry.boxes import compute_areas, compute_bounding_box, compute_ios, compute_iou
from hypothesis import given
from hypothesis import strategies as st


@st.composite
def generate_boxes(draw):
    x, y = draw(st.tuples(st.floats(-50, 50), st.floats(-50, 50)))
    return np.array([x, y, x + draw(st.floats(1, 100)), y + draw(st.floats(1, 100))])


def test_bounding_box_spans_extreme_coordinates():
    assert compute_bounding_box(np.array([(3, 9), (-1, 4), (2, 12)])).tolist() == [-1, 4, 3, 12]


def test_area_of_inverted_box_is_zero():
    assert compute_areas(np.array([(0, 0, 4, 5), (4, 5, 0, 0)])).tolist() == [20, 0]


def test_iou_is_pairwise():
    ious = compute_iou([(0, 0, 2, 2)], [(0, 0, 2, 2), (1, 0, 3, 2), (5, 5, 6, 6)])
    np.testing.assert_allclose(ious, [[1, 1 / 3, 0]])


def test_iou_accepts_no_boxes():
    assert compute_iou((0, 0, 2, 2), []).shape == (1, 0)


def test_ios_of_contained_box_is_one():
    assert compute_ios(np.array([0, 0, 100, 100]), np.array([10, 10, 20, 20])) == pytest.approx(1)


@given(generate_boxes(), generate_boxes())
def test_overlap_measures_are_symmetric(box_a, box_b):
    assert compute_iou(box_a, box_b) == compute_iou(box_b, box_a)
    assert compute_ios(box_a, box_b) == compute_ios(box_b, box_a)


@given(generate_boxes(), generate_boxes())
def test_iou_does_not_exceed_ios(box_a, box_b):
    assert 0 <= compute_iou(box_a, box_b).item() <= compute_ios(box_a, box_b) + 1e-6
    assert compute_ios(box_a, box_b) <= 1

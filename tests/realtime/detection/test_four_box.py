import numpy as np
import pytest
from eyecontact.realtime import Detection
from eyecontact.realtime.detection.four_box import QUADRANT_LABELS, merge_quadrants, split_into_quadrants
from hypothesis import given, settings
from hypothesis import strategies as st


@st.composite
def generate_objects(draw):
    """Return a box and a point inside it."""
    size = draw(st.floats(10, 200)) * np.array([1, draw(st.floats(0.5, 2))])
    corner = np.array([draw(st.floats(-500, 500)) for _ in "xy"])
    point_fractions = [draw(st.floats(0.16, 0.84)) for _ in "xy"]
    return np.r_[corner, corner + size], corner + size * point_fractions


def make_quadrants(box, point, score=0.9, indices=range(4)):
    boxes = split_into_quadrants(box, point)
    return [Detection(score, boxes[index].tolist(), {}, QUADRANT_LABELS[index]) for index in indices]


def merge_objects(quadrants):
    return merge_quadrants(quadrants, "thing", "point")


def merge_points(quadrants):
    return sorted(detection.points["point"] for detection in merge_objects(quadrants))


@given(generate_objects())
def test_split_partitions_box(box_and_point):
    box, point = box_and_point
    quadrants = split_into_quadrants(box, point)
    assert np.prod(quadrants[:, 2:] - quadrants[:, :2], axis=1).sum() == pytest.approx(np.prod(box[2:] - box[:2]))


@given(generate_objects())
def test_split_puts_inner_corners_at_point(box_and_point):
    box, point = box_and_point
    inner_corner_indices = ([2, 3], [0, 3], [2, 1], [0, 1])
    for quadrant, indices in zip(split_into_quadrants(box, point), inner_corner_indices, strict=True):
        assert quadrant[indices].tolist() == point.tolist()


@given(generate_objects(), st.permutations(range(4)))
def test_merge_inverts_split(box_and_point, order):
    box, point = box_and_point
    (merged,) = merge_objects(make_quadrants(box, point, indices=order))
    np.testing.assert_allclose([*merged.box, *merged.points["point"], merged.score], [*box, *point, 0.9], atol=1e-6)
    assert merged.label == "thing"


@given(generate_objects(), st.sampled_from([0, 1]), st.floats(0, 1))
def test_merge_inverts_split_for_point_on_edge(box_and_point, x_fraction, y_fraction):
    box, _ = box_and_point
    point = box[:2] + (box[2:] - box[:2]) * (x_fraction, y_fraction)
    (merged,) = merge_objects(make_quadrants(box, point))
    np.testing.assert_allclose([*merged.points["point"], merged.score], [*point, 0.9], atol=1e-6)


@given(generate_objects(), st.sets(st.integers(0, 3), min_size=2))
def test_merge_accepts_two_boxes_at_lower_score(box_and_point, indices):
    box, point = box_and_point
    (merged,) = merge_objects(make_quadrants(box, point, indices=indices))
    np.testing.assert_allclose(merged.points["point"], point, atol=1e-6)
    assert merged.score == pytest.approx(0.6 if len(indices) == 2 else 0.9)


@pytest.mark.parametrize("indices", [[], [2]], ids=["no box", "one box"])
def test_merge_rejects_fewer_than_two_boxes(indices):
    assert merge_points(make_quadrants(np.array([0, 0, 9, 9]), np.array([4, 4]), indices=indices)) == []


@settings(max_examples=150)
@given(generate_objects(), st.integers(0, 3), st.integers(1, 3), st.sampled_from([0.5, 0.99]))
def test_merge_relabels_mislabeled_box(box_and_point, index, label_offset, score):
    box, point = box_and_point
    quadrants = make_quadrants(box, point)
    quadrants[index] = Detection(score, quadrants[index].box, {}, QUADRANT_LABELS[(index + label_offset) % 4])
    (merged,) = merge_objects(quadrants)
    np.testing.assert_allclose([*merged.box, *merged.points["point"]], [*box, *point], atol=1e-6)


@settings(max_examples=150)
@given(generate_objects(), st.integers(2, 4), st.floats(1, 3), st.integers(0, 99))
def test_merge_separates_adjacent_incomplete_objects(box_and_point, object_count, spacing, seed):
    box, point = box_and_point
    rng = np.random.default_rng(seed)
    offsets = [index * np.array([spacing * (box[2] - box[0]), 0]) for index in range(object_count)]
    quadrants = []
    for offset in offsets:
        score = rng.uniform(0.5, 1)
        quadrants += make_quadrants(box + np.tile(offset, 2), point + offset, score, rng.permutation(4)[:3])
    np.testing.assert_allclose(merge_points(quadrants), [point + offset for offset in offsets], atol=1e-6)


@given(st.integers(0, 999))
def test_merge_separates_touching_thin_objects(seed):
    rng = np.random.default_rng(seed)
    half_size = np.array([150, 10])
    points = [np.array([150, 10 + 20 * index]) for index in range(5)]
    noisy_quadrants = [
        Detection(rng.uniform(0.6, 1), rng.normal(quadrant.box, 0.5).tolist(), {}, quadrant.label)
        for point in points
        for quadrant in make_quadrants(np.r_[point - half_size, point + half_size], point)
    ]
    np.testing.assert_allclose(sorted(merge_points(noisy_quadrants), key=lambda point: point[1]), points, atol=1.5)


@given(generate_objects(), st.integers(0, 3), st.floats(0, 7))
def test_merge_ignores_false_positive_and_duplicates(box_and_point, index, angle_rad):
    box, point = box_and_point
    offset = 4 * (box[2:] - box[:2]).max() * np.tile([np.cos(angle_rad), np.sin(angle_rad)], 2)
    distant_box = split_into_quadrants(box, point)[index] + offset
    false_positive = Detection(1, distant_box.tolist(), {}, QUADRANT_LABELS[index])
    duplicates = make_quadrants(box + 0.3, point + 0.3, 0.4)
    quadrants = [false_positive, *duplicates, *make_quadrants(box, point)]
    np.testing.assert_allclose(merge_points(quadrants), [point], atol=1e-6)


def test_merge_averages_corners_without_outlier():
    box = np.array([0, 0, 100, 100])
    points = np.array([50, 50]) + np.array([(1, 0), (-1, 3), (3, 0), (14, 0)])
    quadrants = [make_quadrants(box, point)[index] for index, point in enumerate(points)]
    np.testing.assert_allclose(merge_points(quadrants), [(51, 51)])

import pytest
from eyecontact.realtime import Detection
from eyecontact.realtime.detection.fusion import fuse_weighted_boxes


def make_detection(score, x, label="red"):
    return Detection(score, [x, 0, x + 100, 100], {"dot": [x + 50, 50]}, label)


def test_fusion_weights_coordinates_by_squared_score():
    (fused,) = fuse_weighted_boxes([[make_detection(0.8, 0)], [make_detection(0.4, 10)]], lambda *_: True)
    assert fused.box == pytest.approx([2, 0, 102, 100])
    assert fused.points["dot"] == pytest.approx([52, 50])


def test_fusion_uses_only_best_detection_of_each_pass():
    (fused,) = fuse_weighted_boxes([[make_detection(0.4, 10), make_detection(0.8, 0)]], lambda *_: True)
    assert [fused.score, *fused.box] == pytest.approx([0.8, 0, 0, 100, 100])


def test_fusion_separates_labels_and_distant_boxes():
    detections = [make_detection(0.7, 0), make_detection(0.9, 0, "blue"), make_detection(0.8, 300)]
    assert [fused.score for fused in fuse_weighted_boxes([detections], lambda *_: True)] == [0.9, 0.8, 0.7]


@pytest.mark.parametrize(("can_detect", "expected_score"), [(True, 0.45), (False, 0.9)])
def test_fusion_penalizes_only_passes_that_could_detect(can_detect, expected_score):
    (fused,) = fuse_weighted_boxes([[make_detection(0.9, 0)], [], []], lambda *_: can_detect)
    assert fused.score == pytest.approx(expected_score)


def test_fusion_accepts_empty_passes():
    assert fuse_weighted_boxes([[], []], lambda *_: True) == []

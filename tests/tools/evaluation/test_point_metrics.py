import math
from pathlib import Path

from eyecontact.realtime import Detection
from eyecontact.tools.datasets import AnnotatedImage, Annotation
from eyecontact.tools.evaluation.inference import ImagePredictions
from eyecontact.tools.evaluation.point_metrics import compute_point_metrics, match_points

LONGER_SIDE_PX = 200
LOG_IMAGE = AnnotatedImage(Path("a.png"), (LONGER_SIDE_PX, 100), (Annotation("log", None, {"pith": (50, 50)}),))
DISTANT_DETECTION = Detection(0.9, (150, 0, 190, 40), {"pith": (170, 20)}, "log")
NEARBY_DETECTION = Detection(0.8, (30, 38, 70, 78), {"pith": (53, 54)}, "log")
LOG_PREDICTIONS = [ImagePredictions(LOG_IMAGE, [DISTANT_DETECTION, NEARBY_DETECTION])]


def test_point_metrics_normalize_two_points_by_their_distance():
    face = Annotation("face", (0, 0, 90, 90), {"left": (60, 30), "right": (20, 30)})
    image = AnnotatedImage(Path("a.png"), (LONGER_SIDE_PX, 100), (face,))
    detection = Detection(1, (0, 0, 90, 90), {"left": (60, 33), "right": (21, 30)}, "face")
    predictions = [ImagePredictions(image, [detection]), ImagePredictions(image, [])]
    metrics = compute_point_metrics(match_points(predictions, ["left", "right"], 0.5))
    assert metrics.mean_px == 2
    assert metrics.operating_point.recall == 0.5
    assert metrics.fraction_within == {0.025: 0, 0.05: 0, 0.1: 0.5}


def test_match_points_normalizes_single_point_by_longer_image_side():
    assert match_points(LOG_PREDICTIONS, ["pith"], 0.5) == ([(5, 5 / LONGER_SIDE_PX)], 1)


def test_match_points_uses_box_center_for_baseline():
    assert match_points(LOG_PREDICTIONS, ["pith"], 0.5, use_box_center=True).errors == [(8, 8 / LONGER_SIDE_PX)]


def test_match_points_reports_infinite_error_below_min_score():
    assert match_points(LOG_PREDICTIONS, ["pith"], 0.85) == ([(math.inf, math.inf)], 1)

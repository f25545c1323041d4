"""The shipped hands and pith models on real photos and videos."""

from eyecontact.engines import Model
from eyecontact.realtime import detect
from eyecontact.tools.datasets import read_dataset
from eyecontact.tools.evaluation.detector import evaluate_detector


def test_hands_model_reaches_expected_average_precision(data_directory):
    images = read_dataset(data_directory / "hands/test").images[::5]
    metrics = evaluate_detector(images, Model.from_shipped("hands"), [0.25]).compute_metrics()
    assert metrics.boxes.overall.ap_by_iou[0.25] > 0.77


def test_hands_model_keeps_track_ids_through_sign(data_directory):
    results = detect("hands", data_directory / "hands/videos/want.mkv")
    track_ids_per_frame = [sorted(hand.identity for hand in result.objects) for result in results]
    assert track_ids_per_frame.count([0, 1]) > 0.7 * len(track_ids_per_frame)


def test_pith_model_detects_every_pith_once(data_directory):
    images = read_dataset(data_directory / "pith/test").images
    metrics = evaluate_detector(images, Model.from_shipped("pith")).compute_metrics().points
    assert metrics.operating_point.f1 == 1
    assert metrics.fraction_within[0.025] == 1

from pathlib import Path

import numpy as np
import pytest
from eyecontact.realtime import Detection
from eyecontact.tools.datasets import AnnotatedImage, Annotation
from eyecontact.tools.evaluation.box_metrics import compute_box_metrics
from eyecontact.tools.evaluation.inference import ImagePredictions
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

LABELS = ["a", "b", "c"]


def create_predictions(annotations, detections):
    return ImagePredictions(AnnotatedImage(Path("a.png"), (200, 100), tuple(annotations)), detections)


def generate_box(rng):
    """Return a box on a coarse grid, so that IoUs tie."""
    corner = 4 * rng.integers(0, 9, 2)
    return tuple(np.r_[corner, corner + 4 * rng.integers(2, 7, 2)].tolist())


def generate_predictions(rng, exceeds_detection_limit):
    annotations = [
        Annotation(rng.choice(LABELS[:2]), generate_box(rng), ignored=rng.random() < 0.15)
        for _ in range(rng.integers(6))
    ]
    labeled_boxes = [
        (np.add(annotation.box, rng.integers(-2, 3, 4)).tolist(), annotation.label)
        for annotation in annotations
        for _ in range(rng.integers(3))
    ]
    random_box_count = 350 if exceeds_detection_limit else rng.integers(1, 5)
    labeled_boxes += [(generate_box(rng), rng.choice(LABELS)) for _ in range(random_box_count)]
    detections = [Detection(int(rng.integers(1, 20)) / 20, box, {}, label) for box, label in labeled_boxes]
    return create_predictions(annotations, detections)


def create_coco_entry(image_id, item):
    x0, y0, x1, y1 = item.box
    return {"image_id": image_id, "category_id": LABELS.index(item.label), "bbox": [x0, y0, x1 - x0, y1 - y0]}


def compute_reference_ap(predictions, iou_thresholds):
    """Return the mean AP that pycocotools computes, over its default thresholds if `iou_thresholds` is None."""
    annotations = []
    results = []
    for image_id, (image, detections) in enumerate(predictions):
        for annotation in image.annotations:
            fields = {"id": len(annotations) + 1, "area": 1, "iscrowd": annotation.ignored}
            annotations.append(create_coco_entry(image_id, annotation) | fields)
        results += [create_coco_entry(image_id, detection) | {"score": detection.score} for detection in detections]
    coco = COCO()
    coco.dataset = {
        "info": {},
        "images": [{"id": image_id} for image_id in range(len(predictions))],
        "categories": [{"id": category_id} for category_id in range(len(LABELS))],
        "annotations": annotations,
    }
    coco.createIndex()
    evaluator = COCOeval(coco, coco.loadRes(results), "bbox")
    if iou_thresholds:
        evaluator.params.iouThrs = np.array(iou_thresholds)
    evaluator.evaluate()
    evaluator.accumulate()
    precision = evaluator.eval["precision"][..., 0, -1]
    return precision[precision > -1].mean()


@given(st.integers(0, 10**6), st.sampled_from([0.1, 0.25, 0.5, 0.63, 0.9, 1.0]))
def test_average_precision_matches_pycocotools(seed, iou):
    rng = np.random.default_rng(seed)
    predictions = [generate_predictions(rng, seed % 8 == 0 and index == 0) for index in range(8)]
    metrics = compute_box_metrics(predictions, [iou], 0.5)
    assert metrics.overall.ap_by_iou[iou] == pytest.approx(compute_reference_ap(predictions, [iou]), abs=1e-12)
    assert metrics.coco_ap == pytest.approx(compute_reference_ap(predictions, None), abs=1e-12)


def test_operating_point_counts_detections_from_min_score():
    boxes = [(30 * index, 0, 30 * index + 20, 20) for index in range(5)]
    detections = [Detection(score, boxes[index], {}, "a") for index, score in ((0, 0.9), (0, 0.8), (1, 0.7), (2, 0.3))]
    predictions = create_predictions([Annotation("a", box) for box in boxes], detections)
    point = compute_box_metrics([predictions], [0.5], 0.5).overall.operating_point
    assert [point.precision, point.recall, point.f1] == pytest.approx([2 / 3, 2 / 5, 1 / 2])

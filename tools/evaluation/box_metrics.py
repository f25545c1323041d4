"""Average precision, precision, recall and F1 of a detector's boxes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .inference import ImagePredictions
from .matching import MatchOutcome, match_boxes, select_top_detections
from .precision_recall import COCO_THRESHOLDS, OperatingPoint, PrecisionRecallCurve


@dataclass(frozen=True)
class ClassMetrics:
    """The box metrics of one class, or of all classes together."""

    object_count: int
    ap_by_iou: dict[float, float]
    operating_point: OperatingPoint  # at the first IoU threshold

    def to_json(self) -> dict[str, Any]:
        return {"objects": self.object_count, "ap": _format_keys(self.ap_by_iou), **self.operating_point.to_json()}


@dataclass(frozen=True)
class BoxMetrics:
    """The box metrics of a detector."""

    overall: ClassMetrics  # AP is averaged over the classes; the operating point pools their detections
    by_label: dict[str, ClassMetrics]
    coco_ap: float  # mean AP over IoU 0.5 to 0.95

    def to_json(self) -> dict[str, Any]:
        return {
            "ap": _format_keys(self.overall.ap_by_iou),
            "ap_coco": self.coco_ap,
            **self.overall.operating_point.to_json(),
            "labels": {label: metrics.to_json() for label, metrics in self.by_label.items()},
        }


def list_box_labels(predictions: Sequence[ImagePredictions]) -> list[str]:
    """Return the sorted classes that have at least one annotated box that is not ignored."""
    annotations = (annotation for image, _ in predictions for annotation in image.annotations)
    return sorted({annotation.label for annotation in annotations if annotation.box and not annotation.ignored})


def compute_curves(predictions: Sequence[ImagePredictions], iou_threshold: float) -> dict[str, PrecisionRecallCurve]:
    """Return the precision-recall curve of each class in `list_box_labels`."""
    return {label: _compute_curve(predictions, label, iou_threshold) for label in list_box_labels(predictions)}


def compute_mean_ap(predictions: Sequence[ImagePredictions], iou_threshold: float) -> float:
    """Return the average precision at `iou_threshold`, averaged over the classes."""
    return _average_ap(compute_curves(predictions, iou_threshold).values())


def compute_box_metrics(
    predictions: Sequence[ImagePredictions], iou_thresholds: Sequence[float], min_score: float
) -> BoxMetrics | None:
    """Return the box metrics, or None if no annotation has a box.

    Precision, recall and F1 are at `min_score` and the first of `iou_thresholds`.
    """
    labels = list_box_labels(predictions)
    if not labels:
        return None
    curves_by_iou = {iou: compute_curves(predictions, iou) for iou in iou_thresholds}

    def summarize_classes(selected_labels: list[str]) -> ClassMetrics:
        curves = {iou: [by_label[label] for label in selected_labels] for iou, by_label in curves_by_iou.items()}
        primary_curves = curves[iou_thresholds[0]]
        object_count = sum(curve.ground_truth_count for curve in primary_curves)
        operating_point = OperatingPoint.from_counts(
            true_positive_count=sum(curve.count_true_positives(min_score) for curve in primary_curves),
            detection_count=sum(curve.count_detections(min_score) for curve in primary_curves),
            ground_truth_count=object_count,
        )
        return ClassMetrics(object_count, {iou: _average_ap(curves[iou]) for iou in curves}, operating_point)

    return BoxMetrics(
        overall=summarize_classes(labels),
        by_label={label: summarize_classes([label]) for label in labels},
        coco_ap=float(np.mean([compute_mean_ap(predictions, iou) for iou in COCO_THRESHOLDS])),
    )


def _compute_curve(predictions: Sequence[ImagePredictions], label: str, iou_threshold: float) -> PrecisionRecallCurve:
    scores = []
    outcomes = []
    ground_truth_count = 0
    for image, detections in predictions:
        annotations = [annotation for annotation in image.annotations if annotation.label == label and annotation.box]
        top_detections = select_top_detections(detections, label)
        scores += [detection.score for detection in top_detections]
        outcomes += match_boxes(annotations, top_detections, iou_threshold)
        ground_truth_count += sum(not annotation.ignored for annotation in annotations)
    descending = np.argsort(np.negative(scores), kind="stable")
    order = [index for index in descending if outcomes[index] is not MatchOutcome.IGNORED]
    is_true_positive = np.array([outcomes[index] is MatchOutcome.TRUE_POSITIVE for index in order], bool)
    return PrecisionRecallCurve(np.array(scores)[order], is_true_positive, ground_truth_count)


def _average_ap(curves: Collection[PrecisionRecallCurve]) -> float:
    return float(np.mean([curve.average_precision for curve in curves]))


def _format_keys(ap_by_iou: dict[float, float]) -> dict[str, float]:
    return {f"{iou:g}": ap for iou, ap in ap_by_iou.items()}

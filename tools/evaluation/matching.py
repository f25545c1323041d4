"""Match detected boxes to annotations by the rules of the COCO benchmark."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

import numpy as np

from ...realtime.frames import Detection
from ...realtime.geometry.boxes import compute_areas, compute_intersection_areas, compute_iou
from ..datasets import Annotation

MAX_DETECTION_COUNT = 100  # per class and image
_MAX_IOU_THRESHOLD = 1 - 1e-10  # as in pycocotools, so that identical boxes match despite rounding
_MIN_AREA = 1e-12


class MatchOutcome(Enum):
    """The classification of one detection."""

    TRUE_POSITIVE = auto()
    FALSE_POSITIVE = auto()
    IGNORED = auto()


def select_top_detections(detections: Sequence[Detection], label: str) -> list[Detection]:
    """Return at most `MAX_DETECTION_COUNT` of the `detections` of class `label`, by descending score."""
    candidates = [detection for detection in detections if detection.label == label]
    return sorted(candidates, key=lambda detection: -detection.score)[:MAX_DETECTION_COUNT]


def match_boxes(
    annotations: Sequence[Annotation], detections: Sequence[Detection], iou_threshold: float
) -> list[MatchOutcome]:
    """Return the outcome of each of `detections`, which are of one class and sorted by descending score.

    Each detection greedily takes the unmatched annotation with the highest IoU. Failing that, it is ignored if at
    least `iou_threshold` of its area lies in an ignored annotation, which any number of detections may share.
    """
    boxes = _stack_boxes(detections)
    target_boxes = _stack_boxes(annotation for annotation in annotations if not annotation.ignored)
    ignored_boxes = _stack_boxes(annotation for annotation in annotations if annotation.ignored)
    threshold = min(iou_threshold, _MAX_IOU_THRESHOLD)
    iou_matrix = compute_iou(boxes, target_boxes)
    areas = np.maximum(compute_areas(boxes), _MIN_AREA)
    ignored_fractions = (compute_intersection_areas(boxes, ignored_boxes) / areas[:, None]).max(axis=1, initial=0)
    outcomes = []
    for ious, ignored_fraction in zip(iou_matrix, ignored_fractions, strict=True):
        if len(ious) and ious.max() >= threshold:
            target_index = len(ious) - 1 - ious[::-1].argmax()  # pycocotools breaks ties toward the last annotation
            iou_matrix[:, target_index] = -1
            outcomes.append(MatchOutcome.TRUE_POSITIVE)
        elif ignored_fraction >= threshold:
            outcomes.append(MatchOutcome.IGNORED)
        else:
            outcomes.append(MatchOutcome.FALSE_POSITIVE)
    return outcomes


def _stack_boxes(objects: Iterable[Annotation | Detection]) -> np.ndarray:
    return np.array([item.box for item in objects], float).reshape(-1, 4)

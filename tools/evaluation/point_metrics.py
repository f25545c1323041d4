"""The errors of a detector's points, as in the four-box paper (Kurdthongmee and others, 2023)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...realtime.frames import Detection
from ...realtime.geometry.boxes import compute_centers, compute_iou
from ..datasets import Annotation
from .inference import ImagePredictions
from .precision_recall import OperatingPoint

# A detection matches an annotation if either condition holds.
MATCH_MIN_IOU = 0.25
MATCH_MAX_DISTANCE = 0.1  # of every point, as a fraction of the image's longer side
NORMALIZED_ERROR_THRESHOLDS = (0.025, 0.05, 0.1)


class PointError(NamedTuple):
    """The error of one annotated object's points. Both fields are infinite if the object was not detected."""

    mean_px: float
    # The largest error, divided by the distance between the points if there are two (as for pupils), and otherwise
    # by the image's longer side.
    normalized_max: float


class PointMatches(NamedTuple):
    """The result of matching detections to annotated points."""

    errors: list[PointError]  # one per annotated object that has any of the evaluated points
    false_positive_count: int


@dataclass(frozen=True)
class PointMetrics:
    """The point metrics of a detector."""

    object_count: int
    mean_px: float | None  # over the detected objects; None if there are none
    median_px: float | None
    fraction_within: dict[float, float]  # of all objects, by threshold of the normalized error
    operating_point: OperatingPoint

    def to_json(self) -> dict[str, Any]:
        return {
            "objects": self.object_count,
            "mean_px": self.mean_px,
            "median_px": self.median_px,
            "within": {f"{threshold:g}": fraction for threshold, fraction in self.fraction_within.items()},
            **self.operating_point.to_json(),
        }


def match_points(
    predictions: Sequence[ImagePredictions],
    point_names: Sequence[str],
    min_score: float,
    *,
    use_box_center: bool = False,
) -> PointMatches:
    """Match the detections that score at least `min_score` to the annotations, and measure `point_names`.

    With `use_box_center`, the center of each detected box replaces its points. That is the paper's baseline.
    """
    errors = []
    false_positive_count = 0
    for image, detections in predictions:
        matcher = _PointMatcher(point_names, max(image.size_wh), use_box_center)
        confident_detections = [detection for detection in detections if detection.score >= min_score]
        matches = matcher.match_image(image.annotations, confident_detections)
        errors += matches.errors
        false_positive_count += matches.false_positive_count
    return PointMatches(errors, false_positive_count)


def compute_point_metrics(matches: PointMatches) -> PointMetrics | None:
    """Return the metrics of `matches`, or None if no annotation has any of the evaluated points."""
    if not matches.errors:
        return None
    errors_px, normalized_errors = np.array(matches.errors).T
    detected_errors_px = errors_px[np.isfinite(errors_px)]
    detected_count = len(detected_errors_px)
    return PointMetrics(
        object_count=len(matches.errors),
        mean_px=float(detected_errors_px.mean()) if detected_count else None,
        median_px=float(np.median(detected_errors_px)) if detected_count else None,
        fraction_within={
            threshold: float(np.mean(normalized_errors <= threshold)) for threshold in NORMALIZED_ERROR_THRESHOLDS
        },
        operating_point=OperatingPoint.from_counts(
            detected_count, detected_count + matches.false_positive_count, len(matches.errors)
        ),
    )


@dataclass(frozen=True)
class _PointMatcher:
    """A greedy matcher for the detections of one image."""

    point_names: Sequence[str]
    image_side_px: int
    use_box_center: bool

    def match_image(self, annotations: Sequence[Annotation], detections: Sequence[Detection]) -> PointMatches:
        unmatched = list(annotations)
        errors = []
        false_positive_count = 0
        for detection in detections:
            costs = [self._compute_cost(annotation, detection) for annotation in unmatched]
            min_cost = min(costs, default=math.inf)
            if min_cost > 1:
                false_positive_count += 1
                continue
            annotation = unmatched[costs.index(min_cost)]
            if not annotation.ignored:
                unmatched.remove(annotation)
                if self._has_points(annotation):
                    errors.append(self._compute_error(annotation, detection))
        missed_count = sum(self._has_points(annotation) and not annotation.ignored for annotation in unmatched)
        return PointMatches(errors + [PointError(math.inf, math.inf)] * missed_count, false_positive_count)

    def _has_points(self, annotation: Annotation) -> bool:
        return any(name in annotation.points for name in self.point_names)

    def _compute_distances(self, annotation: Annotation, detection: Detection) -> list[float]:
        """Return the error of each annotated point. The box center stands in for a point that was not predicted."""
        box_center = compute_centers(np.array(detection.box))
        predicted_points = {} if self.use_box_center else detection.points
        return [
            math.dist(annotation.points[name], predicted_points.get(name) or box_center)
            for name in self.point_names
            if name in annotation.points
        ]

    def _compute_cost(self, annotation: Annotation, detection: Detection) -> float:
        """Return a cost that is at most 1 if the boxes or the points are close enough to match."""
        if annotation.label != detection.label:
            return math.inf
        box_cost = math.inf
        if annotation.box:
            box_cost = (1 - compute_iou(annotation.box, detection.box).item()) / (1 - MATCH_MIN_IOU)
        max_distance = max(self._compute_distances(annotation, detection), default=math.inf)
        return min(box_cost, max_distance / (MATCH_MAX_DISTANCE * self.image_side_px))

    def _compute_error(self, annotation: Annotation, detection: Detection) -> PointError:
        distances = self._compute_distances(annotation, detection)
        pair_distance = 0
        if len(self.point_names) == len(distances) == 2:
            pair_distance = math.dist(*(annotation.points[name] for name in self.point_names))
        return PointError(float(np.mean(distances)), max(distances) / (pair_distance or self.image_side_px))

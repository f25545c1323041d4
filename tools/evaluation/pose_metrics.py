"""Metrics of a keypoint model: pixel error, percentage of correct keypoints (PCK), object keypoint similarity (OKS)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...realtime.defaults import DEFAULT_MIN_SCORE
from ...realtime.keypoints.instance_grouping import PoseInstance
from ..keypoints.dataset import KeypointSample
from .defaults import DEFAULT_OKS_SIGMA
from .precision_recall import COCO_THRESHOLDS, PrecisionRecallCurve

PCK_THRESHOLDS_PX = (2.5, 5, 10)
MIN_SUBJECT_SIZE = 0.03  # as a fraction of the frame's longer side; applies when the points span almost no area


@dataclass(frozen=True)
class KeypointMetrics:
    """The errors of one keypoint, or of all keypoints together. A metric is None if it has no samples."""

    labeled_count: int
    detection_rate: float | None  # the fraction of the labeled points that reach the score threshold
    mean_px: float | None  # over the detected points
    median_px: float | None
    pck: dict[float, float | None]  # the fraction of the labeled points within each threshold in pixels

    def to_json(self) -> dict[str, Any]:
        return {
            "labelled": self.labeled_count,
            "answered": self.detection_rate,
            "mean_px": self.mean_px,
            "median_px": self.median_px,
            "pck": {f"{threshold:g}": fraction for threshold, fraction in self.pck.items()},
        }


@dataclass(frozen=True)
class OksMetrics:
    """Average precision by OKS, as in the COCO benchmark, with one `sigma` for every keypoint."""

    sigma: float
    mean_ap: float  # over OKS 0.5 to 0.95
    ap50: float
    ap75: float

    def to_json(self) -> dict[str, float]:
        return {"sigma": self.sigma, "map": self.mean_ap, "ap50": self.ap50, "ap75": self.ap75}


@dataclass(frozen=True)
class PoseMetrics:
    """All metrics of a keypoint model."""

    frame_count: int
    overall: KeypointMetrics
    points: dict[str, KeypointMetrics]
    occluded_detection_rate: float | None  # the fraction of the points labeled as not visible that are detected
    oks: OksMetrics

    def to_json(self) -> dict[str, Any]:
        """Return the document that `eyecontact keypoints evaluate --json` prints."""
        return {
            "frames": self.frame_count,
            **self.overall.to_json(),
            "unseen_answered": self.occluded_detection_rate,
            "oks": self.oks.to_json(),
            "points": {name: metrics.to_json() for name, metrics in self.points.items()},
        }


def compute_subject_size(sample: KeypointSample) -> float:
    """Return the square root of the area of the bounding box of the visible points, in pixels."""
    area = np.ptp(sample.xy[sample.visible], axis=0).prod()
    return max(float(np.sqrt(area)), MIN_SUBJECT_SIZE * max(sample.size_wh))


def compute_pose_metrics(
    samples: Sequence[KeypointSample],
    instances: Sequence[PoseInstance],
    point_names: Sequence[str],
    min_score: float = DEFAULT_MIN_SCORE,
    sigma: float = DEFAULT_OKS_SIGMA,
) -> PoseMetrics:
    """Compare one predicted instance per sample with its labels. At least one sample must have a visible point."""
    # Each array has the shape (frames, points).
    is_visible = np.array([sample.visible for sample in samples])
    is_occluded = np.array([sample.not_visible for sample in samples])
    confidences = np.array([instance.confidence for instance in instances])
    is_detected = confidences >= min_score
    offsets = np.array([instance.xy for instance in instances]) - [sample.xy for sample in samples]
    errors_px = np.where(is_detected & is_visible, np.linalg.norm(offsets, axis=2), np.inf)
    return PoseMetrics(
        frame_count=len(samples),
        overall=_summarize_errors(errors_px[is_visible]),
        points={
            name: _summarize_errors(errors_px[is_visible[:, index], index]) for index, name in enumerate(point_names)
        },
        occluded_detection_rate=_compute_mean(is_detected[is_occluded]),
        oks=_compute_oks_metrics(samples, errors_px, confidences, is_detected, sigma),
    )


def _compute_oks_metrics(
    samples: Sequence[KeypointSample],
    errors_px: np.ndarray,
    confidences: np.ndarray,
    is_detected: np.ndarray,
    sigma: float,
) -> OksMetrics:
    visible_counts = np.array([sample.visible.sum() for sample in samples])
    subject_sizes = np.array([compute_subject_size(sample) if sample.visible.any() else 1 for sample in samples])
    similarities = np.exp(-((errors_px / (2 * sigma * subject_sizes[:, None])) ** 2) / 2)
    oks = similarities.sum(axis=1) / visible_counts.clip(1)
    # An instance's score is the mean confidence of its detected points. A frame without any has no instance.
    scores = (confidences * is_detected).sum(axis=1) / is_detected.sum(axis=1).clip(1)
    order = [index for index in np.argsort(-scores, kind="stable") if is_detected[index].any()]
    subject_count = int(np.count_nonzero(visible_counts))

    def compute_ap(oks_threshold: float) -> float:
        return PrecisionRecallCurve(scores[order], oks[order] >= oks_threshold, subject_count).average_precision

    mean_ap = float(np.mean([compute_ap(threshold) for threshold in COCO_THRESHOLDS]))
    return OksMetrics(sigma, mean_ap, ap50=compute_ap(0.5), ap75=compute_ap(0.75))


def _summarize_errors(errors_px: np.ndarray) -> KeypointMetrics:
    """Summarize the errors of labeled points. The error of an undetected point is infinite."""
    is_detected = np.isfinite(errors_px)
    detected_errors_px = errors_px[is_detected]
    return KeypointMetrics(
        labeled_count=errors_px.size,
        detection_rate=_compute_mean(is_detected),
        mean_px=_compute_mean(detected_errors_px),
        median_px=float(np.median(detected_errors_px)) if detected_errors_px.size else None,
        pck={threshold: _compute_mean(errors_px <= threshold) for threshold in PCK_THRESHOLDS_PX},
    )


def _compute_mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if values.size else None

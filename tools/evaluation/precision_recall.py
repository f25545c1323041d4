"""Precision, recall and average precision, for detections of any type that are already matched to ground truth."""

from dataclasses import dataclass
from typing import Self

import numpy as np

RECALL_LEVELS = np.linspace(0, 1, 101)  # as in the COCO benchmark
COCO_THRESHOLDS: list[float] = np.linspace(0.5, 0.95, 10).tolist()  # of IoU, or of OKS


@dataclass(frozen=True)
class OperatingPoint:
    """Precision, recall and F1 at one score threshold."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def from_counts(cls, true_positive_count: int, detection_count: int, ground_truth_count: int) -> Self:
        """Return the metrics for these counts. A metric whose denominator is 0 is 0."""
        return cls(
            precision=true_positive_count / max(detection_count, 1),
            recall=true_positive_count / max(ground_truth_count, 1),
            f1=2 * true_positive_count / max(detection_count + ground_truth_count, 1),
        )

    def to_json(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}


@dataclass(frozen=True)
class PrecisionRecallCurve:
    """The detections of one class by descending score, without those in ignored regions."""

    scores: np.ndarray  # (detections,)
    is_true_positive: np.ndarray  # (detections,)
    ground_truth_count: int

    @property
    def precisions(self) -> np.ndarray:
        return self.is_true_positive.cumsum() / np.arange(1, len(self.is_true_positive) + 1)

    @property
    def recalls(self) -> np.ndarray:
        return self.is_true_positive.cumsum() / self.ground_truth_count

    @property
    def average_precision(self) -> float:
        """The mean interpolated precision at `RECALL_LEVELS`. It is 0 at a level that is never reached."""
        interpolated = np.append(np.maximum.accumulate(self.precisions[::-1])[::-1], 0)
        return float(interpolated[np.searchsorted(self.recalls, RECALL_LEVELS)].mean())

    def count_detections(self, min_score: float) -> int:
        """Return the number of detections that score at least `min_score`."""
        return int((self.scores >= min_score).sum())

    def count_true_positives(self, min_score: float) -> int:
        """Return the number of true positives that score at least `min_score`."""
        return int(self.is_true_positive[self.scores >= min_score].sum())

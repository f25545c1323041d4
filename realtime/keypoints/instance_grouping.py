"""The grouping of heatmap peaks into instances, so that the keypoints of two animals are not mixed."""

from typing import NamedTuple

import numpy as np

from .heatmap_peaks import Peaks

CONFIDENCE_THRESHOLD = 0.5  # above this, a keypoint is confident
BEAM_WIDTH = 32
# The cost of leaving a keypoint out, and so the maximum relative error of its distances to the other keypoints.
MAX_RELATIVE_ERROR = 0.5
_DISTANCE_OFFSET_FRACTION = 0.15  # of the subject's size; it keeps the relative errors of short distances small


class PoseInstance(NamedTuple):
    """The keypoints of one subject, in image pixels."""

    xy: np.ndarray  # (points, 2)
    confidence: np.ndarray  # (points,)

    @property
    def mean_confidence(self) -> float:
        return float(self.confidence.mean())

    @property
    def confident_count(self) -> int:
        """The number of keypoints above `CONFIDENCE_THRESHOLD`."""
        return int((self.confidence > CONFIDENCE_THRESHOLD).sum())

    def compute_distance(self, other: PoseInstance) -> float:
        """Return the median distance to `other`, over the keypoints with the highest joint confidence."""
        joint_confidence = self.confidence * other.confidence
        offsets = (self.xy - other.xy)[joint_confidence >= joint_confidence.max() / 2]
        return float(np.median(np.hypot(*offsets.T)))


def group_peaks(
    peaks: Peaks, keypoint_distances: np.ndarray, min_keypoint_count: int, previous: PoseInstance | None = None
) -> list[PoseInstance]:
    """Group `peaks` into at least one instance.

    Args:
        peaks: The peaks, in image pixels.
        keypoint_distances: The typical distances (points, points) between the subject's keypoints, in image pixels.
        min_keypoint_count: The number of confident keypoints that make an instance.
        previous: An earlier instance. The first of several instances prefers the peaks near it.

    Returns:
        Several instances if each has `min_keypoint_count` confident keypoints. Otherwise one, however low its
        confidence.
    """
    if (peaks.odds[:, 1] > 1).sum() >= min_keypoint_count:
        remaining = Peaks(peaks.xy, peaks.odds.copy())
        instances = [
            _extract_instance(remaining, keypoint_distances, previous if rank == 0 else None)
            for rank in range(peaks.odds.shape[1])
        ]
        complete = [instance for instance in instances if instance.confident_count >= min_keypoint_count]
        if len(complete) > 1:
            return complete
    point_indices = np.arange(len(keypoint_distances))
    peak_indices = peaks.odds.argmax(axis=1)
    confidence = peaks.odds[point_indices, peak_indices] / (1 + peaks.odds.sum(axis=1))
    return [PoseInstance(peaks.xy[point_indices, peak_indices], confidence)]


def _extract_instance(peaks: Peaks, keypoint_distances: np.ndarray, previous: PoseInstance | None) -> PoseInstance:
    """Return the instance that best fits `keypoint_distances`, and set the odds of its peaks in `peaks` to 0."""
    probabilities = peaks.odds / (1 + peaks.odds)
    distance_scales = keypoint_distances + _DISTANCE_OFFSET_FRACTION * keypoint_distances.max() + 1
    unary_costs = 1 - probabilities
    if previous is not None:
        displacements = np.linalg.norm(peaks.xy - previous.xy[:, None], axis=2) / distance_scales.max()
        unary_costs += previous.confidence[:, None] * displacements.clip(max=MAX_RELATIVE_ERROR)
    assignment = _search_assignment(peaks, unary_costs, keypoint_distances, distance_scales)
    point_count, peak_count = probabilities.shape
    point_indices = np.arange(point_count)
    peak_indices = assignment % peak_count
    is_assigned = assignment < peak_count
    peaks.odds[point_indices, peak_indices] *= ~is_assigned
    return PoseInstance(peaks.xy[point_indices, peak_indices], probabilities[point_indices, peak_indices] * is_assigned)


def _search_assignment(
    peaks: Peaks, unary_costs: np.ndarray, keypoint_distances: np.ndarray, distance_scales: np.ndarray
) -> np.ndarray:
    """Return each keypoint's peak index, by a beam search outward from the highest peak. The peak count means none."""
    point_count, peak_count = unary_costs.shape
    point_indices = np.arange(point_count)
    assignments = np.full((1, point_count), peak_count)  # (beam, points)
    costs = np.zeros(1)
    root_index = peaks.odds.max(axis=1).argmax()
    for point in np.argsort(keypoint_distances[root_index], kind="stable"):
        positions = peaks.xy[point_indices, assignments % peak_count]
        weights = (assignments < peak_count) / distance_scales[point]
        distances = np.linalg.norm(peaks.xy[point, :, None] - positions[:, None], axis=3)
        relative_errors = abs(distances - keypoint_distances[point]) / distance_scales[point]
        error_sums = (relative_errors * weights[:, None]).sum(axis=2)
        peak_costs = error_sums / weights.sum(axis=1, keepdims=True).clip(1e-12) + unary_costs[point]
        total_costs = costs[:, None] + np.pad(peak_costs, ((0, 0), (0, 1)), constant_values=MAX_RELATIVE_ERROR)
        beam_indices, peak_indices = np.divmod(total_costs.argsort(axis=None)[:BEAM_WIDTH], peak_count + 1)
        costs = total_costs[beam_indices, peak_indices]
        assignments = assignments[beam_indices]
        assignments[:, point] = peak_indices
    return assignments[0]

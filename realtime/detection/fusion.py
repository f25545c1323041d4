"""Weighted box fusion (Solovyev, Wang and Gabruseva, 2021) of the detections from several passes over one image."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..frames import Detection
from ..geometry.boxes import compute_iou
from .detector import NMS_IOU_THRESHOLD, sort_by_score

# A fused score is the mean of the highest scores from this fraction of the passes that could detect the object.
VOTE_FRACTION = 2 / 3

type CanDetect = Callable[[int, np.ndarray], bool]


def fuse_weighted_boxes(detections_by_pass: Sequence[Sequence[Detection]], can_detect: CanDetect) -> list[Detection]:
    """Merge each cluster of overlapping detections with the same label into one detection.

    Args:
        detections_by_pass: The detections of each pass, in image pixels.
        can_detect: Takes a pass index and a box, and returns whether that pass could have detected the box. Only such
            a pass lowers the score of an object that it missed.

    Returns:
        The fused detections, by descending score.
    """
    ranked = [
        (pass_index, detection) for pass_index, detections in enumerate(detections_by_pass) for detection in detections
    ]
    ranked.sort(key=lambda entry: -entry[1].score)
    boxes = np.array([detection.box for _, detection in ranked])
    labels = np.array([detection.label for _, detection in ranked])
    is_unassigned = np.ones(len(ranked), bool)
    fused = []
    for seed_index, (_, seed) in enumerate(ranked):
        if not is_unassigned[seed_index]:
            continue
        overlaps_seed = compute_iou(boxes[seed_index], boxes)[0] > NMS_IOU_THRESHOLD
        member_indices = np.flatnonzero(is_unassigned & (labels == seed.label) & overlaps_seed)
        is_unassigned[member_indices] = False
        best_by_pass = dict(ranked[index] for index in [*member_indices[::-1], seed_index])  # higher scores overwrite
        fused.append(_fuse_cluster(seed, best_by_pass, len(detections_by_pass), can_detect))
    return sort_by_score(fused)


def _fuse_cluster(
    seed: Detection, best_by_pass: Mapping[int, Detection], pass_count: int, can_detect: CanDetect
) -> Detection:
    members = best_by_pass.values()
    scores = np.array([member.score for member in members])
    weights = scores**2
    box = np.average([member.box for member in members], axis=0, weights=weights)
    points = {
        name: np.average([member.points[name] or () for member in members], axis=0, weights=weights).tolist()
        for name in seed.points
    }
    eligible_count = sum(index in best_by_pass or can_detect(index, box) for index in range(pass_count))
    vote_count = math.ceil(VOTE_FRACTION * eligible_count)
    score = float(np.sort(scores)[-vote_count:].sum() / vote_count)
    return Detection(score, box.tolist(), points, seed.label)

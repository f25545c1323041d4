"""Conversion of smooth-pursuit frames into segments, each of which is one training observation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..evaluation.correlation import compute_correlation
from ..model.gaze_model import GazeModel
from ..target_samples import BLINK_MARGIN_S, TIME_DECIMALS, Dot, find_near_events
from .lag import MAX_GAP_S, MIN_FRAME_COUNT, delay_path, estimate_lag, find_known_history
from .result import Pursuit

SEGMENT_DURATION_S = 0.6
MAX_SEGMENT_COUNT = 40
MIN_SEGMENT_COUNT = 8
MIN_SEGMENT_FRAME_COUNT = 3
MIN_VISIBLE_FRACTION = 0.3  # of all frames
MIN_INLIER_FRACTION = 0.5  # of the visible frames
MIN_CORRELATION = (0.9, 0.6)  # between the segments' gaze and targets, in x and y
LAG_DECIMALS = 4


class PursuitFrame(NamedTuple):
    """One frame of a smooth-pursuit step."""

    time_s: float
    target_px: tuple[float, float]  # at the capture time
    row: np.ndarray | None  # the feature row, or None without open eyes


def extract_segments(gaze_model: GazeModel, frames: Sequence[PursuitFrame]) -> Pursuit:
    """Return the lag-corrected segments of `frames`, or the reason why there are none.

    `gaze_model`, which was fitted to static targets, provides the gaze from which the lag is estimated.
    """
    frames = sorted(frames, key=lambda frame: frame.time_s)
    # Rounded, so that a replay, whose clock has another origin, computes the same values.
    times_s = np.array([frame.time_s - frames[0].time_s for frame in frames]).round(TIME_DECIMALS)
    targets_px = np.array([frame.target_px for frame in frames], float)
    has_row = np.array([frame.row is not None for frame in frames])
    if has_row.sum() < MIN_FRAME_COUNT:
        return Pursuit("eyes_not_visible")

    measured_rows = np.array([frame.row for frame in frames if frame.row is not None])
    rows = np.zeros((len(frames), measured_rows.shape[1]))
    rows[has_row] = measured_rows
    gaze_px = np.full((len(frames), 2), np.nan)
    gaze_px[has_row] = gaze_model(measured_rows)
    gaze_px[find_near_events(times_s, times_s[~has_row], BLINK_MARGIN_S)] = np.nan
    visible_count = (np.isfinite(gaze_px[:, 0]) & find_known_history(times_s)).sum()
    if visible_count < max(MIN_FRAME_COUNT, MIN_VISIBLE_FRACTION * len(frames)):
        return Pursuit("eyes_not_visible")

    estimate = estimate_lag(times_s, targets_px, gaze_px, gaze_model.screen.diagonal_px)
    if estimate is None or estimate.inliers.sum() < MIN_INLIER_FRACTION * visible_count:
        return Pursuit("not_followed")
    groups = _group_frames(times_s, estimate.inliers)
    if len(groups) < MIN_SEGMENT_COUNT:
        return Pursuit("eyes_not_visible")

    delayed_targets_px = delay_path(times_s, targets_px, estimate.lag_s)
    mean_targets_px = np.array([delayed_targets_px[indices].mean(axis=0) for indices in groups]).round(1)
    mean_gaze_px = np.array([gaze_px[indices].mean(axis=0) for indices in groups])
    if (compute_correlation(mean_targets_px, mean_gaze_px) < MIN_CORRELATION).any():
        return Pursuit("not_followed")
    segments = (Dot((x, y), rows[indices]) for (x, y), indices in zip(mean_targets_px.tolist(), groups, strict=True))
    return Pursuit("used", round(estimate.lag_s, LAG_DECIMALS), tuple(segments))


def _group_frames(times_s: np.ndarray, inliers: np.ndarray) -> list[np.ndarray]:
    """Return the inlier indices of each segment. Segments are longer if there would be over `MAX_SEGMENT_COUNT`."""
    indices = np.flatnonzero(inliers)
    intervals_s = np.diff(times_s, prepend=times_s[0])
    path_duration_s = intervals_s[intervals_s <= MAX_GAP_S].sum()
    segment_duration_s = max(SEGMENT_DURATION_S, path_duration_s / MAX_SEGMENT_COUNT)
    segment_indices = (times_s[indices] - times_s[indices[0]]) // segment_duration_s
    groups = np.split(indices, np.flatnonzero(np.diff(segment_indices)) + 1)
    return [group for group in groups if len(group) >= MIN_SEGMENT_FRAME_COUNT]

"""Track IDs for objects, from a constant-velocity motion model."""

from collections.abc import Sequence
from typing import NamedTuple, override

import numpy as np

from ..frames import Detection, compute_elapsed_s
from ..geometry.boxes import compute_centers, compute_sizes
from ..tracking.track_ids import TrackIdAssigner

MAX_AGE_S = 1.0  # of a track without a detection
MAX_EXTRAPOLATION_S = 0.15
MIN_SIZE_PX = 1
# The gate is the maximum distance from a track's predicted position, in object sizes. It grows with the track's age.
MIN_GATE = 1.0
MAX_GATE = 4.0
GATE_GROWTH_PER_S = 12.0


class _MotionState(NamedTuple):
    label: str
    center: np.ndarray
    size_px: float
    velocity: np.ndarray  # pixels per second
    time_s: float


class ObjectIdAssigner(TrackIdAssigner[Detection, _MotionState]):
    """A matcher of detections to tracks with the same label, by the distance to each track's predicted position."""

    @override
    def _is_expired(self, state: _MotionState, time_s: float) -> bool:
        return compute_elapsed_s(state.time_s, time_s) > MAX_AGE_S

    @override
    def _compute_costs(
        self, states: Sequence[_MotionState], detections: Sequence[Detection], time_s: float
    ) -> np.ndarray:
        boxes = np.array([detection.box for detection in detections], float)
        centers = compute_centers(boxes)
        sizes_px = compute_sizes(boxes).max(axis=1)
        costs = np.full((len(states), len(detections)), np.inf)
        for row, state in enumerate(states):
            age_s = time_s - state.time_s
            residuals = centers - state.center - state.velocity * min(age_s, MAX_EXTRAPOLATION_S)
            distances = np.linalg.norm(residuals, axis=1) / np.maximum(sizes_px, state.size_px)
            gate = min(MIN_GATE + GATE_GROWTH_PER_S * age_s, MAX_GATE)
            for index in np.flatnonzero(distances < gate).tolist():
                if detections[index].label == state.label:
                    costs[row, index] = distances[index] + age_s
        return costs

    @override
    def _update_state(self, state: _MotionState | None, detection: Detection, time_s: float) -> _MotionState:
        box = np.array(detection.box, float)
        center = compute_centers(box)
        size_px = max(*compute_sizes(box).tolist(), MIN_SIZE_PX)
        velocity = np.zeros(2)
        if state is not None and time_s > state.time_s:
            velocity = (state.velocity + (center - state.center) / (time_s - state.time_s)) / 2
        return _MotionState(detection.label, center, size_px, velocity, time_s)

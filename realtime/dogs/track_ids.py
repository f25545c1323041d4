"""Track IDs for dogs. A lost track is kept for a while, so that a briefly undetected dog still counts as present."""

from collections.abc import Sequence
from typing import NamedTuple, override

import numpy as np

from ..frames import compute_elapsed_s
from ..tracking.track_ids import TrackIdAssigner

# A lost track's timeout grows with its duration, so that a spurious detection expires soon.
MIN_TIMEOUT_S = 0.3
MAX_TIMEOUT_S = 2.0
TIMEOUT_PER_TRACKED_S = 4


class _BoxState(NamedTuple):
    box: np.ndarray
    first_time_s: float
    last_time_s: float


class DogIdAssigner(TrackIdAssigner[np.ndarray, _BoxState]):
    """A matcher that gives each new box the ID of the nearest lost track, at any distance."""

    matches_in_detection_order = True

    @override
    def _is_expired(self, state: _BoxState, time_s: float) -> bool:
        duration_s = compute_elapsed_s(state.first_time_s, state.last_time_s)
        timeout_s = min(MIN_TIMEOUT_S + TIMEOUT_PER_TRACKED_S * duration_s, MAX_TIMEOUT_S)
        return compute_elapsed_s(state.last_time_s, time_s) > timeout_s

    @override
    def _compute_costs(
        self, states: Sequence[_BoxState], detections: Sequence[np.ndarray], time_s: float
    ) -> np.ndarray:
        track_boxes = np.array([state.box for state in states])
        return np.abs(track_boxes[:, None] - np.array(detections)).sum(axis=2)

    @override
    def _update_state(self, state: _BoxState | None, detection: np.ndarray, time_s: float) -> _BoxState:
        return _BoxState(detection, time_s if state is None else state.first_time_s, time_s)

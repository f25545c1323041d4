"""Data association: the assignment of persistent track IDs to the detections of consecutive frames."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np


class TrackIdAssigner[D, S](ABC):
    """Greedy matching of detections of type `D` to track states of type `S`. A subclass supplies the motion model.

    Attributes:
        matches_in_detection_order: If True, each detection in turn takes its cheapest unmatched track. If False, the
            cheapest pair of all is matched first.
        missing_count: The number of unexpired tracks that had no detection in the last frame.
    """

    matches_in_detection_order = False

    def __init__(self) -> None:
        self._states: dict[int, S] = {}
        self._id_counter = itertools.count()
        self.missing_count = 0

    def assign_ids(self, detections: Sequence[D], time_s: float, known_ids: Sequence[int | None] = ()) -> list[int]:
        """Return the track ID of each of `detections`. A detection that matches no track starts a new one.

        Args:
            detections: The detections of one frame.
            time_s: The frame's timestamp.
            known_ids: For each detection, the ID that it keeps without matching, or None.
        """
        id_by_index = {index: track_id for index, track_id in enumerate(known_ids) if track_id is not None}
        self._states = {
            track_id: state
            for track_id, state in self._states.items()
            if track_id in known_ids or not self._is_expired(state, time_s)
        }
        unmatched_ids = [track_id for track_id in self._states if track_id not in known_ids]
        if unmatched_ids and len(id_by_index) < len(detections):
            self._match_greedily(detections, time_s, unmatched_ids, id_by_index)
        track_ids = []
        for index, detection in enumerate(detections):
            track_id = id_by_index[index] if index in id_by_index else next(self._id_counter)
            self._states[track_id] = self._update_state(self._states.get(track_id), detection, time_s)
            track_ids.append(track_id)
        self.missing_count = len(self._states) - len(track_ids)
        return track_ids

    def _match_greedily(
        self, detections: Sequence[D], time_s: float, track_ids: list[int], id_by_index: dict[int, int]
    ) -> None:
        """Add matches with `track_ids` to `id_by_index`."""
        costs = self._compute_costs([self._states[track_id] for track_id in track_ids], detections, time_s)
        rows, indices = np.nonzero(np.isfinite(costs))
        pairs = sorted(zip(costs[rows, indices].tolist(), indices.tolist(), rows.tolist(), strict=True))
        if self.matches_in_detection_order:
            pairs.sort(key=lambda pair: pair[1])
        matched_rows = set()
        for _, index, row in pairs:
            if index not in id_by_index and row not in matched_rows:
                id_by_index[index] = track_ids[row]
                matched_rows.add(row)

    @abstractmethod
    def _is_expired(self, state: S, time_s: float) -> bool:
        """Return whether the track has been missing for too long at `time_s`."""

    @abstractmethod
    def _compute_costs(self, states: Sequence[S], detections: Sequence[D], time_s: float) -> np.ndarray:
        """Return the cost matrix (states, detections). An infinite cost forbids a match."""

    @abstractmethod
    def _update_state(self, state: S | None, detection: D, time_s: float) -> S:
        """Return the state of a track after `detection`. For a new track, `state` is None."""

from typing import override

import numpy as np
import pytest
from eyecontact.realtime.tracking.track_ids import TrackIdAssigner
from hypothesis import given
from hypothesis import strategies as st


class ScalarIdAssigner(TrackIdAssigner):
    """An assigner for positions on a line, with a gate of 10 and a timeout of 1 s. A state is (position, time_s)."""

    @override
    def _is_expired(self, state, time_s):
        return time_s - state[1] > 1

    @override
    def _compute_costs(self, states, detections, time_s):
        distances = abs(np.array(states)[:, :1] - detections)
        return np.where(distances <= 10, distances, np.inf)

    @override
    def _update_state(self, state, detection, time_s):
        return detection, time_s


@pytest.fixture
def assigner():
    """An assigner with track 0 at position 0 and track 1 at position 8."""
    assigner = ScalarIdAssigner()
    assigner.assign_ids([0, 8], 0)
    return assigner


@pytest.mark.parametrize(("in_detection_order", "expected_ids"), [(False, [1, 0]), (True, [0, 1])])
def test_assigner_matches_in_configured_order(assigner, in_detection_order, expected_ids):
    assigner.matches_in_detection_order = in_detection_order
    assert assigner.assign_ids([3, 1], 0.1) == expected_ids


def test_assigner_starts_new_track_outside_gate(assigner):
    assert assigner.assign_ids([50], 0.1) == [2]


def test_assigner_does_not_match_expired_track(assigner):
    assert assigner.assign_ids([0], 2) == [2]


def test_assigner_reserves_known_ids(assigner):
    assert assigner.assign_ids([0, 50], 0.1, known_ids=[None, 0]) == [1, 0]


def test_assigner_counts_missing_tracks_until_they_expire(assigner):
    assigner.assign_ids([0], 0.9)
    assert assigner.missing_count == 1
    assigner.assign_ids([0], 1.1)
    assert assigner.missing_count == 0


@given(st.lists(st.lists(st.integers(0, 40), max_size=6), max_size=20))
def test_assigner_ids_are_unique_within_frame(frames):
    assigner = ScalarIdAssigner()
    for index, positions in enumerate(frames):
        assert len(set(assigner.assign_ids(positions, index / 4))) == len(positions)

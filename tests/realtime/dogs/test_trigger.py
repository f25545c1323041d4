"""`PhotoTrigger` and its settings, on synthetic tracking results."""

import numpy as np
import pytest
from eyecontact.realtime import Dog, Dogs, Frame
from eyecontact.realtime.dogs.trigger import MIN_FACING_DURATION_S, CaptureSettings, PhotoTrigger
from hypothesis import given
from hypothesis import strategies as st
from support.media import create_noise_image

FRAME_RATE_HZ = 30
# A segment is (frame count, whether each dog faces the camera, number of missing dogs).
segment_strategy = st.tuples(st.integers(1, 30), st.lists(st.booleans(), max_size=3), st.integers(0, 1))


def create_dog(track_id, is_facing, frame_index):
    pose = "facing" if is_facing else "turned"
    turn = 0.1 / (1 + frame_index % 7) if is_facing else 0.5
    return Dog(1, (0, 0, 48, 48), {}, "dog", track_id, pose, turn, 1)


@pytest.mark.parametrize(
    ("name", "value"), [("dogs", 0), ("dogs", 13), ("photos", 0), ("between_s", -1), ("tolerance", float("nan"))]
)
def test_capture_settings_reject_invalid_value(name, value):
    with pytest.raises(ValueError, match=name):
        CaptureSettings(**{name: value})


@given(st.lists(segment_strategy, max_size=12), st.integers(1, 2), st.floats(0, 2))
def test_trigger_emits_improving_candidates_from_sustained_facing_intervals(segments, min_dog_count, between_s):
    trigger = PhotoTrigger(CaptureSettings(min_dog_count, between_s=between_s))
    image = create_noise_image(0)
    best_by_interval = {}
    facing_run_lengths = []  # per frame
    run_length = 0
    script = [(flags, missing_count) for frame_count, flags, missing_count in segments for _ in range(frame_count)]
    for frame_index, (facing_flags, missing_count) in enumerate(script):
        dogs = [create_dog(track_id, is_facing, frame_index) for track_id, is_facing in enumerate(facing_flags)]
        are_all_facing = all(facing_flags) and len(dogs) >= min_dog_count and not missing_count
        run_length = run_length + 1 if are_all_facing else 0
        facing_run_lengths.append(run_length)
        frame = Frame.from_bgr("", frame_index, frame_index / FRAME_RATE_HZ, image)
        candidate = trigger.process_result(Dogs(frame, dogs, missing_count))
        if candidate:
            assert facing_run_lengths[candidate.frame.index] > MIN_FACING_DURATION_S * FRAME_RATE_HZ
            previous_best = best_by_interval.get(candidate.interval_id)
            assert previous_best is None or candidate.quality > previous_best.quality
            best_by_interval[candidate.interval_id] = candidate
    photo_times_s = [candidate.frame.time_s for candidate in best_by_interval.values()]
    assert (np.diff(photo_times_s) >= between_s - 1e-5).all()

from eyecontact.realtime import Detection
from eyecontact.realtime.objects.track_ids import ObjectIdAssigner
from hypothesis import given
from hypothesis import strategies as st


def assign_ids(positions_by_frame):
    """Return the IDs in each frame of a 30 Hz video, for boxes of 40 px at the given (x, y)."""
    assigner = ObjectIdAssigner()
    return [
        assigner.assign_ids([Detection(1, (x, y, x + 40, y + 40), {}, "hand") for x, y in positions], index / 30)
        for index, positions in enumerate(positions_by_frame)
    ]


@given(st.floats(4, 25), st.floats(5, 40), st.randoms())
def test_crossing_objects_keep_ids(speed_px, separation_px, random):
    frames = [[(speed_px * (index - 8), 0), (speed_px * (8 - index), separation_px)] for index in range(17)]
    orders = [[0, 1]] + [random.sample([0, 1], 2) for _ in frames[1:]]
    shuffled_frames = [[positions[index] for index in order] for positions, order in zip(frames, orders, strict=True)]
    assert assign_ids(shuffled_frames) == orders


def test_id_survives_short_gap():
    assert assign_ids([[(0, 0)], *[[]] * 10, [(30, 0)]])[-1] == [0]


def test_id_expires_after_long_gap():
    assert assign_ids([[(0, 0)], *[[]] * 40, [(0, 0)]])[-1] == [1]


def test_distant_detection_gets_new_id():
    assert assign_ids([[(0, 0)], [(400, 0)]])[-1] == [1]

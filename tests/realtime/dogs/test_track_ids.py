import numpy as np
from eyecontact.realtime.dogs.track_ids import DogIdAssigner
from hypothesis import given
from hypothesis import strategies as st

dog_counts_by_frame = st.lists(st.integers(0, 4), min_size=1, max_size=30)


def make_boxes(count):
    return [np.arange(4.0) + 9 * index for index in range(count)]


@given(dog_counts_by_frame)
def test_dog_ids_are_unique_within_frame(dog_counts):
    assigner = DogIdAssigner()
    for index, count in enumerate(dog_counts):
        assert len(set(assigner.assign_ids(make_boxes(count), index / 30))) == count


@given(dog_counts_by_frame)
def test_recently_lost_dogs_count_as_missing(dog_counts):
    assigner = DogIdAssigner()
    for index, count in enumerate(dog_counts):
        assigner.assign_ids(make_boxes(count), index / 30)
        recent_max_count = max(dog_counts[max(0, index - 8) : index + 1])
        assert recent_max_count <= count + assigner.missing_count <= max(dog_counts)

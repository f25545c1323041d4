import itertools
import sys

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.data_loader import stack_samples, stream_batches

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="workers are forked"),
    pytest.mark.filterwarnings("ignore:This DataLoader", "ignore:.*fork"),
]


def sample_batch(rng):
    size_px = rng.choice([4, 8])
    return stack_samples([{"pixels": np.full((1, size_px, size_px), rng.random()), "size_px": size_px}])


@pytest.fixture(scope="module")
def worker_batches():
    return list(itertools.islice(stream_batches(sample_batch, seed=0, worker_count=4), 12))


def test_stream_batches_concatenates_batches_of_equal_shape(worker_batches):
    assert all(batch["size_px"].tolist() == [batch["pixels"].shape[-1]] * 2 for batch in worker_batches)


def test_stream_batches_seeds_each_worker_differently(worker_batches):
    assert len({value for batch in worker_batches for value in batch["pixels"][:, 0, 0, 0].tolist()}) == 24

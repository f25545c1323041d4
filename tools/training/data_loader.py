"""An endless stream of batches. A GPU consumes them faster than one process samples them, so workers can sample."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, override

import numpy as np
import torch
from torch.utils import data

IMAGE_CACHE_BYTES = 500e6  # the most memory that a batch sampler may use for decoded images

type Batch = dict[str, torch.Tensor]
type BatchSampleFunction = Callable[[np.random.Generator], Batch]
type MapFunction = Callable[..., Iterator[Any]]  # the built-in `map`, or an executor's


def stack_samples(samples: Sequence[Mapping[str, Any]]) -> Batch:
    """Return `samples`, which have the same keys, as one float32 tensor per key."""
    return {key: torch.from_numpy(np.array([sample[key] for sample in samples], np.float32)) for key in samples[0]}


def get_loader_worker_count(device: torch.device, thread_count: int) -> int:
    """Return the number of worker processes. They share the data by being forked, which is safe only on Linux."""
    return thread_count - 1 if device.type == "cuda" and sys.platform == "linux" else 0


class _BatchStream(data.IterableDataset[Batch]):
    """Sampled batches. A GPU step takes about as long at any batch size, so workers concatenate several batches."""

    def __init__(self, sample_batch: BatchSampleFunction, seed: int) -> None:
        self._sample_batch = sample_batch
        self._seed = seed

    @override
    def __iter__(self) -> Iterator[Batch]:
        worker = data.get_worker_info()
        rng = np.random.default_rng([self._seed, worker.id] if worker else self._seed)
        group_size = max(1, worker.num_workers // 2) if worker else 1
        groups_by_shape: dict[torch.Size, list[Batch]] = defaultdict(list)
        while True:
            batch = self._sample_batch(rng)
            if group_size == 1:
                yield batch
                continue
            group = groups_by_shape[batch["pixels"].shape]
            group.append(batch)
            if len(group) == group_size:
                yield {key: torch.cat([member[key] for member in group]) for key in batch}
                group.clear()


def stream_batches(sample_batch: BatchSampleFunction, seed: int, worker_count: int) -> Iterator[Batch]:
    """Return an endless iterator over the results of `sample_batch`.

    With a `worker_count` above 0, the workers sample from a snapshot of the data as it is now. They exit when the
    iterator is released.
    """
    stream = _BatchStream(sample_batch, seed)
    if not worker_count:
        return iter(stream)
    return iter(data.DataLoader(stream, None, num_workers=worker_count, multiprocessing_context="fork", in_order=False))

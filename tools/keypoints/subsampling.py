"""Subsample a stream of unknown length evenly, in bounded memory."""

from collections.abc import Callable, Iterable


def subsample_evenly[T, R](items: Iterable[T], max_count: int, transform: Callable[[T], R]) -> list[R]:
    """Return `transform` of every nth item, where n is the smallest power of 2 that leaves at most `max_count`."""
    samples: list[R] = []
    stride = 1
    for index, item in enumerate(items):
        if index % stride == 0:
            samples.append(transform(item))
            if len(samples) > max_count:
                samples = samples[::2]
                stride *= 2
    return samples

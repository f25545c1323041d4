"""Random choice among Python objects, which `Generator.choice` would first convert to an array."""

from collections.abc import Sequence

import numpy as np


def choose_item[T](rng: np.random.Generator, items: Sequence[T]) -> T:
    """Return one of `items`, chosen uniformly."""
    return items[int(rng.integers(len(items)))]


def choose_from_groups[T](rng: np.random.Generator, groups: Sequence[tuple[float, Sequence[T]]]) -> T:
    """Return an item of one of `groups`, which are (probability, items) with probabilities that sum to 1."""
    remainder = rng.random()
    for probability, items in groups:
        remainder -= probability
        if remainder < 0:
            return choose_item(rng, items)
    return choose_item(rng, groups[-1][1])

"""Measure the inference time of each model inside any code that opens engines."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import override

import numpy as np

from .base import Engine
from .model import Model


@dataclass
class EngineTiming:
    """The number and total duration of one model's forward passes, and the device that ran them."""

    run_count: int = 0
    elapsed_s: float = 0
    device: str = ""


_ACTIVE_TIMINGS: ContextVar[dict[str, EngineTiming] | None] = ContextVar("active_timings", default=None)


@contextmanager
def profile_engines() -> Iterator[dict[str, EngineTiming]]:
    """Yield the timings, keyed by model name, of the engines that this thread opens inside the `with` block."""
    timings = defaultdict[str, EngineTiming](EngineTiming)
    with _ACTIVE_TIMINGS.set(timings):
        yield timings


def wrap_if_profiling(engine: Engine, model: Model) -> Engine:
    """Return a timed wrapper of `engine` inside `profile_engines`, and `engine` itself otherwise."""
    timings = _ACTIVE_TIMINGS.get()
    return engine if timings is None else _TimedEngine(engine, timings[model.directory.name])


class _TimedEngine(Engine):
    def __init__(self, engine: Engine, timing: EngineTiming) -> None:
        self._engine = engine
        self._timing = timing
        self.input_shape = engine.input_shape
        self.device = engine.device
        timing.device = engine.device

    @override
    def run(self, pixels: np.ndarray) -> list[np.ndarray]:
        return self.run_many([pixels])[0]

    @override
    def run_many(self, inputs: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
        start_s = time.perf_counter()
        outputs = self._engine.run_many(inputs)
        self._timing.elapsed_s += time.perf_counter() - start_s
        self._timing.run_count += len(inputs)
        return outputs

    @override
    def close(self) -> None:
        self._engine.close()

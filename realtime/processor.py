"""The interface between the pipeline and the code that processes frames."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol, runtime_checkable

from .frames import Frame, Result


class FrameProcessor[R: Result](Protocol):
    """A callable that receives the frames of one source in order, on one thread. It may keep state between them."""

    def __call__(self, frame: Frame, /) -> R:
        """Return the result for `frame`."""
        ...


# An engine must be opened, run and closed on one thread. A pipeline therefore takes a factory, and enters its context
# manager on the inference thread.
type ProcessorFactory[R: Result] = Callable[[], AbstractContextManager[FrameProcessor[R]]]


@runtime_checkable
class HasMinScore(Protocol):
    """A `ProcessorFactory` whose score threshold may be changed from any thread while its processor runs."""

    min_score: float

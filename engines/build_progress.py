"""Progress reporting and cancellation for `open_engine`, which can spend minutes building a TensorRT engine."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from .base import EngineError


class BuildCanceledError(EngineError):
    """A build was canceled. Nothing was written to the cache."""


@dataclass
class BuildProgress:
    """The state that a build shares with other threads.

    Attributes:
        cancel_event: Set it to make the build raise `BuildCanceledError` at its next step.
        message: The progress of the current build, or None if no build is running.
    """

    cancel_event: threading.Event = field(default_factory=threading.Event)
    message: str | None = None

    @contextmanager
    def make_current(self) -> Iterator[None]:
        """Connect the builds that this thread starts inside the `with` block to this instance."""
        with ACTIVE_BUILD_PROGRESS.set(self):
            yield


ACTIVE_BUILD_PROGRESS: ContextVar[BuildProgress | None] = ContextVar("active_build_progress", default=None)

"""The interface that every frame source implements."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Generator
from datetime import datetime, timedelta
from threading import Event

from ..frames import Frame


class Source(ABC):
    """A sequence of frames. Constructing a source is cheap: nothing is opened until `frames` is iterated.

    A subclass sets `name` and implements `frames`. To get timestamps and reconnection, subclass `LiveSource` instead.

    Attributes:
        name: The name for messages and results. It contains no password.
        frame_count: The number of frames once it is known, or None. It is used only to display progress.
        skipped_path: The last unreadable image that was skipped without taking a frame index, or None.
        is_recording: Whether every iteration yields the same frames, none of which may be dropped.
        stall_timeout_s: The time without a frame after which the pipeline reports the source as stalled.
    """

    name: str
    frame_count: int | None = None
    skipped_path: str | None = None
    is_recording = False
    stall_timeout_s = math.inf

    @abstractmethod
    def frames(self, stop: Event) -> Generator[Frame]:
        """Open the source and read it. The pipeline calls this on its capture thread.

        Args:
            stop: An event that another thread sets to end the iteration. Use `stop.wait` instead of sleeping.

        Yields:
            Each frame in order, until the source ends, `stop` is set or the generator is closed.

        Raises:
            SourceError: The source cannot be opened, or fails while it is read.
        """

    def get_capture_time(self, frame: Frame) -> datetime:
        """Return the best available wall-clock time at which `frame`, which came from this source, was captured."""
        return datetime.now().astimezone() - timedelta(seconds=time.perf_counter() - frame.captured_at)

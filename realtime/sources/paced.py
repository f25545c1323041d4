"""Real-time playback of recordings."""

import dataclasses
import time
from collections.abc import Generator
from contextlib import closing
from threading import Event
from typing import override

from ..frames import Frame
from .base import Source

STILL_DURATION_S = 0.7


class PacedSource(Source):
    """A wrapper that yields recorded frames at their timestamps, for display. Live frames pass through at once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.name = source.name
        self.is_recording = source.is_recording
        self.stall_timeout_s = source.stall_timeout_s

    @override
    def frames(self, stop: Event) -> Generator[Frame]:
        start_s = None
        with closing(self._source.frames(stop)) as frames:
            for frame in frames:
                if frame.is_live:
                    yield frame
                    continue
                offset_s = frame.index * STILL_DURATION_S if frame.is_still else frame.timestamp_s
                if start_s is None:
                    start_s = time.perf_counter() - offset_s
                if stop.wait(start_s + offset_s - time.perf_counter()):
                    return
                yield dataclasses.replace(frame, captured_at=time.perf_counter())

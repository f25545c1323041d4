"""The base class of cameras and streams, which provides timestamps, a constant frame size and reconnection."""

import dataclasses
import logging
import time
from abc import abstractmethod
from collections.abc import Generator
from contextlib import closing
from functools import partial
from threading import Event
from typing import override

import cv2

from ...calibration.aspect_ratio import has_same_aspect_ratio
from ..errors import SourceError
from ..frames import Frame
from .base import Source

log = logging.getLogger(__name__)
RETRY_INTERVAL_S = 0.5


class LiveSource(Source):
    """A source that reconnects when its connection is lost, and yields blank frames until then.

    A subclass sets `name` and implements `connect`.

    Attributes:
        reconnect_timeout_s: The time after which a lost connection raises `SourceError`.
    """

    reconnect_timeout_s: float = 30

    @abstractmethod
    def connect(self) -> Generator[Frame]:
        """Open one connection and read it.

        Yields:
            Frames, until the connection is lost. `frames` replaces the `index` and `time_s` of the live ones.

        Raises:
            SourceError: The connection cannot be opened, or fails.
        """

    @override
    def frames(self, stop: Event) -> Generator[Frame]:
        clock = _FrameClock()
        last_frame: Frame | None = None
        disconnect_time_s: float | None = None
        while not stop.is_set():
            failure_detail = "Check its connection and start again."
            try:
                with closing(self.connect()) as frames:
                    for frame in frames:
                        if disconnect_time_s is not None:
                            log.warning("%s is back.", self.name)
                            disconnect_time_s = None
                        last_frame = self._match_size(frame, last_frame.size_wh) if last_frame else frame
                        yield clock.stamp_frame(last_frame) if last_frame.is_live else last_frame
            except SourceError as error:
                if last_frame is None or not last_frame.is_live:
                    raise
                failure_detail = str(error)
            if last_frame is None:
                raise SourceError(f"{self.name} delivers no frames. Close other programs that use it, and try again.")
            if not last_frame.is_live:  # a remote file has ended
                return
            if disconnect_time_s is None:
                disconnect_time_s = time.perf_counter()
                log.warning(
                    "%s stopped sending frames. Trying to reconnect for %.0f s.", self.name, self.reconnect_timeout_s
                )
            elif time.perf_counter() - disconnect_time_s > self.reconnect_timeout_s:
                raise SourceError(f"{self.name} was lost and did not come back. {failure_detail}")
            blank_frame = dataclasses.replace(last_frame.create_blank_copy(), captured_at=time.perf_counter())
            yield clock.stamp_frame(blank_frame)
            stop.wait(RETRY_INTERVAL_S)

    def _match_size(self, frame: Frame, size_wh: tuple[int, int]) -> Frame:
        """Resize `frame` to `size_wh`, so that pixel coordinates keep their meaning.

        Another aspect ratio implies another field of view, so such a frame is returned unchanged, with a warning.
        """
        if frame.size_wh == size_wh:
            return frame
        if not has_same_aspect_ratio(frame.size_wh, size_wh):
            log.warning("%s has changed from %dx%d to %dx%d.", self.name, *size_wh, *frame.size_wh)
            return frame
        resize = partial(cv2.resize, dsize=size_wh, interpolation=cv2.INTER_AREA)
        return dataclasses.replace(frame, grey=resize(frame.grey), bgr=lambda: resize(frame.bgr()))


class _FrameClock:
    """Assigns consecutive indices and strictly increasing timestamps, across reconnections."""

    def __init__(self) -> None:
        self._index = -1
        self._time_ms = -1
        self._start_s: float | None = None

    def stamp_frame(self, frame: Frame) -> Frame:
        if self._start_s is None:
            self._start_s = frame.captured_at
        self._index += 1
        # Whole milliseconds are the resolution of a saved video, so its replay has the same timestamps.
        self._time_ms = max(self._time_ms + 1, round(1000 * (frame.captured_at - self._start_s)))
        return dataclasses.replace(frame, index=self._index, time_s=self._time_ms / 1000)

"""Sources that replay short recordings for as long as a benchmark needs."""

import dataclasses
import itertools
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from threading import Event
from typing import override

import cv2
import numpy as np

from ...realtime.frames import Frame
from ...realtime.sources import Source, open_source
from ...realtime.sources.live import LiveSource
from ...realtime.sources.mjpeg import MjpegDecoder

FRAME_RATE_HZ = 30
_REPLAY_FRAME_COUNT = 2 * FRAME_RATE_HZ
_JPEG_OPTIONS = (cv2.IMWRITE_JPEG_QUALITY, 80)


def read_initial_images(video_path: str) -> list[np.ndarray]:
    """Return the first two seconds of the video at `video_path`, as BGR images."""
    with closing(open_source(video_path).frames(Event())) as frames:
        return [frame.bgr() for frame in itertools.islice(frames, _REPLAY_FRAME_COUNT)]


class RepeatedSource(Source):
    """A recording that restarts at its end, with continuous indices and timestamps.

    It ends after `frame_count` frames, or never if that is None. A live source is not restarted.
    """

    def __init__(self, source: Source, frame_count: int | None = None) -> None:
        self._source = source
        self.name = source.name
        self.is_recording = source.is_recording
        self.frame_count = frame_count
        self.stall_timeout_s = source.stall_timeout_s

    @override
    def frames(self, stop: Event) -> Generator[Frame]:
        with closing(self._repeat_frames(stop)) as frames:
            yield from itertools.islice(frames, self.frame_count)

    def _repeat_frames(self, stop: Event) -> Generator[Frame]:
        indices = itertools.count()
        offset_s = 0.0
        timestamp_s = 0.0
        while not stop.is_set():
            with closing(self._source.frames(stop)) as frames:
                for frame in frames:
                    timestamp_s = offset_s + frame.timestamp_s
                    time_s = None if frame.is_still else timestamp_s
                    yield dataclasses.replace(frame, index=next(indices), time_s=time_s)
            if not self.is_recording:
                return
            offset_s = timestamp_s + 1 / FRAME_RATE_HZ


class DecodedLoop(Source):
    """A video of `frame_count` frames that plays decoded BGR `images` forward and backward."""

    name = "loop"
    is_recording = True

    def __init__(self, images: Sequence[np.ndarray], frame_count: int) -> None:
        self._images = [*images, *reversed(images)]
        self.frame_count = frame_count

    @override
    def frames(self, stop: Event) -> Generator[Frame]:
        for index, image in enumerate(itertools.islice(itertools.cycle(self._images), self.frame_count)):
            yield Frame.from_bgr(self.name, index, index / FRAME_RATE_HZ, image)


class ReplayCamera(LiveSource):
    """A camera that plays the start of a video forward and backward, decoding each frame from JPEG as a webcam does."""

    name = "replay"

    def __init__(self, video_path: str, size_wh: tuple[int, int]) -> None:
        images = (cv2.resize(image, size_wh) for image in read_initial_images(video_path))
        jpegs = [cv2.imencode(".jpg", image, _JPEG_OPTIONS)[1] for image in images]
        self._jpegs = [*jpegs, *reversed(jpegs)]

    @override
    def connect(self) -> Generator[Frame]:
        decoder = MjpegDecoder(self.name)
        start_time = time.perf_counter()
        for index, jpeg in enumerate(itertools.cycle(self._jpegs)):
            time.sleep(max(0, start_time + index / FRAME_RATE_HZ - time.perf_counter()))
            if frame := decoder.decode_frame(jpeg):
                yield frame

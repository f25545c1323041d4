"""Synthetic images, video files and an in-memory video source."""

from fractions import Fraction

import av
import cv2
import numpy as np
from eyecontact.realtime import Frame, Source


class InMemoryVideo(Source):
    """A source that plays BGR `images` as a video of 30 frames per second."""

    name = "in-memory video"
    is_recording = True

    def __init__(self, images):
        self.images = images

    def frames(self, stop):
        for index, image in enumerate(self.images):
            yield Frame.from_bgr(self.name, index, round(index / 30, 6), image)


def write_video(path, images, times_ms=None, codec="mpeg4", rotation=0, options=None, container_options=None, tags=()):
    """Encode BGR `images` at 25 frames per second, or at the timestamps `times_ms`, and return `path`."""
    with av.open(str(path), "w", options=container_options or {}) as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, rate=25, options=options or {})
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        stream.codec_context.bit_rate = 8_000_000
        if times_ms:
            stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, image in enumerate(images):
            video_frame = av.VideoFrame.from_ndarray(image, format="bgr24")
            video_frame.pts = times_ms[index] if times_ms else index
            container.mux(stream.encode(video_frame))
        container.mux(stream.encode(None))
    return path


def write_image(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    return path


def create_noise_image(seed, size_wh=(64, 48)):
    width, height = size_wh
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)

"""Encode images into a video file, with each frame at its own timestamp."""

from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer

NOMINAL_FRAME_RATE_HZ = 30  # only a hint in the header; playback follows the timestamps
# These options flush once per second, so that the file is playable after a crash.
# A fragmented MP4 file is converted to a regular one when it is closed.
_FRAGMENTED_MP4_OPTIONS = {"movflags": "hybrid_fragmented+delay_moov", "frag_duration": "1000000", "flush_packets": "1"}
_FRAGMENTED_MKV_OPTIONS = {"cluster_time_limit": "1000", "flush_packets": "1"}
# Each frame is its own Matroska cluster, which reaches the file when the next frame is written.
_UNBUFFERED_MKV_OPTIONS = {"cluster_size_limit": "0", "flush_packets": "1"}


@dataclass(frozen=True, kw_only=True)
class VideoEncoding:
    """The parameters of a video stream. Codecs and pixel formats have FFmpeg's names."""

    codec: str
    input_pixel_format: str
    output_pixel_format: str
    ticks_per_s: int  # the resolution of the timestamps
    codec_options: dict[str, str] = field(default_factory=dict)
    matroska_options: dict[str, str] = field(default_factory=_FRAGMENTED_MKV_OPTIONS.copy)
    requires_even_size: bool = False
    requires_increasing_timestamps: bool = False


H264 = VideoEncoding(
    codec="h264",
    input_pixel_format="bgr24",
    output_pixel_format="yuv420p",
    ticks_per_s=90_000,
    codec_options={"preset": "veryfast"},
    requires_even_size=True,
    requires_increasing_timestamps=True,
)
LOSSLESS_GRAY = VideoEncoding(
    codec="ffv1",
    input_pixel_format="gray",
    output_pixel_format="gray",
    ticks_per_s=1000,
    matroska_options=_UNBUFFERED_MKV_OPTIONS,
)


class VideoWriter:
    """Writes a video to `path`, whose suffix selects the container. The first frame creates the file.

    `write` and `close` propagate PyAV's `FFmpegError` and `OSError`.
    """

    def __init__(self, path: Path, encoding: VideoEncoding) -> None:
        self.frame_count = 0
        self._path = path
        self._encoding = encoding
        self._time_base = Fraction(1, encoding.ticks_per_s)
        self._output: tuple[OutputContainer, av.VideoStream] | None = None
        self._previous_pts = -1

    def write(self, image: np.ndarray, time_s: float) -> None:
        """Append a uint8 `image` in the encoding's input format, `time_s` seconds after the start of the video."""
        if self._encoding.requires_even_size:
            height, width = image.shape[:2]
            image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        if self._output is None:
            self._output = self._open_output(image)
        container, stream = self._output
        pts = round(time_s * self._encoding.ticks_per_s)
        if self._encoding.requires_increasing_timestamps:
            pts = max(self._previous_pts + 1, pts)
        self._previous_pts = pts
        pixels = np.ascontiguousarray(image, np.uint8)
        video_frame = av.VideoFrame.from_ndarray(pixels, format=self._encoding.input_pixel_format)
        video_frame.pts = pts
        video_frame.time_base = self._time_base
        container.mux(stream.encode(video_frame))
        self.frame_count += 1

    def close(self) -> None:
        """Flush the encoder and close the file, if it is open."""
        if self._output is None:
            return
        container, stream = self._output
        self._output = None
        with container:
            container.mux(stream.encode(None))

    def _open_output(self, first_image: np.ndarray) -> tuple[OutputContainer, av.VideoStream]:
        is_matroska = self._path.suffix.lower() == ".mkv"
        container_options = self._encoding.matroska_options if is_matroska else _FRAGMENTED_MP4_OPTIONS
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # The "file:" prefix keeps FFmpeg from reading a colon in the path as a protocol.
        container = av.open(f"file:{self._path}", "w", container_options=container_options)
        stream = container.add_stream(
            self._encoding.codec, rate=NOMINAL_FRAME_RATE_HZ, options=self._encoding.codec_options
        )
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.height, encoder.width = first_image.shape[:2]
        encoder.pix_fmt = self._encoding.output_pixel_format
        encoder.time_base = self._time_base
        return container, stream

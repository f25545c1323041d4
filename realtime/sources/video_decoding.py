"""Decode the packets of a video stream, yielding None in place of each frame that cannot be decoded."""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import av
from av.container import InputContainer
from av.error import FFmpegError

MIN_THREADED_PIXEL_COUNT = 1280 * 720  # from this size on, decoding a frame takes longer than tracking its eyes
MAX_THREAD_COUNT = 6
# In these codecs and containers, the packet timestamps show whether every frame was output.
_THREADED_CODECS = ("h264", "hevc", "vp9")
_THREADED_FORMAT_PREFIXES = ("mov", "matroska", "mpegts")
type DecodedFrames = Iterator[av.VideoFrame | None]


def decode_sequentially(
    container: InputContainer, on_packet: Callable[[av.Packet], object] = lambda _: None
) -> DecodedFrames:
    """Yield the frames of the first video stream, calling `on_packet` before each packet is decoded."""
    stream = container.streams.video[0]
    try:
        for packet in container.demux(stream):
            if packet.size:
                on_packet(packet)
                yield from [None] if packet.is_corrupt else _decode_packet(stream, packet)
    except FFmpegError:
        yield None
    yield from _decode_packet(stream, None)  # flushes the decoder


def _decode_packet(stream: av.VideoStream, packet: av.Packet | None) -> Sequence[av.VideoFrame | None]:
    try:
        return stream.decode(packet)
    except FFmpegError:
        return [None]


def decode_with_threads(container: InputContainer, reopen: Callable[[], InputContainer]) -> DecodedFrames:
    """Yield the same frames as `decode_sequentially`, with frame threading if they are large enough to benefit.

    If one of the last packets is corrupt, PyAV discards all frames that the threads still hold. Those frames are then
    recovered by decoding a new container from `reopen` sequentially.
    """
    decoder = container.streams.video[0].codec_context
    is_supported = decoder.name in _THREADED_CODECS and container.format.name.startswith(_THREADED_FORMAT_PREFIXES)
    if not is_supported or decoder.width * decoder.height < MIN_THREADED_PIXEL_COUNT:
        yield from decode_sequentially(container)
        return
    decoder.thread_type = "AUTO"
    decoder.thread_count = min(1 + (os.process_cpu_count() or 1), MAX_THREAD_COUNT)
    yielded_counts = Counter[bool]()  # keyed by whether the frame was corrupt
    max_packet_pts = -math.inf
    max_frame_pts = -math.inf

    def record_packet(packet: av.Packet) -> None:
        nonlocal max_packet_pts
        if not packet.is_discard:
            max_packet_pts = max(max_packet_pts, packet.pts or 0)

    for video_frame in decode_sequentially(container, record_packet):
        yielded_counts[video_frame is None] += 1
        if video_frame:
            # The duration of an interlaced frame covers its second field, which may have its own packet.
            second_field_duration = video_frame.duration if video_frame.interlaced_frame else 0
            max_frame_pts = max(max_frame_pts, (video_frame.pts or 0) + second_field_duration)
        yield video_frame
    if max_frame_pts < max_packet_pts:
        with reopen() as new_container:
            for video_frame in decode_sequentially(new_container):
                yielded_counts[video_frame is None] -= 1
                if yielded_counts[video_frame is None] < 0:
                    yield video_frame

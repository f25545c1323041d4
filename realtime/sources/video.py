"""Video files, decoded by FFmpeg through PyAV."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from threading import Event, local
from typing import cast, override

import av
import numpy as np
from av.container import InputContainer
from av.error import FFmpegError
from av.video.reformatter import VideoReformatter

from ..errors import SourceError
from ..frames import Frame
from .base import Source
from .color_prefetch import ColorPrefetcher
from .image_io import check_image_size
from .video_decoding import DecodedFrames, decode_with_threads

# The pixel formats whose first plane is 8-bit luma.
_LUMA_FORMATS = frozenset({"gray", "nv12", "yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"})
_DEFAULT_FRAME_RATE_HZ = 25
# The amount by which a complete video may be shorter than its declared duration.
_DURATION_TOLERANCE_S = 0.25
_MP4_DURATION_TOLERANCE_FRAMES = 1.5  # applies if the MP4 index also lists more frames than were decoded
_REEXPORT_FIX = "To get the rest, copy or export the video again."


class VideoSource(Source):
    """A local video file. Its frames are upright, and have their presentation timestamps."""

    is_recording = True

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path
        self._start_time = datetime.now()

    @override
    def get_capture_time(self, frame: Frame) -> datetime:
        return (self._start_time + timedelta(seconds=frame.timestamp_s)).astimezone()

    @override
    def frames(self, stop: Event) -> Generator[Frame]:
        try:
            container = open_local_container(self._path)
        except FFmpegError as error:
            is_empty = self._path.is_file() and not self._path.stat().st_size
            cause = "the file is empty" if is_empty else (error.strerror or "unknown cause").lower()
            raise SourceError(
                f"{self.name} cannot be read as a video ({cause}). If it is truncated, copy or export it again."
            ) from error
        with container:
            if not container.streams.video or container.format.name == "tty":  # FFmpeg renders text files as "tty"
                raise SourceError(f"{self.name} contains no video. Give a video, an image or a directory of images.")
            self.frame_count = container.streams.video[0].frames or None
            self._start_time = _get_start_time(container, self._path)
            video_frames = decode_with_threads(container, partial(open_local_container, self._path))
            yield from read_all_frames(container, self.name, video_frames)


def open_local_container(path: Path) -> InputContainer:
    """Open the media file at `path` without network protocols, so that a disguised playlist opens no connection."""
    return av.open(f"file:{path}", options={"protocol_whitelist": "file"})


def read_all_frames(container: InputContainer, name: str, video_frames: DecodedFrames) -> Iterator[Frame]:
    """Yield each of `video_frames` that was decoded, with its presentation time relative to the first.

    A corrupt frame keeps its index, which leaves a gap in the indices.

    Raises:
        SourceError: The video is empty, truncated or corrupt. This is raised after the last readable frame.
    """
    stream = container.streams.video[0]
    check_image_size((stream.codec_context.width, stream.codec_context.height), name)
    frame_interval_s = 1 / float(stream.guessed_rate or _DEFAULT_FRAME_RATE_HZ)
    prefetcher = ColorPrefetcher()
    decoded_count = 0
    corrupt_count = 0
    first_pts_s = None
    time_s = -frame_interval_s
    end_s = 0.0
    for video_frame in video_frames:
        if video_frame is None:
            corrupt_count += 1
            continue
        pts_s = video_frame.time
        if pts_s is None:
            time_s += frame_interval_s
        else:
            if first_pts_s is None:
                first_pts_s = pts_s
            time_s = pts_s - first_pts_s
        end_s = time_s + max(frame_interval_s, float(video_frame.duration * (video_frame.time_base or 0)))
        luma = _get_luma(video_frame)
        get_bgr = prefetcher.create_bgr_getter(partial(_convert_to_bgr, video_frame))
        yield Frame(name, decoded_count + corrupt_count, round(time_s, 6), luma, get_bgr)
        decoded_count += 1

    if not decoded_count:
        raise SourceError(f"No frame can be read from {name}. It is empty or damaged; check it in a video player.")
    lacks_indexed_frames = decoded_count < stream.frames and "mp4" in container.format.name
    tolerance_s = _MP4_DURATION_TOLERANCE_FRAMES * frame_interval_s if lacks_indexed_frames else _DURATION_TOLERANCE_S
    if end_s + max(first_pts_s or 0, 0) + tolerance_s < (_get_declared_duration_s(container) or 0):
        raise SourceError(
            f"{name} ended early, after {decoded_count} frames ({end_s:.1f} s): it is truncated or damaged. "
            f"{_REEXPORT_FIX}"
        )
    if corrupt_count:
        raise SourceError(
            f"{name} is damaged: {corrupt_count} of its {decoded_count + corrupt_count} frames cannot be read. "
            f"{_REEXPORT_FIX}"
        )


def convert_live_frame(video_frame: av.VideoFrame, source_name: str) -> Frame:
    """Return `video_frame` as a live frame, to which `LiveSource` assigns an index and a timestamp."""
    return Frame(source_name, 0, 0, _get_luma(video_frame), partial(_convert_to_bgr, video_frame), is_live=True)


class _ThreadState(local):
    """One reformatter per thread. Creating one takes longer than a conversion, and it is not thread-safe."""

    def __init__(self) -> None:
        self.reformatter = VideoReformatter()


_THREAD_STATE = _ThreadState()


def _convert_to_bgr(video_frame: av.VideoFrame) -> np.ndarray:
    bgr = _THREAD_STATE.reformatter.reformat(video_frame, format="bgr24").to_ndarray()
    return _rotate_upright(bgr, video_frame.rotation)


def _get_luma(video_frame: av.VideoFrame) -> np.ndarray:
    """Return the grayscale image. In most pixel formats it is the first plane, which is used without a copy."""
    planar_frame = video_frame if video_frame.format.name in _LUMA_FORMATS else video_frame.reformat(format="gray")
    plane = planar_frame.planes[0]
    padded_rows = np.frombuffer(cast(bytes, plane), np.uint8).reshape(-1, plane.line_size)
    return _rotate_upright(padded_rows[: video_frame.height, : video_frame.width], video_frame.rotation)


def _rotate_upright(pixels: np.ndarray, rotation_deg: int) -> np.ndarray:
    quarter_turn_count = round(rotation_deg / 90) % 4  # counterclockwise in both FFmpeg and NumPy
    return np.ascontiguousarray(np.rot90(pixels, quarter_turn_count)) if quarter_turn_count else pixels


def _get_declared_duration_s(container: InputContainer) -> float | None:
    """Return the duration of the video stream according to the header. The audio stream may be longer."""
    stream = container.streams.video[0]
    if stream.frames and stream.average_rate and container.format.name == "avi":
        return stream.frames / float(stream.average_rate)  # FFmpeg shortens the duration of a truncated AVI file
    if stream.duration and stream.time_base:
        return stream.duration * float(stream.time_base)
    if container.duration and len(container.streams) == 1:
        return container.duration / av.time_base
    return _parse_matroska_duration_s(stream.metadata)


def _parse_matroska_duration_s(metadata: dict[str, str]) -> float | None:
    try:
        hours, minutes, seconds = map(float, metadata["DURATION"].split(":"))
    except KeyError, ValueError:
        return None
    return 3600 * hours + 60 * minutes + seconds


def _get_start_time(container: InputContainer, path: Path) -> datetime:
    """Return the creation time in the metadata, or else the file's modification time minus the duration."""
    with suppress(KeyError, ValueError):
        return datetime.fromisoformat(container.metadata["creation_time"])
    return datetime.fromtimestamp(path.stat().st_mtime) - timedelta(seconds=(container.duration or 0) / av.time_base)

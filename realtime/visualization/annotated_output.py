"""Save annotated frames as a video, a single image or a directory of images, without overwriting any file."""

import logging
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import cv2
import numpy as np
from av.error import FFmpegError

from ...engines.common.atomic_files import can_create_file, write_unique_file
from ..errors import OutputError
from ..frames import Frame, Result
from ..sinks.output_lock import lock_output
from ..sinks.video_writer import H264, VideoWriter
from ..sources.base import Source
from ..sources.image_io import IMAGE_SUFFIXES
from ..sources.images import ImageSource
from .annotators import annotate_image

log = logging.getLogger(__name__)

OUTPUT_VIDEO_SUFFIXES = (".mkv", ".mov", ".mp4")
OUTPUT_IMAGE_SUFFIXES = (".jpeg", ".jpg", ".png")
# A path with one of these suffixes is meant as a file, so no directory of that name is created.
_MEDIA_SUFFIXES = (*IMAGE_SUFFIXES, ".avi", ".gif", ".m4v", ".webm", ".wmv")


@contextmanager
def open_annotated_output(path: Path, source: Source) -> Iterator[Callable[[Result], None]]:
    """Yield a function that annotates and saves one result of `source`.

    The suffix of `path` selects a video or a single image; any other path is a directory of images.

    Raises:
        OutputError: `path` exists, is being written by another run, does not suit `source`, or cannot be written.
    """
    _validate_output_path(path, source)
    suffix = path.suffix.lower()
    try:
        if suffix in OUTPUT_VIDEO_SUFFIXES:
            with lock_output(path), closing(VideoWriter(path, H264)) as writer:
                _validate_output_path(path, source)  # another run may have ended since the first check
                yield lambda result: writer.write(_annotate_frame(result), result.frame.timestamp_s)
        elif suffix in OUTPUT_IMAGE_SUFFIXES:
            yield lambda result: _save_image(path, result)
        else:
            yield lambda result: _save_image(path / _get_image_name(result.frame), result)
    except FFmpegError as error:
        raise OutputError(
            f"{path} cannot be saved ({error.strerror}). Free some space, or choose another path."
        ) from error
    except BrokenPipeError:
        log.warning("%s is not finished, because standard output was closed.", path)
        raise


def _validate_output_path(path: Path, source: Source) -> None:
    suffix = path.suffix.lower()
    is_image_source = isinstance(source, ImageSource)
    is_single_file = suffix in (*OUTPUT_VIDEO_SUFFIXES, *OUTPUT_IMAGE_SUFFIXES)
    if not is_single_file and not path.is_dir() and suffix in _MEDIA_SUFFIXES:
        raise OutputError(
            f"{path} cannot be written in this format. Choose a directory, or one of: .jpg, .png, .mp4, .mkv, .mov."
        )
    if suffix in OUTPUT_VIDEO_SUFFIXES and is_image_source:
        raise OutputError(f"{source.name} contains no video, so {path} cannot be one. Choose an output directory.")
    if suffix in OUTPUT_IMAGE_SUFFIXES and not (is_image_source and source.frame_count == 1):
        raise OutputError(f"{source.name} is more than one image, unlike {path}. Choose a directory or a video file.")
    if is_single_file and path.exists():
        raise OutputError(f"{path} exists already. Choose another name for the annotated output.")
    if not can_create_file(path if is_single_file else path / "frame"):
        raise OutputError(f"{path} cannot be written. Choose another path for the annotated output.")


def _annotate_frame(result: Result) -> np.ndarray:
    return annotate_image(result.frame.bgr(), result.objects)


def _save_image(path: Path, result: Result) -> None:
    _, encoded_image = cv2.imencode(path.suffix.lower(), _annotate_frame(result))
    write_unique_file(path, encoded_image.tobytes())


def _get_image_name(frame: Frame) -> str:
    if not frame.is_still:
        return f"frame-{frame.index:06d}.jpg"
    source_path = Path(frame.source)
    return source_path.name if source_path.suffix.lower() in OUTPUT_IMAGE_SUFFIXES else f"{source_path.stem}.jpg"

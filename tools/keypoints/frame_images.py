"""Extract frames from a media source into a project, as PNG files."""

import logging
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ...engines.common.atomic_files import write_atomically
from ...realtime.errors import SourceError
from ...realtime.frames import Frame
from .project import MediaSource, Project, ProjectFrame
from .project_store import FRAMES_DIRECTORY

log = logging.getLogger(__name__)


def iterate_until_source_error[T](items: Iterator[T]) -> Iterator[T]:
    """Yield `items`. A SourceError after the first is only logged, so a damaged video's readable frames are used."""
    has_yielded = False
    try:
        for item in items:
            has_yielded = True
            yield item
    except SourceError as error:
        if not has_yielded:
            raise
        log.warning("%s", error)


def get_image_path(source: MediaSource, frame: Frame) -> str:
    """Return the path of `frame` in a project.

    A still image keeps its name, because its index changes when images are added to its directory or removed.
    """
    stem = Path(frame.source).name.removesuffix(".png") if frame.is_still else f"{frame.index:06d}"
    return f"{FRAMES_DIRECTORY}/{source.name}/{stem}.png"


def encode_png(image: np.ndarray) -> bytes:
    """Return the BGR `image` as a PNG file's content."""
    return cv2.imencode(".png", image)[1].tobytes()


def save_frame_image(project: Project, source: MediaSource, frame: Frame) -> ProjectFrame:
    """Write the image of `frame` to the project's directory, and return an entry for the caller to add."""
    image_path = get_image_path(source, frame)
    path = project.directory / image_path
    if not path.exists() or image_path not in project.image_paths:
        write_atomically(path, encode_png(frame.bgr()))
    return ProjectFrame(image_path, source_name=source.name, frame_index=frame.index)

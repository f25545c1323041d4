"""Resolve a camera number, camera name, URL or path to a source."""

import os
import re
from pathlib import Path

from ..defaults import DEFAULT_CAMERA_SIZE_WH
from ..errors import SourceError
from .base import Source
from .camera import Camera, find_camera
from .image_io import IMAGE_SUFFIXES
from .images import ImageSource
from .url_redaction import redact_url

SourceLike = Source | int | str | os.PathLike[str] | None
_CAMERA_NUMBER_PATTERN = re.compile(r"(?P<device_prefix>/dev/video)?(?P<number>[0-9]{1,4})")
_URL_SCHEME_PATTERN = re.compile(r"[a-zA-Z][a-zA-Z0-9+]+://")
_FILE_URL_PREFIX = "file://"


def open_source(name: SourceLike = None, camera_size_wh: tuple[int, int] = DEFAULT_CAMERA_SIZE_WH) -> Source:
    """Return the source that `name` identifies. No device or file is opened until its frames are read.

    Args:
        name: A camera's number or part of its name, None for the first camera, the URL of a stream, or the path of a
            video, an image or a directory of images. A `Source` is returned unchanged.
        camera_size_wh: The (width, height) in pixels to request if the source is a camera.

    Returns:
        The source.

    Raises:
        NoCameraError: `name` is None or a number, and no camera is connected.
        SourceError: No camera or file matches `name`, several cameras do, or the directory has no images.
    """
    if isinstance(name, Source):
        return name
    if name is None or isinstance(name, int):
        return Camera(find_camera(name), camera_size_wh)
    if not isinstance(name, str):
        return _open_path(Path(name))
    if not name:
        raise SourceError("The source is empty. Give a camera's number or name, a URL, a file or a directory.")

    number_match = _CAMERA_NUMBER_PATTERN.fullmatch(name)
    # An existing path takes precedence over a bare number, since participants' directories are often numbered.
    if number_match and (number_match["device_prefix"] or not Path(name).exists()):
        return Camera(find_camera(int(number_match["number"])), camera_size_wh)
    if name.lower().startswith(_FILE_URL_PREFIX):
        from urllib.request import url2pathname

        return _open_path(Path(url2pathname(name[len(_FILE_URL_PREFIX) :])))
    if _URL_SCHEME_PATTERN.match(name):
        from .stream import StreamSource

        return StreamSource(name)
    if Path(name).exists():
        return _open_path(Path(name))
    return Camera(find_camera(name), camera_size_wh)


def _open_path(path: Path) -> Source:
    if path.is_dir() or (path.is_file() and path.suffix.lower() in IMAGE_SUFFIXES):
        return ImageSource(path)
    if not path.exists():
        raise SourceError(f"There is no file or directory {redact_url(str(path))}. Check the path.")
    from .video import VideoSource  # PyAV is slow to import

    return VideoSource(path)

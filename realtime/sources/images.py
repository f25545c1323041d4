"""One image file, or a directory of them, as a source of still frames."""

import logging
from collections.abc import Generator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, override

from ..errors import SourceError
from ..frames import Frame
from .base import Source
from .image_io import IMAGE_SUFFIXES, get_natural_sort_key, load_image, query_with_pillow, read_image

if TYPE_CHECKING:
    from PIL.Image import Image

log = logging.getLogger(__name__)
_MAX_LISTED_NAME_COUNT = 3


class ImageSource(Source):
    """The image at `path`, or the images directly inside that directory in natural sort order."""

    is_recording = True

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._image_paths = [path]
        self._ignored_names: list[str] = []
        if path.is_dir():
            file_paths = [child for child in path.iterdir() if child.is_file() and not child.name.startswith(".")]
            file_paths.sort(key=get_natural_sort_key)
            self._image_paths = [child for child in file_paths if child.suffix.lower() in IMAGE_SUFFIXES]
            self._ignored_names = [child.name for child in file_paths if child.suffix.lower() not in IMAGE_SUFFIXES]
        if not self._image_paths:
            raise SourceError(f"The directory {path} contains no images. Give the directory that the images are in.")
        self.frame_count = len(self._image_paths)

    @override
    def get_capture_time(self, frame: Frame) -> datetime:
        """Return the time in the image's EXIF data, or else the file's modification time."""
        path = Path(frame.source)
        return query_with_pillow(path, _read_exif_time) or datetime.fromtimestamp(path.stat().st_mtime).astimezone()

    @override
    def frames(self, stop: Event) -> Generator[Frame]:
        self._warn_once_about_ignored_files()
        has_multiple_images = len(self._image_paths) > 1
        index = 0
        for path in self._image_paths:
            image = read_image(path) if has_multiple_images else load_image(path)
            if image is not None:
                yield Frame.from_bgr(str(path), index, None, image)
                index += 1
            elif has_multiple_images:
                self.skipped_path = str(path)
                log.warning("Skipped %s: it is damaged, too large or not an image. It takes no frame number.", path)
        if index == 0:
            raise SourceError(f"No image can be read from {self.name}. Check it in an image viewer.")

    def _warn_once_about_ignored_files(self) -> None:
        if self._ignored_names:
            names = ", ".join(self._ignored_names[:_MAX_LISTED_NAME_COUNT])
            ellipsis = ", ..." if len(self._ignored_names) > _MAX_LISTED_NAME_COUNT else ""
            log.warning("Skipped the files in %s that are not images: %s%s", self.name, names, ellipsis)
            self._ignored_names = []


def _read_exif_time(image: Image) -> datetime:
    from PIL import ExifTags

    tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
    capture_time = datetime.strptime(str(tags.get(ExifTags.Base.DateTimeOriginal)), "%Y:%m:%d %H:%M:%S")
    with suppress(ValueError):  # the UTC offset is optional
        time_zone = datetime.strptime(str(tags.get(ExifTags.Base.OffsetTimeOriginal)), "%z").tzinfo
        capture_time = capture_time.replace(tzinfo=time_zone)
    return capture_time

"""Save the dog camera's photos as JPEG files with EXIF timestamps."""

import io
import logging
import os
import shutil
import tempfile
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from pathlib import Path

import cv2
import platformdirs

from ...engines.common.atomic_files import write_unique_file
from ...engines.common.parameters import format_parameter
from ..errors import OutputError
from ..frames import Frame

log = logging.getLogger(__name__)

MIN_FREE_BYTES = 4_000_000  # enough for one photo of a 4K frame
JPEG_QUALITY = 95


class ReviewStatus(StrEnum):
    """The user's decision on a photo. Only an unreviewed photo can be replaced by a better one."""

    UNREVIEWED = auto()
    KEPT = auto()
    DISCARDED = auto()


@dataclass(eq=False)
class Photo:
    """A photo that the dog camera has saved.

    Attributes:
        path: The JPEG file.
        taken: The capture time, which is also in the file's EXIF data.
        source: The name of the camera, stream or file that the frame came from.
        frame: The index of the frame in its source.
        time_s: The frame's timestamp in seconds, or None for a still image.
        quality: A score that increases with the number of dogs, and with their sharpness, symmetry and eye openness.
        review_status: Whether the user kept or discarded the photo in the window.
    """

    path: Path
    taken: datetime
    source: str
    frame: int
    time_s: float | None
    quality: float
    review_status: ReviewStatus = ReviewStatus.UNREVIEWED


class PhotoStore:
    """An output directory for photos. It replaces or deletes only the files that it wrote itself.

    Its methods raise `OutputError` if the directory cannot be written.
    """

    def __init__(self, directory: str | os.PathLike[str] | None = None) -> None:
        """Create and test `directory`, which defaults to "eyecontact" in the user's Pictures directory."""
        self.directory = platformdirs.user_pictures_path() / "eyecontact" if directory is None else Path(directory)
        self.photos: tuple[Photo, ...] = ()  # immutable, so any thread may read it
        self.prepare_directory()

    def prepare_directory(self) -> None:
        """Create the directory and write a test file, so that an error occurs before there is a photo to lose."""
        try:
            self.directory.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=self.directory) as test_file:
                test_file.write(bytes(MIN_FREE_BYTES))
                test_file.flush()
                os.fsync(test_file.fileno())
        except FileExistsError as error:
            raise self._create_error("it is a file") from error
        except OSError as error:
            raise self._create_error(error.strerror) from error

    def check_directory(self) -> None:
        """Check the permissions and the free space. This writes nothing, so it is cheap enough to poll."""
        if not os.access(self.directory, os.W_OK):
            raise self._create_error("it was removed or has become read-only")
        if shutil.disk_usage(self.directory).free < MIN_FREE_BYTES:
            raise self._create_error("the disk is full")

    def save_photo(
        self, frame: Frame, capture_time: datetime, quality: float, *, replaces: Photo | None = None
    ) -> Photo:
        """Save `frame` as a new file. The file of `replaces` is deleted only after the new one is complete."""
        file_name = f"dogs-{capture_time:%Y%m%d-%H%M%S}-{_format_milliseconds(capture_time)}.jpg"
        try:
            path = write_unique_file(self.directory / file_name, _encode_jpeg(frame, capture_time))
        except OSError as error:
            raise self._create_error(error.strerror) from error
        new_photo = Photo(path, capture_time, frame.source, frame.index, frame.time_s, quality)
        self.photos = (*(photo for photo in self.photos if photo is not replaces), new_photo)
        if replaces:
            _delete_file(replaces.path)
        return new_photo

    def delete_discarded_photos(self) -> None:
        """Delete the files of the discarded photos, and remove them from `photos`."""
        for photo in self.photos:
            if photo.review_status == ReviewStatus.DISCARDED:
                _delete_file(photo.path)
        self.photos = tuple(photo for photo in self.photos if photo.review_status != ReviewStatus.DISCARDED)

    def _create_error(self, reason: str | None) -> OutputError:
        return OutputError(
            f"Photos cannot be saved in {self.directory} ({reason}). "
            f"Free some space, or choose another {format_parameter('out')}."
        )


def _format_milliseconds(timestamp: datetime) -> str:
    return f"{timestamp.microsecond // 1000:03d}"


def _encode_jpeg(frame: Frame, capture_time: datetime) -> bytes:
    from PIL import ExifTags, Image  # imported lazily, so that other commands do not load Pillow

    date_time = f"{capture_time:%Y:%m:%d %H:%M:%S}"
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = "eyecontact"
    exif[ExifTags.Base.DateTime] = date_time
    exif_ifd = exif.get_ifd(ExifTags.IFD.Exif)
    exif_ifd[ExifTags.Base.DateTimeOriginal] = date_time
    exif_ifd[ExifTags.Base.SubsecTimeOriginal] = _format_milliseconds(capture_time)
    utc_offset = f"{capture_time:%z}"
    if utc_offset:
        exif_ifd[ExifTags.Base.OffsetTimeOriginal] = f"{utc_offset[:3]}:{utc_offset[3:5]}"
    buffer = io.BytesIO()
    image = Image.fromarray(cv2.cvtColor(frame.bgr(), cv2.COLOR_BGR2RGB))
    image.save(buffer, "JPEG", quality=JPEG_QUALITY, exif=exif)
    return buffer.getvalue()


def _delete_file(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:  # for example on Windows, while an image viewer has the file open
        log.warning("%s was replaced or discarded, but cannot be deleted (%s).", path, error.strerror)

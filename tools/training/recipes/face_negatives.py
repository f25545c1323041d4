"""Photos without an upright human face, on which both face networks learn to reject false positives."""

from pathlib import Path

import cv2

from ..data_files import list_files, read_gray_image
from ..gaze.face_photos import FacePhoto

MOSTLY_FACE_FREE_SUBDIRECTORIES = ("backgrounds", "hands/closeups/images")  # the teacher finds the exceptions


def load_cat_photos(data_directory: Path) -> list[FacePhoto]:
    return _load_photos(data_directory / "dogs/cats", stride=3)


def load_dog_photos(data_directory: Path) -> list[FacePhoto]:
    return _load_photos(data_directory / "dogs/train/images", stride=6)


def _load_photos(directory: Path, stride: int) -> list[FacePhoto]:
    return [FacePhoto(path.name, read_gray_image(path), []) for path in list_files(directory, stride)]


def flip_vertically(photo: FacePhoto) -> FacePhoto:
    """Return `photo` upside down, so that it has no upright face, not even one that the teacher model missed."""
    return FacePhoto(photo.name, cv2.flip(photo.gray, 0), [])

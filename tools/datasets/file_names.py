"""Compare and classify the file names of a dataset."""

import re
import unicodedata
from pathlib import Path

from ...realtime.sources.image_io import IMAGE_SUFFIXES

_UPLOAD_PREFIX_PATTERN = re.compile(r"(?!(?:19|20)\d\d[01]\d[0-3]\d)[0-9a-f]{8}(?:-|__)")  # but not a date


def normalize_file_name(name: str) -> str:
    """Return a key that is equal for names that a case-insensitive or Unicode-normalizing file system equates."""
    return unicodedata.normalize("NFC", name).casefold()


def is_image_file(path: Path) -> bool:
    """Return whether the suffix of `path` is that of a supported image format."""
    return path.suffix.lower() in IMAGE_SUFFIXES


def get_image_stems(files: list[Path]) -> set[str]:
    """Return the normalized stems of the images among `files`."""
    return {normalize_file_name(path.stem) for path in files if is_image_file(path)}


def remove_upload_prefix(name: str) -> str:
    """Return `name` without the eight hexadecimal digits that Label Studio prepends to a file's name."""
    match = _UPLOAD_PREFIX_PATTERN.match(name)
    return name[match.end() :] if match else name


def normalize_upload_name(name: str) -> str:
    """Return a key that is equal for `name` and for its upload, which has no spaces and almost no punctuation."""
    return re.sub(r"[^-\w.]", "", normalize_file_name(name).replace(" ", "_"))

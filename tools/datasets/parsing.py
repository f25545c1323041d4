"""Read label files, and validate the untyped values in them.

The value parsers accept any object and report invalid input only as `ValueError`. Format readers therefore catch
nothing else, and a bug in a reader is not mistaken for a damaged file.
"""

import math
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np

from ...engines.common.errors import DataFormatError
from ...engines.common.limits import MAX_DOCUMENT_BYTES, check_type, read_bytes_limited, to_bounded_array
from .types import LabelError

MAX_REASON_LENGTH = 500  # a parser's message may quote arbitrarily long input
_UNPRINTABLE_CATEGORIES = frozenset({"Cc", "Cs"})  # control characters and lone surrogates


def read_label_file(path: Path) -> bytes:
    """Return the content of `path`, or raise `LabelError` if it exceeds `MAX_DOCUMENT_BYTES`."""
    try:
        return read_bytes_limited(path, MAX_DOCUMENT_BYTES)
    except DataFormatError as error:
        raise LabelError(f"{path} cannot be read: {error.detail}. Split it.") from error


def read_text_lines(path: Path) -> list[str]:
    """Return the stripped lines of the UTF-8 file `path`, or raise `LabelError`."""
    try:
        text = read_label_file(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise LabelError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    return [line.strip() for line in text.splitlines()]


def contains_marker(content: bytes, *markers: bytes) -> bool:
    """Return whether `content`, in UTF-8 or UTF-16, contains any of the ASCII `markers`."""
    ascii_content = content.replace(b"\0", b"")
    return any(marker in ascii_content for marker in markers)


def format_reason(error: ValueError) -> str:
    """Return the message of `error` as a clause of limited length, without a path."""
    reason = error.detail if isinstance(error, DataFormatError) else str(error)
    return reason[:MAX_REASON_LENGTH]


def get_field(mapping: object, key: str) -> Any:
    """Return `mapping[key]`, or raise `ValueError` if `mapping` is not a dict or lacks `key`."""
    fields = check_type(mapping, dict, f"the entry that should contain {key!r}")
    if key not in fields:
        raise ValueError(f"{key!r} is missing")
    return fields[key]


def get_list_field(mapping: object, key: str) -> list[Any]:
    """Return `mapping[key]`, or raise `ValueError` if it is missing or is not a list."""
    return check_type(get_field(mapping, key), list, repr(key))


def parse_name(value: object) -> str:
    """Return `value` as the name of a class or point, in Unicode NFC and with whitespace collapsed."""
    if isinstance(value, str | int):
        name = " ".join(unicodedata.normalize("NFC", str(value)).split())
        if name and _UNPRINTABLE_CATEGORIES.isdisjoint(map(unicodedata.category, name)):
            return name
    raise ValueError(f"a name must be non-empty, printable text; got {value!r:.30}")


def create_default_point_names(point_count: int) -> list[str]:
    """Return the names for keypoints that a label file does not name: point1, point2, and so on."""
    return [f"point{index + 1}" for index in range(point_count)]


def parse_coordinates(values: object, *shape: int) -> np.ndarray:
    """Return `values` (numbers or numeric strings) as a finite float array of `shape`, in which -1 is inferred."""
    try:
        coordinates = np.array(values, float)
    except (OverflowError, TypeError) as error:
        raise ValueError(f"a coordinate is not a number: {values!r:.60}") from error
    if not np.isfinite(coordinates).all():
        raise ValueError(f"a coordinate is not a number: {values!r:.60}")
    if -1 not in shape and coordinates.size != math.prod(shape):
        raise ValueError(f"there are {coordinates.size} coordinates instead of {math.prod(shape)}")
    return to_bounded_array(coordinates).reshape(shape)

"""Limits on the size, nesting depth and numeric range of input files. `docs/formats.md` lists them."""

from collections.abc import Collection, Iterator
from pathlib import Path
from types import UnionType
from typing import Any

import numpy as np

from .errors import DataFormatError

MB = 2**20
MAX_DOCUMENT_BYTES = 1024 * MB
MAX_NESTING_DEPTH = 100
# Far above any coordinate, frame index or time, and far below the values whose sums and squares overflow.
MAX_MAGNITUDE = 1e12
# The number of components that are kept of a path that is matched by each of its suffixes.
MAX_PATH_PARTS = 64
NESTING_TOO_DEEP = f"it is nested too deeply, over {MAX_NESTING_DEPTH} levels"
_CONTAINER_TYPES = frozenset((dict, list))


def read_bytes_limited(path: Path, max_bytes: int) -> bytes:
    """Return the content of `path`, which may be a pipe.

    Raises:
        DataFormatError: The content is longer than `max_bytes`.
        OSError: The file cannot be read.
    """
    size = path.stat().st_size
    with path.open("rb") as file:
        if size <= max_bytes:
            # A pipe reports a size of 0, so its length is checked by reading one byte past the limit.
            content = file.read() if size else file.read(max_bytes + 1)
            if len(content) <= max_bytes:
                return content
    raise DataFormatError(f"it is over {max_bytes // MB:,} MB", path)


def iter_containers(document: Any) -> Iterator[Collection[Any]]:
    """Yield `[document]`, and then the values of each list and dict in `document`, breadth first.

    Raises:
        DataFormatError: The nesting is deeper than `MAX_NESTING_DEPTH`.
    """
    level: list[Collection[Any]] = [[document]]
    for _ in range(MAX_NESTING_DEPTH + 1):
        next_level = []
        for container in level:
            yield container
            next_level += [
                child.values() if type(child) is dict else child
                for child in container
                if type(child) in _CONTAINER_TYPES
            ]
        if not next_level:
            return
        level = next_level
    raise DataFormatError(NESTING_TOO_DEEP)


def check_type(value: Any, expected_type: type | UnionType, name: str) -> Any:
    """Return `value`, or raise `DataFormatError` if it is not an instance of `expected_type`.

    Without this check, a string would pass for a list of characters, and `str` would convert any value.
    """
    if not isinstance(value, expected_type):
        type_name = expected_type.__name__ if isinstance(expected_type, type) else expected_type
        raise DataFormatError(f"{name} must be of type {type_name}; got {value!r:.30}")
    return value


def to_bounded_array(values: Any) -> np.ndarray:
    """Return `values` as a float array, in which NaN marks a missing value.

    Raises:
        DataFormatError: An absolute value exceeds `MAX_MAGNITUDE`.
    """
    array = np.asarray(values, float)
    if (abs(array) > MAX_MAGNITUDE).any():
        raise DataFormatError(f"a number is beyond {MAX_MAGNITUDE:g}")
    return array

"""Screen geometry."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np

from .errors import CalibrationError

DEFAULT_DIAGONAL_MM = 390  # a laptop screen
MIN_LENGTH_PX = 100
MAX_LENGTH_PX = 50_000
MIN_LENGTH_MM = 50
MAX_LENGTH_MM = 10_000
SIZE_TOLERANCE_PX = 2  # fractional scaling rounds the size of a desktop


@dataclass(frozen=True)
class Screen:
    """The geometry of a screen.

    Screen coordinates are physical pixels from the monitor's top-left corner, regardless of desktop scaling.

    Attributes:
        size_px: The (width, height) in pixels, each from 100 to 50,000.
        size_mm: The (width, height) in millimeters, each from 50 to 10,000, or None if unknown.
        name: The name of the monitor, or None.
        distance_mm: The measured distance from the eyes, from 50 to 10,000, or None. It affects only the errors
            that are reported in degrees.

    Raises:
        ValueError: If a size or the distance is out of range.
    """

    size_px: tuple[int, int]
    size_mm: tuple[float, float] | None = None
    name: str | None = None
    distance_mm: float | None = None

    def __post_init__(self) -> None:
        for field_name in ("size_px", "size_mm"):  # callers also pass lists and arrays
            size = getattr(self, field_name)
            if size is not None:
                object.__setattr__(self, field_name, tuple(np.asarray(size).tolist()))
        _check_size("size_px", self.size_px, MIN_LENGTH_PX, MAX_LENGTH_PX)
        if self.size_mm is not None:
            _check_size("size_mm", self.size_mm, MIN_LENGTH_MM, MAX_LENGTH_MM)
        if self.distance_mm is not None and not MIN_LENGTH_MM <= self.distance_mm <= MAX_LENGTH_MM:
            raise ValueError(
                f"distance_mm must be from {MIN_LENGTH_MM} to {MAX_LENGTH_MM}; got {self.distance_mm!s:.60}"
            )

    @override
    def __str__(self) -> str:
        size = f"{self.size_px[0]}x{self.size_px[1]}"
        return f"{self.name} ({size})" if self.name else size

    @property
    def diagonal_px(self) -> float:
        """Return the length of the diagonal in pixels."""
        return math.hypot(*self.size_px)

    @cached_property
    def effective_size_mm(self) -> np.ndarray:
        """Return `size_mm` as an array, or the size at `DEFAULT_DIAGONAL_MM` if it is unknown."""
        return np.array(self.size_mm or np.multiply(self.size_px, DEFAULT_DIAGONAL_MM / self.diagonal_px))

    def contains_point(self, point_px: Sequence[float]) -> bool:
        """Return whether `point_px` (x, y) is on the screen, edges included."""
        return all(0 <= coordinate <= length for coordinate, length in zip(point_px, self.size_px, strict=True))

    def check_contains(self, target_px: Sequence[float]) -> None:
        """Raise `CalibrationError` if `target_px` (x, y) is off the screen."""
        if not self.contains_point(target_px):
            raise CalibrationError(f"The dot at {target_px[0]:g}, {target_px[1]:g} is off the {self} screen.")

    def has_same_size(self, other: Screen) -> bool:
        """Return whether the width and height of `other` are within `SIZE_TOLERANCE_PX` of this screen's."""
        length_pairs = zip(self.size_px, other.size_px, strict=True)
        return all(abs(length - other_length) <= SIZE_TOLERANCE_PX for length, other_length in length_pairs)


def _check_size(name: str, size: Sequence[float], min_length: int, max_length: int) -> None:
    if len(size) != 2 or not all(min_length <= length <= max_length for length in size):
        raise ValueError(f"{name} must be (width, height), each from {min_length} to {max_length}; got {size!s:.60}")

"""Polylines for `VideoView.show_paths`."""

from collections.abc import Sequence

import numpy as np

_CIRCLE_ANGLES_RAD = np.linspace(0, 2 * np.pi, 13)
_UNIT_CIRCLE = np.column_stack([np.cos(_CIRCLE_ANGLES_RAD), np.sin(_CIRCLE_ANGLES_RAD)])
_CORNER_LENGTH_FRACTION = 0.18  # of the box's width


def create_circle_path(center: Sequence[float] | np.ndarray, radius: float) -> np.ndarray:
    """Return a closed polyline, of shape (n, 2), that approximates a circle."""
    return radius * _UNIT_CIRCLE + center


def create_corner_paths(box: Sequence[float]) -> list[np.ndarray]:
    """Return four L-shaped polylines that mark the corners of `box` (x0, y0, x1, y1)."""
    x0, y0, x1, y1 = box
    length = _CORNER_LENGTH_FRACTION * (x1 - x0)
    return [
        np.array([(x + dx, y), (x, y), (x, y + dy)])
        for x, dx in ((x0, length), (x1, -length))
        for y, dy in ((y0, length), (y1, -length))
    ]

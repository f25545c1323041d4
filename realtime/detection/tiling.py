"""Overlapping tiles, in which objects too small for a full-frame pass are large enough to detect."""

import itertools
import math

import numpy as np

from ..geometry.boxes import compute_centers


class TileGrid:
    """The fewest equally spaced tiles that cover an image with a minimum overlap.

    Along an axis that needs only one tile, the tile is centered on the image.
    """

    def __init__(
        self,
        image_size_wh: tuple[int, int],
        tile_size_wh: tuple[float, float],
        overlap: float,
        count_tolerance: float = 0,
    ) -> None:
        """Lay out the tiles.

        Args:
            image_size_wh: The image's width and height.
            tile_size_wh: A tile's width and height, in image pixels.
            overlap: The minimum fraction of a tile that its neighbor also covers.
            count_tolerance: The fraction of a tile spacing that may be missing before another tile is added.
        """
        self._half_size_wh = np.array(tile_size_wh) / 2
        self._axis_centers = [
            _compute_axis_centers(image_length, half_length, overlap, count_tolerance)
            for image_length, half_length in zip(image_size_wh, self._half_size_wh, strict=True)
        ]

    @property
    def centers(self) -> list[tuple[float, float]]:
        """The (x, y) of each tile's center, column by column."""
        x_centers, y_centers = self._axis_centers
        return list(itertools.product(x_centers, y_centers))

    @property
    def origins(self) -> list[tuple[int, int]]:
        """The (left, top) of each tile, rounded to a pixel of the image, in the order of `centers`."""
        lefts, tops = (
            (centers + 0.5 - half_length).clip(0).round().astype(int).tolist()
            for centers, half_length in zip(self._axis_centers, self._half_size_wh, strict=True)
        )
        return list(itertools.product(lefts, tops))

    def find_tile_index(self, box: np.ndarray, margin_px: float) -> int | None:
        """Return the index of the tile nearest to `box`, or None if that tile truncates it.

        A box is truncated if it comes within `margin_px` of a tile edge that is not an edge of the image.
        """
        tile_index = 0
        max_offsets = self._half_size_wh - margin_px
        box_center = compute_centers(box)
        for axis, centers in enumerate(self._axis_centers):
            nearest = int(abs(centers - box_center[axis]).argmin())
            if nearest > 0 and box[axis] < centers[nearest] - max_offsets[axis]:
                return None
            if nearest < len(centers) - 1 and box[axis + 2] > centers[nearest] + max_offsets[axis]:
                return None
            tile_index = tile_index * len(centers) + nearest
        return tile_index


def _compute_axis_centers(image_length: int, half_length: float, overlap: float, count_tolerance: float) -> np.ndarray:
    image_center = (image_length - 1) / 2
    max_offset = max(0, image_length / 2 - half_length)
    tile_count = 1 + math.ceil(max_offset / ((1 - overlap) * half_length) - count_tolerance)
    if tile_count == 1:
        return np.array([image_center])
    return np.linspace(image_center - max_offset, image_center + max_offset, tile_count)

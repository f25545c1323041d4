"""Test-time augmentation for still images: tiled passes at several scales, with and without mirroring."""

import math

import numpy as np

from ..frames import Detection
from ..geometry.boxes import compute_sizes
from ..geometry.crop import Crop, compute_letterbox_scale
from .tiling import TileGrid

MAX_ZOOM_RATIO = 1.6  # between consecutive passes
TILE_OVERLAP = 0.25
TRUNCATION_MARGIN_PX = 5  # in input pixels: a box this close to a tile's edge counts as truncated
MIN_OBJECT_SIZE_PX = 14  # in input pixels: a pass is not expected to detect anything smaller
_TILE_COUNT_TOLERANCE = 0.01


class ScalePass:
    """The crops that cover an image at one scale."""

    def __init__(
        self, image_size_wh: tuple[int, int], input_size_wh: tuple[int, int], scale: float, *, mirrored: bool
    ) -> None:
        self._scale = scale
        tile_size_wh = input_size_wh[0] * scale, input_size_wh[1] * scale
        self._grid = TileGrid(image_size_wh, tile_size_wh, TILE_OVERLAP, _TILE_COUNT_TOLERANCE)
        self.crops = [Crop(x, y, scale, 0, input_size_wh, mirrored) for x, y in self._grid.centers]

    def merge_tiles(self, detections_by_tile: list[list[Detection]]) -> list[Detection]:
        """Return the detections that come from their nearest tile and are not truncated by it."""
        return [
            detection
            for tile_index, detections in enumerate(detections_by_tile)
            for detection in detections
            if self._find_tile_index(np.array(detection.box)) == tile_index
        ]

    def can_detect(self, box: np.ndarray) -> bool:
        """Return whether `box` is large enough for this pass, and not truncated by its nearest tile."""
        is_large_enough = max(compute_sizes(box)) >= MIN_OBJECT_SIZE_PX * self._scale
        return is_large_enough and self._find_tile_index(box) is not None

    def _find_tile_index(self, box: np.ndarray) -> int | None:
        return self._grid.find_tile_index(box, TRUNCATION_MARGIN_PX * self._scale)


def create_scale_passes(
    image_size_wh: tuple[int, int], input_size_wh: tuple[int, int], max_zoom: float, *, include_mirrored: bool
) -> list[ScalePass]:
    """Return passes at geometrically spaced zoom factors, from the full image to `max_zoom`."""
    full_frame_scale = compute_letterbox_scale(image_size_wh, input_size_wh)
    zoom_count = 1 + math.ceil(math.log(max_zoom, MAX_ZOOM_RATIO))
    mirror_modes = (False, True) if include_mirrored else (False,)
    return [
        ScalePass(image_size_wh, input_size_wh, full_frame_scale / zoom, mirrored=mirrored)
        for zoom in np.geomspace(1, max_zoom, zoom_count).tolist()
        for mirrored in mirror_modes
    ]

"""Head and body candidates from the full frame and, in a large frame, from tiles that magnify small dogs."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ..detection.detector import Detector
from ..detection.tiling import TileGrid
from ..geometry.boxes import compute_sizes
from ..geometry.crop import get_image_size

MAX_UNTILED_SIZE_PX = 800  # in a smaller frame, a dog that the full-frame pass misses is too small for the dog net
TILE_SIZE_FRACTION = 0.4  # of the frame's longer side
TILE_OVERLAP = 0.12
MAX_SIZE_FRACTIONS = {"head": 0.25, "body": 0.5}  # of a tile: larger objects are left to the full-frame pass


class SearchScope(Enum):
    """The regions that one call of the detector covers. Successive calls cycle through the tiles."""

    NEXT_TILE = auto()
    FRAME_AND_NEXT_TILE = auto()
    FRAME_AND_ALL_TILES = auto()


class Candidate(NamedTuple):
    """A detection that the dog net has not verified."""

    score: float
    label: str
    box: np.ndarray


class Tile(NamedTuple):
    """A square region in whole pixels. Along the frame's shorter side, it may extend past the frame."""

    left: int
    top: int
    size_px: int


def generate_tiles(width: int, height: int) -> list[Tile]:
    """Return overlapping tiles that cover a frame, or none if the frame is small."""
    if max(width, height) <= MAX_UNTILED_SIZE_PX:
        return []
    size_px = round(TILE_SIZE_FRACTION * max(width, height))
    grid = TileGrid((width, height), (size_px, size_px), TILE_OVERLAP)
    return [Tile(left, top, size_px) for left, top in grid.origins]


class TiledDogDetector:
    """A detector that remembers which tile is next."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._call_count = 0

    def detect_candidates(self, image: np.ndarray, min_score: float, scope: SearchScope) -> list[Candidate]:
        """Return the candidates in `scope` of the BGR `image`, by descending score."""
        self._call_count += 1
        tiles = generate_tiles(*get_image_size(image))
        if tiles and scope is not SearchScope.FRAME_AND_ALL_TILES:
            tiles = [tiles[self._call_count % len(tiles)]]
        # A slice has half as many pixels to downsample as the region that a `Crop` of the full image would read.
        regions = [image[top : top + size_px, left : left + size_px] for left, top, size_px in tiles]
        includes_frame = scope is not SearchScope.NEXT_TILE
        if includes_frame:
            regions.append(image)
        inputs = [(region, self._detector.create_full_frame_crop(region)) for region in regions]
        detections_by_region = self._detector.detect_in_crops(inputs, min_score)
        frame_detections = detections_by_region.pop() if includes_frame else []
        candidates = [
            Candidate(detection.score, detection.label, np.array(detection.box)) for detection in frame_detections
        ]
        for tile, detections in zip(tiles, detections_by_region, strict=True):
            for detection in detections:
                box = np.add(detection.box, (tile.left, tile.top, tile.left, tile.top))
                if max(compute_sizes(box)) < MAX_SIZE_FRACTIONS[detection.label] * tile.size_px:
                    candidates.append(Candidate(detection.score, detection.label, box))
        return sorted(candidates, key=lambda candidate: -candidate.score)

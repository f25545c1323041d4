"""The region of interest (ROI) for a video frame's single detector pass, in which known objects appear larger."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ..frames import Detection
from ..geometry.boxes import compute_bounding_box, compute_centers, compute_sizes
from ..geometry.crop import Crop

MOTION_MARGIN = 0.8  # around the objects, in sizes of the largest one
SUFFICIENT_SIZE_PX = 56  # in input pixels: a larger object is not detected any better
MIN_ZOOM = 1.2


def select_roi(
    candidates: Sequence[Detection], full_frame_crop: Crop, image_size_wh: tuple[int, int], max_zoom: float
) -> Crop | None:
    """Return a crop that contains all `candidates`, or None if it magnifies `full_frame_crop` by under `MIN_ZOOM`."""
    if not candidates:
        return None
    image_size = np.array(image_size_wh)
    input_size = np.array(full_frame_crop.size_wh)
    boxes = np.array([candidate.box for candidate in candidates])
    object_sizes = compute_sizes(boxes).max(axis=1)
    margins = MOTION_MARGIN * object_sizes.max() * np.array([-1, -1, 1, 1])
    region = (compute_bounding_box(boxes.reshape(-1, 2)) + margins).clip(0, np.tile(image_size, 2))
    containing_scale = (compute_sizes(region) / input_size).max()
    scale = max(containing_scale, object_sizes.min() / SUFFICIENT_SIZE_PX, full_frame_crop.scale / max_zoom)
    if MIN_ZOOM * scale > full_frame_crop.scale:
        return None
    half_size = np.minimum(scale * input_size, image_size) / 2
    x, y = compute_centers(region).clip(half_size, image_size - half_size) - 0.5
    return dataclasses.replace(full_frame_crop, x=x, y=y, scale=scale)

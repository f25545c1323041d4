"""The coordinates in which eyes are synthesized.

Lengths are in millimeters from the center of the patch: x toward the nose, y down, and depth toward the camera.
"""

from functools import cache

import numpy as np

from ....calibration.model.geometry import INTEROCULAR_DISTANCE_MM
from ....realtime.eyes.landmarks import EYE_CROP_WIDTH_IOD, EYE_SIZE_WH
from .eye_samples import PATCH_SIZE_WH

MM_PER_PIXEL = EYE_CROP_WIDTH_IOD * INTEROCULAR_DISTANCE_MM / EYE_SIZE_WH[0]


@cache
def get_grid_mm(resolution: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the x and y of each pixel of a patch that is sampled at `resolution` times its size."""
    axes = [((np.arange(side * resolution) + 0.5) / resolution - side / 2) * MM_PER_PIXEL for side in PATCH_SIZE_WH]
    x, y = np.meshgrid(*(axis.astype(np.float32) for axis in axes))
    return x, y


def compute_soft_mask(signed_distance_mm: np.ndarray, edge_width_mm: float) -> np.ndarray:
    """Return 1 where `signed_distance_mm` is positive and 0 where it is negative, with a linear ramp between."""
    return (signed_distance_mm / edge_width_mm + 0.5).clip(0, 1)


def interpolate_linearly(start: np.ndarray | float, end: np.ndarray | float, weight: np.ndarray | float) -> np.ndarray:
    return np.asarray(start + (end - start) * weight)

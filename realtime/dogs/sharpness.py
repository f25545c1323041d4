"""A sharpness measure for a dog's head that is independent of color and contrast."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..geometry.crop import Crop

CROP_FRACTION = 0.8  # of the box's shorter side
MIN_BOX_SIZE_PX = 20
MAX_CROP_SIZE_PX = 96  # a larger head is downscaled, which also averages out sensor noise
FINE_SIGMA_PX = 0.7
COARSE_SIGMA_PX = 1.6
ENERGY_OFFSET = 0.05  # makes the sharpness of a flat image 0


def compute_sharpness(gray: np.ndarray, box: Sequence[float]) -> float:
    """Return the fraction of the gradient energy in `box` (x0, y0, x1, y1) that a slight blur removes.

    The result is the minimum over four directions, because motion blur affects only one.
    """
    x0, y0, x1, y1 = box
    region_size_px = CROP_FRACTION * max(min(x1 - x0, y1 - y0), MIN_BOX_SIZE_PX)
    crop_size_px = min(MAX_CROP_SIZE_PX, round(region_size_px))
    crop = Crop((x0 + x1) / 2, (y0 + y1) / 2, region_size_px / crop_size_px, 0, (crop_size_px, crop_size_px))
    face = crop.extract_pixels(gray).astype(np.float32)
    energy_ratios = _compute_gradient_energy(face, COARSE_SIGMA_PX) / _compute_gradient_energy(face, FINE_SIGMA_PX)
    return float((1 - energy_ratios).min())


def _compute_gradient_energy(image: np.ndarray, sigma_px: float) -> np.ndarray:
    """Return the mean squared difference between adjacent pixels of the blurred `image`, in each of four directions."""
    blurred = cv2.GaussianBlur(image, (0, 0), sigma_px)
    center = blurred[1:-1, 1:-1]
    neighbors = (blurred[1:-1, 2:], blurred[2:, 2:], blurred[2:, 1:-1], blurred[2:, :-2])
    return np.array([np.square(neighbor - center).mean() for neighbor in neighbors]) + ENERGY_OFFSET

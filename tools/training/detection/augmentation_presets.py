"""The augmentation presets that `eyecontact train --augment` selects."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..augmentations import apply_motion_blur, degrade_image, jitter_color, replace_color

_HANDS_PAPER_ANGLE_COUNT = 12

type Boxes = Sequence[np.ndarray]


class AugmentationPreset(NamedTuple):
    """A set of augmentations.

    Attributes:
        sample_roll_rad: Returns a random rotation for a crop.
        augment_pixels: Returns a BGR crop after photometric augmentation, given the boxes of its objects.
        allows_mirroring: Whether crops may be flipped horizontally.
    """

    sample_roll_rad: Callable[[np.random.Generator], float]
    augment_pixels: Callable[[np.random.Generator, np.ndarray, Boxes], np.ndarray]
    allows_mirroring: bool = True


def _sample_small_roll(rng: np.random.Generator) -> float:
    std_deg = 20 if rng.random() < 0.3 else 4
    return math.radians(rng.normal(0, std_deg))


def _sample_uniform_roll(rng: np.random.Generator) -> float:
    return rng.uniform(0, math.tau)


def _sample_hands_paper_roll(rng: np.random.Generator) -> float:
    return int(rng.integers(_HANDS_PAPER_ANGLE_COUNT)) * math.tau / _HANDS_PAPER_ANGLE_COUNT


def _apply_camera_augmentations(rng: np.random.Generator, bgr: np.ndarray, boxes: Boxes) -> np.ndarray:
    if rng.random() < 0.4:
        bgr = replace_color(rng, bgr, boxes)
    if rng.random() < 0.6:
        bgr = jitter_color(rng, bgr)
    if rng.random() < 0.15:
        bgr = apply_motion_blur(rng, bgr)
    if rng.random() < 0.3:
        bgr = degrade_image(rng, bgr, min_resolution=0.6)
    return bgr


def _apply_hands_paper_augmentations(rng: np.random.Generator, bgr: np.ndarray, _: Boxes) -> np.ndarray:
    """Apply noise, a gamma of 0.4 with a gain of 0.9, and a 2% contrast stretch, each with a probability of 0.5."""
    adds_noise, changes_gamma, stretches_contrast = rng.random(3) < 0.5
    image = bgr.astype(np.float32) / 255
    if adds_noise:
        image = (image + 0.03 * rng.standard_normal(image.shape, np.float32)).clip(0, 1)
    if changes_gamma:
        image = 0.9 * image**0.4
    if stretches_contrast:
        low, high = np.percentile(image[::2, ::2], (2, 98))
        image = ((image - low) / max(high - low, 1e-3)).clip(0, 1)
    return (255 * image).round().astype(np.uint8)


PRESETS = {
    "upright": AugmentationPreset(_sample_small_roll, _apply_camera_augmentations),
    "unmirrored": AugmentationPreset(_sample_small_roll, _apply_camera_augmentations, allows_mirroring=False),
    "any-way-up": AugmentationPreset(_sample_uniform_roll, _apply_camera_augmentations),
    "hands-paper": AugmentationPreset(
        _sample_hands_paper_roll, _apply_hands_paper_augmentations, allows_mirroring=False
    ),
}

"""The random shading of a synthesized eye: its gray levels, textures, shadows and reflections."""

from dataclasses import dataclass

import cv2
import numpy as np

from .eye_anatomy import EyeAnatomy
from .eye_grid import compute_soft_mask, get_grid_mm

REFLECTION_MAP_PX = 64  # across the diameter of the cornea


@dataclass(frozen=True, kw_only=True)
class EyeAppearance:
    """The shading that all poses of one synthesized eye share. Levels are gray values from 0 to 255."""

    lid_shadow_strength: float
    lid_shadow_mm: float
    blur_sigma_px: float
    sclera_level: float
    dark_level: float  # of the pupil and the lashes
    iris_level: float
    light_gradient: list[float]  # over the sclera, per millimeter in x and y
    texture: np.ndarray  # smooth noise for the iris, the sclera and the lashes
    cast_shadow: np.ndarray  # of the nose or the brow: a factor per pixel of the patch
    reflection_map: np.ndarray


def _sample_cast_shadow(rng: np.random.Generator) -> np.ndarray:
    x, y = get_grid_mm(1)
    angle_rad = rng.normal(0, 1) + np.pi * rng.integers(2)
    signed_distance_mm = np.cos(angle_rad) * x + np.sin(angle_rad) * y - rng.uniform(-10, 12)
    strength = max(0, rng.uniform(-1.2, 0.7))
    return 1 - strength * compute_soft_mask(signed_distance_mm.astype(np.float32), rng.uniform(5, 22))


def _sample_reflections(rng: np.random.Generator, environment: np.ndarray) -> np.ndarray:
    """Return what the cornea reflects, relative to the sclera's level: lamps, and the bright parts of `environment`."""
    reflections = np.zeros((REFLECTION_MAP_PX, REFLECTION_MAP_PX), np.float32)
    if rng.random() < 0.4:
        thumbnail = cv2.resize(environment[::4, ::4], (40, 28), interpolation=cv2.INTER_AREA).astype(np.float32)
        highlights = (thumbnail - np.percentile(thumbnail, rng.uniform(50, 90))).clip(0)
        reflections[14:42, 12:52] = highlights * rng.uniform(0.002, 0.012)
    for _ in range(int(rng.integers(4))):
        size = np.exp(rng.uniform(0.5, 2.5, 2))
        ellipse = (tuple(rng.normal((32, 30), (7, 5))), tuple(size), 0)
        cv2.ellipse(reflections, ellipse, (rng.uniform(1, 7) / size.prod() ** 0.5,), -1)
    return cv2.GaussianBlur(reflections, (0, 0), 0.8).clip(0, 1.6)


def sample_appearance(
    rng: np.random.Generator, anatomy: EyeAnatomy, patch: np.ndarray, source_scale: float, environment: np.ndarray
) -> EyeAppearance:
    """Return a random appearance that matches the gray levels and the sharpness of the photographed eye in `patch`.

    `source_scale` is the photo's pixels per pixel of the patch. `environment` is a grayscale image to reflect.
    """
    x, y = get_grid_mm(1)
    top, bottom = anatomy.compute_lid_curves(x, anatomy.source_lids)
    is_opening = (y > top - 1) & (y < bottom) & (abs(x) < 12)
    darkest, brightest = np.percentile(patch[is_opening], (6, 95)).tolist()
    lid_shadow_strength = rng.uniform(0.2, 0.75)
    lid_shadow_mm = rng.uniform(0.6, 2.8)
    blur_sigma_px = max(rng.uniform(0.5, 1), 0.9 / source_scale)
    sclera_level = max(brightest, darkest + 15) * rng.uniform(0.75, 1.3)
    dark_level = darkest * rng.uniform(0.6, 1.1)
    return EyeAppearance(
        lid_shadow_strength=lid_shadow_strength,
        lid_shadow_mm=lid_shadow_mm,
        blur_sigma_px=blur_sigma_px,
        sclera_level=sclera_level,
        dark_level=dark_level,
        iris_level=dark_level + (sclera_level - dark_level) * (0.03 + 0.6 * rng.uniform() ** 3),
        light_gradient=rng.normal(0, (0.02, 0.02)).tolist(),
        texture=cv2.GaussianBlur(rng.standard_normal((80, 120), np.float32), (0, 0), 1.2),
        cast_shadow=_sample_cast_shadow(rng),
        reflection_map=_sample_reflections(rng, environment) * sclera_level,
    )

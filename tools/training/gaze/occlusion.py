"""Put glasses, reflections and occluders over batches of eye crops, and measure how much of each iris they hide."""

import math

import torch

from ..tensor_augmentations import (
    make_pixel_grid,
    sample_ellipse_distance,
    sample_mask,
    sample_textures,
    sample_uniform,
)

_IRIS_SIGMA_PX = 5.5
_GLASSES_FRACTION = 0.3
_OCCLUDER_FRACTION = 0.15


def _add_rims(images: torch.Tensor) -> torch.Tensor:
    """Return `images`, most of them with the elliptical rim of a pair of glasses."""
    x, y = make_pixel_grid((images.shape[3], images.shape[2]), images.device)
    x = (x - sample_uniform(images, -8, 8, 2)) / sample_uniform(images, 32, 48)
    radius_y = sample_uniform(images, 16, 30)
    y = (y - sample_uniform(images, -8, 18)) / radius_y
    distance_px = (torch.hypot(x, y) - 1).abs() * radius_y
    opacity = 0.9 * sample_mask(images, 0.6) * (sample_uniform(images, 0.8, 2.8) - distance_px).clamp(0, 1)
    return torch.lerp(images, 230 * sample_uniform(images, 0, 1) ** 3, opacity)


def _sample_glare_opacity(images: torch.Tensor, textures: torch.Tensor) -> torch.Tensor:
    """Return the opacity of a reflected lamp, screen or window: from translucent and textured to opaque white."""
    distance_px = sample_ellipse_distance(images, (24, 14), (2, 28))
    mask = (distance_px / sample_uniform(images, 0.7, 5) + 0.5).clamp(0, 1)
    pattern = torch.lerp(sample_textures(images, textures) / 160, torch.ones_like(mask), sample_mask(images, 0.5))
    strength = sample_uniform(images, 0.3, 1.2) ** 2
    return (mask * pattern * strength).clamp(max=1) * sample_mask(images, 0.7, 2)


def _add_glasses(images: torch.Tensor, textures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Return `images` behind glasses, and how much the reflections hide each pixel."""
    glare_level = (images.mean((2, 3), keepdim=True) * sample_uniform(images, 1.5, 4)).clamp(max=255)
    opacity = _sample_glare_opacity(images, textures)
    return torch.lerp(_add_rims(images), glare_level, opacity), opacity**2  # an iris is visible through weak glare


def _add_occluders(images: torch.Tensor, textures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Return `images` behind hands, hair or dark lenses, and how much these hide each pixel."""
    small_distance_px = sample_ellipse_distance(images, (42, 26), (7, 22))
    large_distance_px = sample_ellipse_distance(images, (12, 8), (18, 80))
    distance_px = torch.lerp(small_distance_px, large_distance_px, sample_mask(images, 0.5, 2))
    opacity = (distance_px / sample_uniform(images, 1, 4, 2) + 0.5).clamp(0, 1) * sample_mask(images, 0.65, 2)
    patterns = sample_textures(images, textures) + 1
    patterns = patterns / patterns.mean((2, 3), keepdim=True)
    patterns = torch.lerp(patterns, torch.ones_like(patterns), sample_mask(images, 0.25, 2))
    levels = images.mean((2, 3), keepdim=True) * sample_uniform(images, 0.05, 1.65, 2)
    return torch.lerp(images, (patterns * levels).clamp(max=255), opacity), opacity


def _compute_hidden_fraction(opacity: torch.Tensor, iris_centers: torch.Tensor) -> torch.Tensor:
    x, y = make_pixel_grid((opacity.shape[3], opacity.shape[2]), opacity.device)
    squared_distance = (x - iris_centers[..., 0, None, None]) ** 2 + (y - iris_centers[..., 1, None, None]) ** 2
    iris_weights = (-squared_distance / (2 * _IRIS_SIGMA_PX**2)).flatten(2).softmax(-1)
    return (iris_weights * opacity.flatten(2)).sum(-1)


def occlude_eyes(
    images: torch.Tensor, iris_centers: torch.Tensor, textures: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the occluded `images` (batch, 2, height, width) and the hidden fraction of each iris (batch, 2).

    `iris_centers` (batch, 2, 2) are in pixels from the crop center. `textures` is (count, height, width).
    """
    images = images.clone()
    hidden_fraction = images.new_zeros(images.shape[:2])
    for add_occlusion, fraction in ((_add_glasses, _GLASSES_FRACTION), (_add_occluders, _OCCLUDER_FRACTION)):
        indices = torch.randperm(len(images), device=images.device)[: math.ceil(fraction * len(images))]
        images[indices], opacity = add_occlusion(images[indices], textures)
        hidden_fraction[indices] += _compute_hidden_fraction(opacity, iris_centers[indices])
    return images, hidden_fraction.clamp(max=1)

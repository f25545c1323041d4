"""Augmentations of entire batches of grayscale images, as tensor operations that run on the training device.

Images have shape (batch, channels, height, width) and values from 0 to 255. The channels of a sample are crops of
one video frame, so they share its focus, exposure and compression.
"""

import math
from dataclasses import dataclass

import torch
from torch.nn import functional

_BLOCK_SIZE = 8
_RESOLUTION_COUNT = 4  # per batch


def sample_uniform(like: torch.Tensor, low: float, high: float, dims: int = 1) -> torch.Tensor:
    """Return one value for each index of the first `dims` dimensions of `like`, shaped to broadcast over the rest."""
    shape = like.shape[:dims] + (1,) * (like.ndim - dims)
    return torch.empty(shape, device=like.device).uniform_(low, high)


def sample_mask(like: torch.Tensor, probability: float, dims: int = 1) -> torch.Tensor:
    """Return 1 with `probability`, otherwise 0, shaped as by `sample_uniform`."""
    return (sample_uniform(like, 0, 1, dims) < probability).float()


def make_pixel_grid(size_wh: tuple[int, int], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Return x (width,) and y (height, 1), in pixels from the image center."""
    x, y = (torch.arange(size, device=device) - (size - 1) / 2 for size in size_wh)
    return x, y[:, None]


@dataclass(frozen=True)
class Warp:
    """One map per image, from crop pixels to patch pixels. Both are measured from the center.

    A crop pixel (x, y) is bent to (x, y + `bend` x²), stretched and sheared, scaled, rotated and shifted.
    Every field has shape (batch, 1, 1).
    """

    shift_x: torch.Tensor
    shift_y: torch.Tensor
    scale: torch.Tensor
    roll_rad: torch.Tensor
    aspect: torch.Tensor
    shear: torch.Tensor
    bend: torch.Tensor

    def _transform_coordinates(self, x: torch.Tensor, y: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        y = self.aspect * (y + self.bend * x * x)
        x = x + self.shear * y
        cos = self.scale * self.roll_rad.cos()
        sin = self.scale * self.roll_rad.sin()
        return cos * x - sin * y + self.shift_x, sin * x + cos * y + self.shift_y

    def crop_patches(self, patches: torch.Tensor, size_wh: tuple[int, int]) -> torch.Tensor:
        """Sample crops (batch, height, width) from `patches` (batch, height, width), repeating their edges."""
        x, y = self._transform_coordinates(*make_pixel_grid(size_wh, patches.device))
        grid = torch.stack([x * (2 / patches.shape[2]), y * (2 / patches.shape[1])], dim=-1)
        crops = functional.grid_sample(patches[:, None].float(), grid, "bilinear", "border", align_corners=False)
        return crops[:, 0]

    def map_to_crop(self, points: torch.Tensor) -> torch.Tensor:
        """Map `points` (batch, count, 2) from the patch to the crop."""
        shifted = (points - torch.cat([self.shift_x, self.shift_y], dim=-1)) / self.scale
        x, y = rotate_vectors(shifted, -self.roll_rad).split(1, dim=-1)
        x = x - self.shear * y
        return torch.cat([x, y / self.aspect - self.bend * x * x], dim=-1)

    def map_to_patch(self, points: torch.Tensor) -> torch.Tensor:
        """Map `points` (batch, count, 2) from the crop to the patch."""
        x, y = points.split(1, dim=-1)
        return torch.cat(self._transform_coordinates(x, y), dim=-1)


def rotate_vectors(vectors: torch.Tensor, angle_rad: torch.Tensor) -> torch.Tensor:
    """Rotate `vectors` (..., 2) clockwise in the image by `angle_rad` (..., 1)."""
    x, y = vectors.split(1, dim=-1)
    cos = angle_rad.cos()
    sin = angle_rad.sin()
    return torch.cat([cos * x - sin * y, sin * x + cos * y], dim=-1)


def sample_ellipse_distance(
    images: torch.Tensor, center_range_px: tuple[float, float], radius_range_px: tuple[float, float]
) -> torch.Tensor:
    """Return the approximate signed distance in pixels to a random ellipse per channel, positive inside.

    The center lies within `center_range_px` (x, y) of the image center. The radii are log-uniform.
    """
    x, y = make_pixel_grid((images.shape[3], images.shape[2]), images.device)
    x = x + center_range_px[0] * sample_uniform(images, -1, 1, 2)
    y = y + center_range_px[1] * sample_uniform(images, -1, 1, 2)
    log_range = math.log(radius_range_px[0]), math.log(radius_range_px[1])
    first_radius = sample_uniform(images, *log_range, 2).exp()
    second_radius = sample_uniform(images, *log_range, 2).exp()
    angle = sample_uniform(images, 0, math.pi, 2)
    cos = angle.cos()
    sin = angle.sin()
    distance = torch.hypot((cos * x + sin * y) / first_radius, (cos * y - sin * x) / second_radius)
    return (1 - distance) * torch.minimum(first_radius, second_radius)


def sample_textures(images: torch.Tensor, textures: torch.Tensor) -> torch.Tensor:
    """Return a random one of `textures` (count, height, width) for each channel of `images`."""
    return textures[torch.randint(len(textures), images.shape[:2], device=images.device)].float()


def _make_blur_matrix(size: int, sigma_px: torch.Tensor) -> torch.Tensor:
    positions = torch.arange(size, device=sigma_px.device)
    return (-((positions - positions[:, None]) ** 2) / (2 * sigma_px**2)).softmax(-1)


def blur_images(images: torch.Tensor, sigma_x_px: torch.Tensor, sigma_y_px: torch.Tensor) -> torch.Tensor:
    """Apply a Gaussian blur whose standard deviations have shape (batch, 1, 1, 1)."""
    height, width = images.shape[2:]
    return _make_blur_matrix(height, sigma_y_px) @ images @ _make_blur_matrix(width, sigma_x_px).mT


def _vary_focus(images: torch.Tensor, max_sigma_px: float) -> torch.Tensor:
    """Leave each sample as it is, blur it (motion blurs one axis more), or sharpen it as webcams do."""
    choice = sample_uniform(images, 0, 1)
    sigma_px = 0.4 + (max_sigma_px - 0.4) * sample_uniform(images, 0, 1)
    anisotropy = sample_uniform(images, 0.8, 1.25)
    blurred = blur_images(images, sigma_px * anisotropy, sigma_px / anisotropy)
    detail_gain = (choice > 0.55) + (choice > 0.75) * sample_uniform(images, 0, 1.2)
    return torch.lerp(blurred, images, detail_gain).clamp(0, 255)


def _vary_exposure(images: torch.Tensor) -> torch.Tensor:
    """Change the gamma, the direction of the light, the brightness and the black level."""
    images = (images / 255 + 1e-4) ** sample_uniform(images, -0.55, 0.55).exp()
    coarse_light = torch.randn(*images.shape[:2], 3, 4, device=images.device) * sample_uniform(images, 0, 0.55) ** 2
    images = images * functional.interpolate(coarse_light.exp(), images.shape[2:], mode="bilinear", align_corners=True)
    mean_level = sample_uniform(images, 35, 170) * (1 - 0.6 * sample_mask(images, 0.08))
    images = images * (mean_level / (images.mean((1, 2, 3), keepdim=True) + 0.02))
    haze = sample_mask(images, 0.25) * sample_uniform(images, -0.15, 0.5)
    return torch.lerp(images, 1.3 * mean_level, haze)


def _quantize_blocks(images: torch.Tensor, step: torch.Tensor) -> torch.Tensor:
    """Quantize the discrete cosine transform of 8x8 blocks, as JPEG and video codecs do."""
    height, width = images.shape[2:]
    left, top = torch.randint(_BLOCK_SIZE, (2,)).tolist()
    padding = (left, -(width + left) % _BLOCK_SIZE, top, -(height + top) % _BLOCK_SIZE)
    blocks = functional.pixel_unshuffle(functional.pad(images, padding, "replicate")[:, :, None], _BLOCK_SIZE)
    frequency = torch.arange(_BLOCK_SIZE, device=images.device)
    basis = functional.normalize(torch.cos((frequency + 0.5) * frequency[:, None] * (math.pi / _BLOCK_SIZE)), dim=1)
    basis = torch.kron(basis, basis)
    steps = step[..., None] * (1 + 0.35 * (frequency + frequency[:, None]).flatten())
    coefficients = (blocks.movedim(2, -1) @ basis.T / steps).round() * steps
    decoded = functional.pixel_shuffle((coefficients @ basis).movedim(-1, 2), _BLOCK_SIZE)
    return decoded[:, :, 0, top : top + height, left : left + width]


def _simulate_sensor(images: torch.Tensor, resolution: float) -> torch.Tensor:
    """Add noise and compression at `resolution` times the images' size."""
    size = images.shape[2:]
    sensor_size = [round(side * resolution) for side in size]
    captured = functional.interpolate(images, sensor_size, mode="bilinear", antialias=True)
    captured = captured + torch.randn_like(captured) * (5 * sample_uniform(captured, 0, 1) ** 3)
    step = 0.05 + sample_mask(captured, 0.5) * sample_uniform(captured, 0.5, 6)
    captured = _quantize_blocks(captured.clamp(0, 255), step).round().clamp(0, 255)
    return functional.interpolate(captured, size, mode="bilinear")


def perturb_images(images: torch.Tensor) -> torch.Tensor:
    """Vary the sharpness, exposure and noise of each sample a little, without losing detail."""
    sigma_px = images.new_ones((1, 1, 1, 1))
    images = torch.lerp(blur_images(images, sigma_px, sigma_px), images, sample_uniform(images, 0.8, 1.9))
    images = 255 * (images.clamp(0.1, 255) / 255) ** sample_uniform(images, -0.3, 0.3).exp()
    return (images + torch.randn_like(images) * (2 * sample_uniform(images, 0, 1) ** 2)).clamp(0, 255)


def degrade_images(images: torch.Tensor, max_blur_sigma_px: float, min_resolution: float) -> torch.Tensor:
    """Vary the focus, exposure, resolution, noise and compression of each sample."""
    images = _vary_exposure(_vary_focus(images, max_blur_sigma_px))
    resolutions = (min_resolution + 1.4 * (1 - min_resolution) * torch.rand(_RESOLUTION_COUNT)).clamp(max=1)
    groups = torch.randperm(len(images), device=images.device).chunk(_RESOLUTION_COUNT)
    for indices, resolution in zip(groups, resolutions.tolist(), strict=False):
        images[indices] = _simulate_sensor(images[indices], resolution)
    return images

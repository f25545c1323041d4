"""Random augmentations of single 8-bit images, grayscale or BGR, with OpenCV."""

import dataclasses
import math
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from ...realtime.geometry.crop import Crop, get_image_size

_MAX_ANGLE_RAD = 6.3  # about a full turn
_UNIT_LEVELS = np.linspace(0, 1, 256, dtype=np.float32)
_NOISE_TABLE_SIZE = 1024
_MAX_NOISE_OFFSET = 256
_MAX_RECOLORED_BOX_FRACTION = 0.45
_MOTION_KERNEL_SIZE = 9
_DEFORMATION_CELL_PX = 64
_INVERSION_ITERATION_COUNT = 5


def jitter_crop(
    rng: np.random.Generator, crop: Crop, shift_std: float, log_scale_std: float, roll_std_deg: float
) -> Crop:
    """Return `crop` shifted, scaled and rotated by clipped normal noise. `shift_std` is a fraction of its width."""
    noise_x, noise_y, noise_scale, noise_roll = rng.normal(size=4).clip(-2.5, 2.5).tolist()
    shift_std_px = shift_std * crop.scale * crop.size_wh[0]
    return dataclasses.replace(
        crop,
        x=crop.x + noise_x * shift_std_px,
        y=crop.y + noise_y * shift_std_px,
        scale=crop.scale * math.exp(noise_scale * log_scale_std),
        roll_rad=crop.roll_rad + math.radians(noise_roll * roll_std_deg),
    )


@cache
def _get_noise_table() -> np.ndarray:
    return np.random.default_rng(0).standard_normal((_NOISE_TABLE_SIZE, _NOISE_TABLE_SIZE), np.float32)


def _sample_noise(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Return standard normal noise of `shape`. It is a random window of a table, which is faster than generating it."""
    top, left = rng.integers(_MAX_NOISE_OFFSET, size=2).tolist()
    row_count = shape[0]
    column_count = math.prod(shape[1:])
    window = _get_noise_table()[top : top + row_count, left : left + column_count]
    if window.shape != (row_count, column_count):
        window = np.pad(window, ((0, row_count - len(window)), (0, column_count - window.shape[1])), "wrap")
    return window.reshape(shape)


def degrade_image(rng: np.random.Generator, image: np.ndarray, min_resolution: float) -> np.ndarray:
    """Return `image` as a poor webcam would capture it.

    This varies the gamma, illumination, blur, resolution, exposure, noise and JPEG compression. The resolution falls to
    no less than `min_resolution` times that of `image`, and the result has the size of `image`.
    """
    height, width = image.shape[:2]
    # Each of these is uniform from 0 to 1.
    gamma, shading, blur_x, blur_y, downscaling, resolution, brightness, dimming, noise, haze = rng.random(10).tolist()
    image = cv2.LUT(image, _UNIT_LEVELS ** np.float32(math.exp(gamma * 1.1 - 0.55)))
    if shading < 0.6:
        illumination = cv2.resize(np.exp(_sample_noise(rng, (2, 3)) * np.float32(0.5 * shading)), (width, height))
        image = image * (illumination if image.ndim == 2 else cv2.merge([illumination] * 3))
    if blur_x < 0.35:
        image = cv2.GaussianBlur(image, (0, 0), 0.3 + 2.6 * blur_x, sigmaY=0.3 + 0.9 * blur_y)
    if downscaling < 0.55:
        scale = min_resolution + (1 - min_resolution) * resolution
        image = cv2.resize(image, (round(width * scale), round(height * scale)), interpolation=cv2.INTER_AREA)
    gain = (35 + 135 * brightness) / (float(image.mean()) + 0.03) * (0.35 if dimming < 0.15 else 1)
    black_level = 40 * haze**3
    image = cv2.addWeighted(image, gain, _sample_noise(rng, image.shape), 5 * noise**2, black_level)
    image = image.clip(0, 255).astype(np.uint8)
    if rng.random() < 0.3:
        _, jpeg = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 92))))
        image = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED))
    return cv2.resize(image, (width, height))


def jitter_color(rng: np.random.Generator, bgr: np.ndarray) -> np.ndarray:
    """Return `bgr` with a random saturation and tint, or occasionally without color."""
    saturation = 0 if rng.random() < 0.08 else rng.uniform(0.5, 1.4)
    mixing = np.eye(3) + rng.normal(0, 0.12, (3, 3))
    return cv2.transform(bgr, saturation * mixing / mixing.sum(axis=1, keepdims=True) + (1 - saturation) / 3)


def replace_color(rng: np.random.Generator, bgr: np.ndarray, boxes: Sequence[np.ndarray]) -> np.ndarray:
    """Replace the color of a random pixel of `bgr` by a saturated one everywhere, to vary clothes and walls.

    `bgr` is returned unchanged if that color fills much of one of the objects' `boxes` (x0, y0, x1, y1).
    """
    blurred = cv2.blur(bgr, (3, 3))
    old_color = blurred[rng.integers(len(bgr)), rng.integers(bgr.shape[1])].astype(int)
    tolerance = int(rng.integers(20, 50))
    mask = cv2.inRange(blurred, (old_color - tolerance).astype(float), (old_color + tolerance).astype(float))
    for box in boxes:
        x0, y0, x1, y1 = box.clip(0).astype(int)
        box_mask = mask[y0 : y1 + 1, x0 : x1 + 1]
        if box_mask.size and box_mask.mean() > _MAX_RECOLORED_BOX_FRACTION * 255:
            return bgr
    max_hue = rng.choice((30, 180))  # favors warm colors
    hsv = rng.uniform((0, 150, 110), (max_hue, 255, 255)).astype(np.uint8)
    new_color = cv2.cvtColor(hsv[None, None], cv2.COLOR_HSV2BGR)[0, 0]
    shading = (cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY) + np.float32(40)) / (old_color.mean() + 40)
    return blend_images(bgr, (shading[..., None] * new_color).clip(0, 255).astype(np.uint8), mask, 1)


def apply_motion_blur(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Return `image` blurred along a line of random direction and length."""
    kernel = np.zeros((_MOTION_KERNEL_SIZE, _MOTION_KERNEL_SIZE), np.float32)
    x, y = rng.integers(_MOTION_KERNEL_SIZE, size=2).tolist()
    cv2.line(kernel, (x, y), (_MOTION_KERNEL_SIZE - 1 - x, _MOTION_KERNEL_SIZE - 1 - y), (1,))
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def apply_elastic_deformation(
    rng: np.random.Generator, image: np.ndarray, points: np.ndarray, std_px: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return `image` and its `points` (n, 2), displaced by a smooth random field of standard deviation `std_px`."""
    height, width = image.shape[:2]
    grid_shape = (height // _DEFORMATION_CELL_PX + 2, width // _DEFORMATION_CELL_PX + 2, 2)
    coarse_offsets = rng.normal(0, std_px, grid_shape).clip(-2 * std_px, 2 * std_px)
    offsets = cv2.resize(coarse_offsets.astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    # The offsets lead from an output pixel to its source, so the points need the inverse, by fixed-point iteration.
    displaced_points = points
    for _ in range(_INVERSION_ITERATION_COUNT):
        x, y = np.nan_to_num(displaced_points).round().clip(0, (width - 1, height - 1)).astype(int).T
        displaced_points = points - offsets[y, x]
    source_x = offsets[..., 0] + np.arange(width, dtype=np.float32)
    source_y = offsets[..., 1] + np.arange(height, dtype=np.float32)[:, None]
    return cv2.remap(image, source_x, source_y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE), displaced_points


def blend_images(background: np.ndarray, foreground: np.ndarray, mask: np.ndarray, sigma_px: float) -> np.ndarray:
    """Return `foreground` over `background`, with `mask` (0 to 255), blurred by `sigma_px`, as its opacity."""
    opacity = cv2.GaussianBlur(mask, (0, 0), sigma_px).astype(np.float32) / 255
    return cv2.blendLinear(foreground, background, opacity, 1 - opacity)


def occlude_with_ellipse(
    rng: np.random.Generator, image: np.ndarray, texture: np.ndarray, ellipse: tuple[float, ...]
) -> np.ndarray:
    """Return `image` with a random crop of `texture` over `ellipse` (x, y, radius, radius), at a random angle."""
    height, width = image.shape[:2]
    x, y = rng.uniform(0.25, 0.75, 2) * get_image_size(texture)
    crop = Crop(x, y, rng.uniform(0.3, 1.4), rng.uniform(0, _MAX_ANGLE_RAD), (width, height))
    mask = np.zeros((height, width), np.uint8)
    center_x, center_y, first_radius, second_radius = ellipse
    cv2.ellipse(mask, ((center_x, center_y), (2 * first_radius, 2 * second_radius), rng.uniform(0, 180)), (255,), -1)
    return blend_images(image, crop.extract_pixels(texture), mask, rng.uniform(0.5, 2))


def replicate_border(image: np.ndarray, border_px: int, quarter_turns: int) -> None:
    """Overwrite `border_px` rows or columns of `image` with the adjacent one, as a crop does beyond the frame.

    `quarter_turns` selects the side: 0 is the top, 1 the right, 2 the bottom and 3 the left.
    """
    rotated = np.rot90(image, quarter_turns)
    rotated[:border_px] = rotated[border_px]


def add_glasses(rng: np.random.Generator, gray: np.ndarray, environment: np.ndarray) -> np.ndarray:
    """Return the eye crop `gray` with a rim of glasses, with reflections of the image `environment`, or with both."""
    height, width = gray.shape
    if rng.random() < 0.6:
        rim = np.zeros_like(gray)
        relative_ellipse = rng.uniform((0.35, 0.3, 1, 0.8), (0.65, 1, 1.5, 1.5))
        x, y, rim_width, rim_height = (relative_ellipse * (width, height, width, height)).tolist()
        ellipse = ((x, y), (rim_width, rim_height), rng.normal(0, 5))
        cv2.ellipse(rim, ellipse, (230,), int(rng.integers(1, 5)), cv2.LINE_AA)
        gray = blend_images(gray, np.full_like(gray, rng.uniform() ** 3 * 230), rim, 0.6)
    glare = np.zeros_like(gray)
    for _ in range(int(rng.integers(3))):
        x, y = (rng.uniform(0.1, 0.9, 2) * (width, height)).tolist()
        spot_width, spot_height = np.exp(rng.uniform(0.7, 3.2, 2)).tolist()
        opacity = min(255, rng.uniform(60, 255) * 7 / math.sqrt(spot_width * spot_height))
        cv2.ellipse(glare, ((x, y), (spot_width, spot_height), rng.uniform(0, 180)), (opacity,), -1)
    if rng.random() < 0.5:  # a lens reflects the brightest parts of the room, small and fragmented
        x, y = rng.uniform(0.3, 0.7, 2) * get_image_size(environment)
        crop = Crop(x, y, rng.uniform(2, 6), rng.uniform(0, _MAX_ANGLE_RAD), (width, height))
        reflection = crop.extract_pixels(environment)
        threshold = np.percentile(reflection[::3, ::3], rng.uniform(60, 92))
        highlights = cv2.subtract(reflection, np.full_like(gray, threshold))
        glare = cv2.convertScaleAbs(highlights, alpha=rng.uniform(80, 260) / (int(highlights.max()) + 10))
    return blend_images(gray, np.full_like(gray, 245), glare, rng.uniform(0.5, 1.5))

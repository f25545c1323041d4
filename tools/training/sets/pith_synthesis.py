"""Render the cross-section of a log, whose pith is known exactly and may lie far from its center."""

import cv2
import numpy as np

IMAGE_SIZE = 448
_MIN_PITH_MARGIN_PX = 15
_SUBPIXEL_BITS = 4
_MAX_ANGLE_RAD = 7  # at least a full turn


def compute_pixel_offsets(origin: np.ndarray) -> np.ndarray:
    """Return the offset (rows, columns, 2) in x and y from `origin` to each pixel of the image."""
    return np.dstack(np.meshgrid(np.arange(IMAGE_SIZE), np.arange(IMAGE_SIZE))) - origin


def _sample_angular_noise(
    rng: np.random.Generator, angle: np.ndarray, harmonic_count: int, amplitude_std: float
) -> np.ndarray:
    """Return a smooth, periodic random function of `angle`, with the harmonics from the second on."""
    angles = np.linspace(-np.pi, np.pi, 721)
    amplitudes = rng.normal(0, amplitude_std, harmonic_count)
    phases = rng.uniform(0, _MAX_ANGLE_RAD, harmonic_count)
    curve = sum(amplitudes[k] / (k + 2) * np.sin((k + 2) * angles + phases[k]) for k in range(harmonic_count))
    return np.interp(angle, angles, curve).astype(np.float32)


def _sample_smooth_noise(rng: np.random.Generator, grid_size_wh: tuple[int, int]) -> np.ndarray:
    """Return normal noise on a grid of `grid_size_wh`, interpolated to the size of the image."""
    noise = rng.standard_normal(grid_size_wh[::-1], np.float32)
    return cv2.resize(noise, (IMAGE_SIZE, IMAGE_SIZE), interpolation=cv2.INTER_CUBIC)


def _sample_latewood(rng: np.random.Generator, age: np.ndarray) -> np.ndarray:
    """Return the darkness (0 to 1) of the annual rings at each `age`. Each ring darkens toward its outer edge."""
    ring_count = int(np.exp(rng.uniform(np.log(6), np.log(55))))
    log_widths = rng.normal(0, rng.uniform(0.1, 0.5), ring_count)
    widths = np.exp(log_widths - rng.uniform(-0.5, 1.8) * np.linspace(0, 1, ring_count))
    ages = np.linspace(0, 1, 2048)
    years = np.interp(ages, np.r_[0, widths.cumsum()] / widths.sum(), np.arange(ring_count + 1))
    darkness = (years % 1) ** rng.uniform(1, 9) * rng.uniform(0.3, 1, ring_count + 1)[years.astype(int)]
    return np.interp(age, ages, np.convolve(darkness, np.ones(7) / 7, "same")).astype(np.float32)


def _sample_shading(
    rng: np.random.Generator, age: np.ndarray, angle: np.ndarray, pith_distance_px: np.ndarray
) -> np.ndarray:
    """Return a brightness factor per pixel for the rings, the medullary rays, saw marks, mottling and the pith."""
    shading = 1 - np.exp(rng.uniform(np.log(0.05), np.log(0.7))) * _sample_latewood(rng, age)
    rays = np.interp(angle, np.linspace(-np.pi, np.pi, 400), rng.standard_normal(400)) * age.clip(0, 0.5)
    saw_marks = _sample_smooth_noise(rng, (3, int(rng.integers(20, 160))))
    mottling = _sample_smooth_noise(rng, (7, 7))
    grain = _sample_smooth_noise(rng, (200, 200))
    for pattern, max_amplitude in ((rays, 0.16), (saw_marks, 0.12), (mottling, 0.16), (grain, 0.1)):
        shading = shading * (1 + max_amplitude * rng.random() ** 2 * pattern)
    return shading * (1 - rng.uniform(-0.3, 0.8) * np.exp(-((pith_distance_px / rng.uniform(1, 6)) ** 2)))


def _sample_wood_color(rng: np.random.Generator) -> np.ndarray:
    """Return a BGR color from gray to brown."""
    return rng.uniform(110, 245) * rng.uniform(0.35, 1) ** np.array([1, rng.uniform(0.3, 0.6), 0])


def _add_defects(rng: np.random.Generator, wood: np.ndarray, pith: np.ndarray, radius_px: float) -> np.ndarray:
    """Return `wood` with radial cracks, and with knots, stains, chalk and writing at random positions."""
    overlay = wood.copy()
    mean_color = wood.mean(axis=(0, 1))
    crack_count = int(rng.integers(7)) if rng.random() < 0.6 else 0
    for _ in range(crack_count):
        start = rng.uniform(0.05, 0.6) * (rng.random() < 0.6)
        distances_px = np.linspace(start, start + rng.uniform(0.1, 0.9), 9) * radius_px
        angles = rng.uniform(0, _MAX_ANGLE_RAD) + rng.normal(0, 0.03, 9).cumsum()
        path = pith + distances_px[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        vertices = (2**_SUBPIXEL_BITS * path).astype(np.int32)
        color = (mean_color * rng.uniform(0.05, 0.5)).tolist()
        cv2.polylines(overlay, [vertices], False, color, int(rng.integers(1, 4)), cv2.LINE_AA, _SUBPIXEL_BITS)
    for _ in range(int(rng.integers(6))):
        center = rng.uniform(0, IMAGE_SIZE, 2).tolist()
        ellipse = (center, np.exp(rng.uniform(1, 3.6, 2)).tolist(), rng.uniform(0, 180))
        cv2.ellipse(overlay, ellipse, (mean_color * rng.uniform(0.2, 1.3)).tolist(), -1)
    if rng.random() < 0.4:
        text = "".join(rng.choice(list("ABCDGOLN0123456789x+"), 3))
        position = (pith + rng.normal(0, 50, 2)).astype(int).tolist()
        color = rng.uniform(0, 200, 3).tolist()
        font_scale = rng.uniform(0.4, 2)
        cv2.putText(overlay, text, position, cv2.FONT_HERSHEY_SIMPLEX, font_scale, color, int(1 + font_scale))
    opacity = rng.uniform(0.5, 1)
    return cv2.addWeighted(overlay, opacity, wood, 1 - opacity, 0)


def render_log_end(rng: np.random.Generator, background: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a square BGR image of `IMAGE_SIZE` with a log end in front of `background`, and the pith's position."""
    radius_px = IMAGE_SIZE * rng.uniform(0.25, 0.6)
    direction_rad = rng.uniform(0, _MAX_ANGLE_RAD)
    # The offset of a ring's center from the pith, per unit of the ring's radius.
    eccentricity = rng.uniform(0, 0.6) * np.array([np.cos(direction_rad), np.sin(direction_rad)])
    pith = IMAGE_SIZE / 2 + rng.normal(0, 0.1 * IMAGE_SIZE, 2) - eccentricity * radius_px
    pith = pith.clip(_MIN_PITH_MARGIN_PX, IMAGE_SIZE - _MIN_PITH_MARGIN_PX)
    linear_map = np.eye(2) + rng.normal(0, 0.09, (2, 2))
    x, y = (compute_pixel_offsets(pith) @ linear_map / radius_px).transpose(2, 0, 1).astype(np.float32)
    distance = np.hypot(x, y)
    angle = np.arctan2(y, x)

    # The age is 0 at the pith and 1 at the bark: the radius of the eccentric ring through each pixel.
    projection = x * eccentricity[0] + y * eccentricity[1]
    denominator = 1 - eccentricity @ eccentricity
    ring_radius = (np.sqrt(projection**2 + denominator * distance**2) - projection) / denominator
    age = distance + (ring_radius - distance) * (rng.random() + 2.5 * distance).clip(0, 1)
    waviness = _sample_angular_noise(rng, angle, 7, 0.08) * age.clip(0.2, 1)
    age = age * (1 + waviness + 0.006 * _sample_smooth_noise(rng, (24, 24)))

    shading = _sample_shading(rng, age, angle, distance * radius_px)
    sapwood_color = _sample_wood_color(rng)
    heartwood_color = 0.8 * _sample_wood_color(rng)
    is_heartwood = age * (1 + _sample_angular_noise(rng, angle, 9, 0.35 * rng.random())) < rng.uniform(-0.3, 0.9)
    heartwood_mask = cv2.GaussianBlur(is_heartwood.astype(np.float32), (0, 0), rng.uniform(1, 8))[..., None]
    wood = (sapwood_color + (heartwood_color - sapwood_color) * heartwood_mask) * shading[..., None]
    wood = _add_defects(rng, wood.clip(0, 255).astype(np.uint8), pith, radius_px)

    bark_color = sapwood_color * rng.uniform(0.15, 0.6)
    bark = (bark_color * (1 + 0.3 * _sample_smooth_noise(rng, (70, 70)))[..., None]).clip(0, 255)
    outer_bark_age = 1 + rng.uniform(0, 0.1) * (1 + _sample_angular_noise(rng, angle, 40, 1.5))
    surround = np.where((age < outer_bark_age)[..., None], bark, cv2.resize(background, (IMAGE_SIZE, IMAGE_SIZE)))
    bgr = np.where(age[..., None] < 1, wood, surround).astype(np.uint8)
    return cv2.GaussianBlur(bgr, (0, 0), 0.5), pith

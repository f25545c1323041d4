"""Augmentations of dog photos. Some synthesize what the data lacks: closed eyes, food bowls and backs of heads."""

import dataclasses

import cv2
import numpy as np

from ....realtime.geometry.crop import Crop
from ..augmentations import blend_images, occlude_with_ellipse
from ..random_choice import choose_item
from .dog_dataset import FACE_LANDMARKS, DogHead, DogPhoto

# Indices of DogFLW's landmarks.
_EYE_LANDMARKS = np.array([[16, 18, 20, 22], [17, 19, 21, 23]])  # per eye: inner and outer corner, upper and lower lid
_INNER_EYE_CORNERS = [16, 17]
_NOSE_TOP = 25
_MUZZLE_LANDMARKS = slice(32, 43)
_FOREHEAD_LANDMARKS = [0, 1, 14, 15]
_EYES_AND_MUZZLE_LANDMARKS = [18, 19, 24, 32, 39, 40, 42]
_SUBPIXEL_BITS = 4
_FUR_PADDING_PX = 150


def stretch_horizontally(rng: np.random.Generator, photo: DogPhoto) -> DogPhoto:
    """Return `photo` and its labels, slightly wider or narrower."""
    height, width = photo.bgr.shape[:2]
    new_width = round(width * np.exp(rng.uniform(-0.16, 0.16)))
    scale = np.array([new_width / width, 1])
    return DogPhoto(
        photo.name,
        cv2.resize(photo.bgr, (new_width, height)),
        [DogHead((head.outline + 0.5) * scale - 0.5, head.pose) for head in photo.heads],
        [outline * scale for outline in photo.body_outlines],
        None if photo.silhouette is None else cv2.resize(photo.silhouette, (new_width, height)),
    )


def close_eyes(rng: np.random.Generator, photo: DogPhoto) -> DogPhoto:
    """Return `photo` with the fur above each eye copied over it, and a dark line where the lids meet."""
    bgr = photo.bgr
    line_thickness, line_brightness, line_sag = rng.uniform((0.06, 0.1, -0.1), (0.22, 0.55, 1))
    for inner, outer, upper, lower in photo.heads[0].outline[_EYE_LANDMARKS]:
        center = (inner + outer + upper + lower) / 4
        width = max(float(np.linalg.norm(outer - inner)), 4)
        height = max(float(np.linalg.norm(upper - lower)), 0.6 * width)
        angle_deg = float(np.degrees(np.arctan2(*(outer - inner)[::-1])))
        fur = np.roll(bgr, (round(1.15 * height), round(rng.normal(0, 0.2) * width)), (0, 1))
        lid_mask = np.zeros(bgr.shape[:2], np.uint8)
        cv2.ellipse(lid_mask, (center.tolist(), (1.35 * width, 1.45 * height), angle_deg), (255,), -1)
        bgr = blend_images(bgr, fur, lid_mask, 0.08 * width)

        t = np.linspace(-0.1, 1.1, 7)[:, None]  # 0 at the inner corner, 1 at the outer
        curve = inner + t * (outer - inner) + 4 * t * (1 - t) * line_sag * (lower - center)
        vertices = (2**_SUBPIXEL_BITS * curve).astype(np.int32)
        thickness_px = max(1, round(line_thickness * width))
        line_mask = np.zeros_like(lid_mask)
        cv2.polylines(line_mask, [vertices], False, (255,), thickness_px, cv2.LINE_AA, _SUBPIXEL_BITS)
        bgr = blend_images(bgr, cv2.convertScaleAbs(bgr, alpha=line_brightness), line_mask, 0.05 * width)
    return dataclasses.replace(photo, bgr=bgr)


def _occlude_points(rng: np.random.Generator, photo: DogPhoto, texture: np.ndarray, points: np.ndarray) -> DogPhoto:
    radii = np.ptp(points, axis=0).max() * rng.uniform(0.6, 0.85, 2) + 2
    return dataclasses.replace(photo, bgr=occlude_with_ellipse(rng, photo.bgr, texture, (*points.mean(axis=0), *radii)))


def occlude_muzzle(rng: np.random.Generator, photo: DogPhoto, texture: np.ndarray) -> DogPhoto:
    """Return `photo` with a part of `texture` over the muzzle."""
    return _occlude_points(rng, photo, texture, photo.heads[0].outline[_MUZZLE_LANDMARKS])


def add_bowl(rng: np.random.Generator, photo: DogPhoto, texture: np.ndarray) -> DogPhoto:
    """Return `photo` with a bowl, plain or patterned with `texture`, whose rim is in front of the muzzle."""
    landmarks = photo.heads[0].outline
    height, width = photo.bgr.shape[:2]
    face_size = np.ptp(landmarks[FACE_LANDMARKS], axis=0).max()
    nose = landmarks[_NOSE_TOP]
    x, y = nose + rng.uniform(-0.1, 0.45) * (landmarks[_INNER_EYE_CORNERS].mean(axis=0) - nose)
    radius, depth, sag, slope = face_size * rng.uniform((0.6, 0.6, -0.03, -0.1), (1.5, 1.2, 0.15, 0.1))
    t = np.linspace(-1, 1, 9)
    rim = np.column_stack([x + radius * t, y - sag * t**2 + slope * t])
    polygon = np.vstack([rim, (x + 0.8 * radius, y + depth), (x - 0.8 * radius, y + depth)])
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [polygon.astype(int)], (255,))
    color = rng.uniform(10, 250) + rng.normal(0, choose_item(rng, (5, 50)), 3)
    color_weight = 1 - rng.random() ** 3
    bowl = (1 - color_weight) * cv2.resize(texture, (width, height)) + color_weight * color
    bgr = blend_images(photo.bgr, bowl.clip(0, 255).astype(np.uint8), mask, rng.uniform(0.4, 1.5))
    return dataclasses.replace(photo, bgr=bgr, silhouette=None)


def replace_face_with_fur(rng: np.random.Generator, photo: DogPhoto) -> DogPhoto:
    """Return `photo` with fur from the forehead or the chest over the face, which resembles the back of a head."""
    landmarks = photo.heads[0].outline
    height, width = photo.bgr.shape[:2]
    forehead = landmarks[_FOREHEAD_LANDMARKS].mean(axis=0)
    chest = np.array([width, height]) * rng.uniform((0.4, 0.55), (0.6, 0.8))
    x, y = choose_item(rng, [forehead, chest])
    radius = max(3, round(0.13 * np.ptp(landmarks, axis=0).min()))
    patch = Crop(x, y, 1, 0, (2 * radius, 2 * radius)).extract_pixels(photo.bgr)
    fur = cv2.copyMakeBorder(
        patch, _FUR_PADDING_PX, _FUR_PADDING_PX, _FUR_PADDING_PX, _FUR_PADDING_PX, cv2.BORDER_REFLECT
    )
    return _occlude_points(rng, photo, fur, landmarks[_EYES_AND_MUZZLE_LANDMARKS])


def sample_square_crop(rng: np.random.Generator, photo: DogPhoto, size_px: int, min_fraction: float) -> Crop:
    """Return a random crop of `size_px` that covers from `min_fraction` of the longer side of `photo` to all of it."""
    height, width = photo.bgr.shape[:2]
    extent = max(width, height) * min_fraction ** rng.random()
    position_range = np.maximum([width - extent, height - extent], 0.2 * extent)
    x, y = (np.array([width, height]) + rng.uniform(-1, 1, 2) * position_range) / 2
    return Crop(x, y, extent / size_px, rng.normal(0, 0.15), (size_px, size_px), mirrored=rng.random() < 0.5)


def paste_photo(
    rng: np.random.Generator, background: np.ndarray, photo: DogPhoto, crop: Crop
) -> tuple[np.ndarray, np.ndarray]:
    """Return `crop` of `photo` over `background`, and its opacity (0 to 1).

    The opacity is the photo's silhouette, or fades to 0 beyond the photo's edge.
    """
    height, width = photo.bgr.shape[:2]
    crop_x, crop_y = (np.arange(side, dtype=np.float32) for side in crop.size_wh)
    x, y = (row[0] * crop_x + (row[1] * crop_y + row[2])[:, None] for row in crop.matrix.astype(np.float32))
    outside_px = np.maximum(abs(x - width / 2) - width / 2, abs(y - height / 2) - height / 2)
    fade_px = np.float32(crop.scale + 0.3 * max(width, height) * rng.random() ** 2)
    opacity = (1 - outside_px / fade_px).clip(0, 1)
    if photo.silhouette is not None and rng.random() < 0.8:
        opacity = crop.extract_pixels(photo.silhouette) / np.float32(255) * (outside_px < 0)
    return cv2.blendLinear(crop.extract_pixels(photo.bgr), background, opacity, 1 - opacity), opacity

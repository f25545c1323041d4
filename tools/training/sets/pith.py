"""The `pith` data set: a few photos of log ends, warped to move the pith off center, and many rendered log ends."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ....realtime.geometry.crop import get_image_size
from ...datasets import Dataset, read_dataset
from ..augmentations import jitter_color
from ..data_files import list_files, read_bgr_image
from ..detection.config import DetectorConfig
from ..random_choice import choose_item
from .dataset_writer import GeneratedImage, load_or_write_dataset
from .pith_synthesis import IMAGE_SIZE, compute_pixel_offsets, render_log_end

CONFIG = DetectorConfig(four_box=True, size_wh=(256, 256), zoom=1.5, augment="any-way-up")
_WARPS_PER_TRAINING_PHOTO = 40
_WARPS_PER_VALIDATION_PHOTO = 10
_RENDERED_COUNT = 1200
_NEGATIVE_COUNT = 150
_MAX_WOOD_LEVEL = 248  # brighter pixels are the photo's white surround


def _warp_photo(
    rng: np.random.Generator, bgr: np.ndarray, pith: np.ndarray, background: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the log in `bgr`, warped and in front of `background`, and the new position of `pith`.

    The rings near the pith move most relative to the bark, so the log's outline no longer predicts the pith.
    """
    new_pith = IMAGE_SIZE / 2 + rng.normal(0, 0.14 * IMAGE_SIZE, 2).clip(-0.42 * IMAGE_SIZE, 0.42 * IMAGE_SIZE)
    linear_map = (np.eye(2) + rng.normal(0, 0.1, (2, 2))) * max(bgr.shape) / IMAGE_SIZE * rng.uniform(0.75, 1.35)
    offsets = compute_pixel_offsets(new_pith) @ linear_map
    distance = np.linalg.norm(offsets, axis=2, keepdims=True)
    eccentricity = rng.normal(0, 0.22, 2).clip(-0.5, 0.5)
    source = (pith + offsets + eccentricity * distance**2 / (distance + 30)).astype(np.float32)
    warped = cv2.remap(cv2.GaussianBlur(bgr, (0, 0), 0.5), source[..., 0], source[..., 1], cv2.INTER_LINEAR)
    is_outside_photo = ((source < 0) | (source > np.subtract(get_image_size(bgr), 1))).any(axis=2)
    is_background = is_outside_photo | (warped.min(axis=2) > _MAX_WOOD_LEVEL)
    if rng.random() < 0.3:
        background = np.full_like(background, choose_item(rng, (255, 255, 0)))
    background = cv2.resize(background, (IMAGE_SIZE, IMAGE_SIZE))
    return np.where(is_background[..., None], background, jitter_color(rng, warped)), new_pith


def _generate_images(data_directory: Path) -> Iterator[GeneratedImage]:
    rng = np.random.default_rng(0)
    background_paths = list_files(data_directory / "backgrounds")

    def sample_background() -> np.ndarray:
        return read_bgr_image(choose_item(rng, background_paths))

    for image in read_dataset(data_directory / "pith/train").images:
        photo = image.read_pixels()
        photo_pith = np.array(image.annotations[0].points["pith"])
        for _ in range(_WARPS_PER_VALIDATION_PHOTO if image.split == "val" else _WARPS_PER_TRAINING_PHOTO):
            bgr, pith = _warp_photo(rng, photo, photo_pith, sample_background())
            yield GeneratedImage(image.split, bgr, [pith])
    for _ in range(_RENDERED_COUNT):
        bgr, pith = render_log_end(rng, sample_background())
        yield GeneratedImage("train", bgr, [pith])
    for _ in range(_NEGATIVE_COUNT):
        yield GeneratedImage("train", sample_background(), [])


def build_dataset(data_directory: Path, cache_directory: Path) -> Dataset:
    """Return the data set, whose images are generated once into `cache_directory`."""
    return load_or_write_dataset(cache_directory, "pith", _generate_images(data_directory))

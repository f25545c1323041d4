"""The `pupil` data set: crops of photographed eyes, labeled by the eye net, and of redrawn eyes with exact labels."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ....calibration.features import EYE_NAMES
from ....realtime import Face, detect
from ....realtime.eyes.landmarks import (
    EYE_CROP_WIDTH_IOD,
    EYE_SIZE_WH,
    PUPIL_CROP_WIDTH_IOD,
    PUPIL_SIZE_WH,
    create_eye_crop,
)
from ...datasets import Dataset
from ..augmentations import add_glasses, degrade_image
from ..data_files import is_held_out
from ..detection.config import DetectorConfig
from ..gaze.eye_samples import CORNERS, PUPIL, EyeSample, can_be_redrawn
from ..gaze.eye_synthesis import EyeSynthesizer, sample_poses
from ..gaze.face_photos import load_backgrounds
from ..random_choice import choose_item
from .dataset_writer import GeneratedImage, load_or_write_dataset

CONFIG = DetectorConfig(
    four_box=True, size_wh=PUPIL_SIZE_WH, zoom=1, augment="unmirrored", backbone="mobilenetv3_small_100.lamb_in1k"
)
_PHOTO_DIRECTORIES = ("eyes/muct/images", "eyes/london/images", "eyes/lfw", "gaze/dots/images")
# The scale of a pupil crop relative to that of the eye net's crop.
_RELATIVE_SCALE = PUPIL_CROP_WIDTH_IOD / PUPIL_SIZE_WH[0] / (EYE_CROP_WIDTH_IOD / EYE_SIZE_WH[0])


def _detect_open_eyes(directory: Path) -> Iterator[EyeSample]:
    """Yield the open, visible eyes of the first face in each photo of `directory`."""
    for result in detect("eyes", directory, engine="cpu"):
        for face in result.objects[:1]:
            assert isinstance(face, Face)
            for eye_name, eye in zip(EYE_NAMES, face.eyes, strict=True):
                if eye.is_visible and eye.is_open:
                    crop = create_eye_crop(eye.points[CORNERS].mean(axis=0), face.track.pose, eye_name)
                    yield EyeSample(Path(result.frame.source).name, result.frame.grey, crop, eye.points, is_open=True)


def _crop_pupil(eye: EyeSample) -> tuple[np.ndarray, np.ndarray]:
    """Return the pupil detector's crop of `eye`, and the pupil's position in it."""
    assert eye.points is not None
    crop = dataclasses.replace(eye.crop, scale=_RELATIVE_SCALE * eye.crop.scale, size_wh=PUPIL_SIZE_WH)
    return crop.extract_pixels(eye.gray), crop.to_crop(eye.points[PUPIL])


def _generate_degraded_images(
    rng: np.random.Generator, eye: EyeSample, backgrounds: Sequence[np.ndarray]
) -> Iterator[GeneratedImage]:
    """Yield the sharp `eye`, and often two redrawn poses of it, as a poor webcam would capture them."""
    variants = [eye]
    if rng.random() < 0.6:
        synthesizer = EyeSynthesizer(rng, eye, choose_item(rng, backgrounds))
        variants += [synthesizer.render_eye(*pose) for pose in sample_poses(rng, 2)]
    for variant in variants:
        gray, pupil = _crop_pupil(variant)
        if rng.random() < 0.3:
            gray = add_glasses(rng, gray, choose_item(rng, backgrounds))
        yield GeneratedImage("train", degrade_image(rng, gray, min_resolution=0.3), [pupil])


def _generate_images(data_directory: Path) -> Iterator[GeneratedImage]:
    rng = np.random.default_rng(0)
    backgrounds = load_backgrounds(data_directory)
    for directory in _PHOTO_DIRECTORIES:
        for eye in _detect_open_eyes(data_directory / directory):
            split = "val" if is_held_out(eye.name) else "train"
            gray, pupil = _crop_pupil(eye)
            yield GeneratedImage(split, gray, [pupil])
            if split == "train" and can_be_redrawn(eye):
                yield from _generate_degraded_images(rng, eye, backgrounds)


def build_dataset(data_directory: Path, cache_directory: Path) -> Dataset:
    """Return the data set, whose images are generated once into `cache_directory`."""
    return load_or_write_dataset(cache_directory, "pupil", _generate_images(data_directory))

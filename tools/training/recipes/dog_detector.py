"""The dog detector's recipe: the one-stage detector with BGR input, and the labels "head" and "body"."""

import dataclasses
from pathlib import Path

import numpy as np

from ....engines.model_card import ModelCard
from ....realtime.geometry.boxes import compute_areas, compute_bounding_box, compute_centers, compute_sizes
from ....realtime.geometry.crop import Crop
from ..augmentations import degrade_image, jitter_color
from ..data_loader import Batch, stack_samples
from ..detection.losses import compute_losses, validate_batch
from ..detection.network import OUTPUT_NAMES, DetectorNet
from ..detection.targets import GroundTruth, encode_targets
from ..layers import FeaturePyramid
from ..loop import Recipe
from ..random_choice import choose_item
from .dog_augmentations import add_bowl, paste_photo, replace_face_with_fur, sample_square_crop, stretch_horizontally
from .dog_dataset import DogPhoto, PhotoGroups, load_photo_groups

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
_INPUT_SIZE_PX = 256
_LABELS = ("head", "body")
_HEAD = _LABELS.index("head")
_BODY = _LABELS.index("body")
# These lists are sampled uniformly, so repetition sets an entry's weight.
_BATCH_SHAPES = [(128, 24)] * 3 + [(192, 12)] + [(_INPUT_SIZE_PX, 8)] * 2  # (size in pixels, batch size)
_BACKGROUND_GROUPS = ["backgrounds"] * 6 + ["scenes"] * 3 + ["cats"]
_FOREGROUND_GROUPS = ["portraits"] * 12 + ["scenes"] * 2 + ["cats"] * 3 + ["people", "backgrounds"]
_VALIDATION_BATCH_SIZE = 96
# An object outside these limits counts as neither object nor background.
_MIN_HEAD_PX = 10
_MIN_BODY_PX = 22
_MIN_VISIBLE_BODY_FRACTION = 0.5
_MAX_RELIABLE_OCCLUSION = 0.45
_MAX_HEAD_OCCLUSION = 0.3  # a photo that would occlude more of a head is not pasted


def create_network(*, pretrained: bool = True) -> DetectorNet:
    pyramid = FeaturePyramid(BACKBONE, in_channels=3, width=40, trim_mobilenet=True, pretrained=pretrained)
    return DetectorNet(pyramid, len(_LABELS), point_count=0)


def _transform_labels(photo: DogPhoto, crop: Crop, *, is_face_hidden: bool = False) -> list[GroundTruth]:
    """Return the heads and bodies of `photo`, in the pixels of `crop`."""
    objects = []
    for head in photo.heads:
        box = compute_bounding_box(crop.to_crop(head.outline))
        is_reliable = not is_face_hidden and max(compute_sizes(box)) > _MIN_HEAD_PX
        objects.append(GroundTruth(box, _HEAD, is_reliable=is_reliable))
    for outline in photo.body_outlines:
        full_box = compute_bounding_box(crop.to_crop(outline))
        box = full_box.clip(0, crop.size_wh[0])
        visible_fraction = float(compute_areas(box) / compute_areas(full_box))
        if visible_fraction:
            is_reliable = visible_fraction > _MIN_VISIBLE_BODY_FRACTION and max(compute_sizes(box)) > _MIN_BODY_PX
            objects.append(GroundTruth(box, _BODY, is_reliable=is_reliable))
    return objects


def _sample_subject_crop(rng: np.random.Generator, photo: DogPhoto, size_px: int) -> Crop:
    """Return a crop in which a head, or the center of a photo without one, has a random size and position."""
    height, width = photo.bgr.shape[:2]
    if photo.heads:
        box = choose_item(rng, photo.heads).box
    else:
        box = np.array([0.25, 0.2, 0.75, 0.7]) * (width, height, width, height)
    subject_px = np.exp(rng.uniform(np.log(max(11, size_px / 12)), np.log(0.95 * size_px)))
    scale = max(compute_sizes(box)) / subject_px
    center = compute_centers(box)
    if scale * size_px > height:
        center = (center + np.array([width, height]) / 2) / 2
    x, y = center + rng.uniform(-0.38, 0.38, 2) * size_px * scale
    roll_rad = np.radians(rng.normal(0, choose_item(rng, (5, 8, 25))))
    return Crop(x, y, scale, roll_rad, (size_px, size_px), mirrored=rng.random() < 0.5)


def _sample_foreground(rng: np.random.Generator, groups: PhotoGroups) -> tuple[DogPhoto, bool]:
    """Return an augmented photo to paste, and whether its face is hidden."""
    group_name = choose_item(rng, _FOREGROUND_GROUPS)
    # Prefer a photo with a silhouette: no surrounding rectangle then separates the animal from the background.
    candidates = [choose_item(rng, groups[group_name]) for _ in range(2)]
    photo = stretch_horizontally(rng, max(candidates, key=lambda candidate: candidate.silhouette is not None))
    if group_name == "portraits":
        choice = rng.random()
        if choice < 0.12:
            return replace_face_with_fur(rng, photo), True
        if choice < 0.22:
            return add_bowl(rng, photo, choose_item(rng, groups["backgrounds"]).bgr), False
    return photo, False


def _measure_occlusion(opacity: np.ndarray, box: np.ndarray) -> float:
    x0, y0, x1, y1 = box.clip(0, len(opacity) - 1).astype(int)
    return opacity[y0 : y1 + 1, x0 : x1 + 1].mean()


def _sample_scene(rng: np.random.Generator, groups: PhotoGroups, size_px: int) -> tuple[np.ndarray, list[GroundTruth]]:
    """Return a composite image and its objects. Dogs, cats and people are all pasted alike, so a seam is no cue."""
    background = choose_item(rng, groups[choose_item(rng, _BACKGROUND_GROUPS)])
    crop = sample_square_crop(rng, background, size_px, min_fraction=0.25)
    bgr = crop.extract_pixels(background.bgr)
    objects = _transform_labels(background, crop)
    paste_count = choose_item(rng, (0, 0, 1) if background.body_outlines else (1, 1, 2, 3)) * round(size_px / 128)
    for _ in range(paste_count):
        photo, is_face_hidden = _sample_foreground(rng, groups)
        crop = _sample_subject_crop(rng, photo, size_px)
        composite, opacity = paste_photo(rng, bgr, photo, crop)
        occlusions = [(truth, _measure_occlusion(opacity, truth.box)) for truth in objects]
        if any(truth.label_index == _HEAD and occlusion > _MAX_HEAD_OCCLUSION for truth, occlusion in occlusions):
            continue
        bgr = composite
        objects = [
            dataclasses.replace(truth, is_reliable=truth.is_reliable and occlusion < _MAX_RELIABLE_OCCLUSION)
            for truth, occlusion in occlusions
        ]
        objects += _transform_labels(photo, crop, is_face_hidden=is_face_hidden)
    return degrade_image(rng, jitter_color(rng, bgr), min_resolution=0.7), objects


def sample_batch(rng: np.random.Generator, groups: PhotoGroups, size_px: int, batch_size: int) -> Batch:
    """Return `batch_size` square composite images of `size_px`, with the detector's targets."""
    samples = []
    for _ in range(batch_size):
        bgr, objects = _sample_scene(rng, groups, size_px)
        targets = encode_targets(objects, (size_px, size_px), len(_LABELS), point_count=0)
        samples.append({"pixels": bgr.transpose(2, 0, 1), **targets})
    return stack_samples(samples)


def build_recipe(data_directory: Path, label_directory: Path) -> Recipe:
    """Return the recipe, whose network starts from a pretrained backbone."""
    training_groups, validation_groups = load_photo_groups(data_directory, label_directory)
    validation_batch = sample_batch(np.random.default_rng(0), validation_groups, _INPUT_SIZE_PX, _VALIDATION_BATCH_SIZE)
    return Recipe(
        network=create_network(),
        sample_batch=lambda rng: sample_batch(rng, training_groups, *choose_item(rng, _BATCH_SHAPES)),
        compute_losses=compute_losses,
        validate=lambda network: validate_batch(network, validation_batch, _LABELS),
        input_shape=(1, 3, _INPUT_SIZE_PX, _INPUT_SIZE_PX),
        output_names=OUTPUT_NAMES,
        learning_rate=8e-4,
        # In FP16 its boxes move by 0.05 px, and the crops that follow move the dog net's points by a pixel.
        card=ModelCard(labels=_LABELS, fp16=False),
    )

"""Sample the dog net's training crops: heads, bodies and negatives, with whichever labels are known."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ....realtime.dogs.landmarks import (
    ATTRIBUTE_NAMES,
    BODY_MARGIN,
    CROP_SIZE_PX,
    LANDMARK_COUNT,
    LANDMARKS_TO_POINTS,
    MIRROR_ORDER,
    compute_asymmetry,
    create_dog_crop,
)
from ....realtime.geometry.boxes import compute_bounding_box
from ....realtime.geometry.crop import Crop, get_image_size
from ..augmentations import degrade_image, jitter_color, jitter_crop, occlude_with_ellipse, replicate_border
from ..data_loader import Batch, stack_samples
from ..random_choice import choose_item
from .dog_augmentations import (
    add_bowl,
    close_eyes,
    occlude_muzzle,
    paste_photo,
    replace_face_with_fur,
    sample_square_crop,
    stretch_horizontally,
)
from .dog_dataset import DogHead, DogPhoto, PhotoGroups

type Attributes = dict[str, float]  # the targets of those `ATTRIBUTE_NAMES` that are known
type PhotoCrop = tuple[DogPhoto, Crop]
type NegativeGroups = Sequence[Sequence[PhotoCrop]]  # the groups are sampled equally often

_POSE_ATTRIBUTES: dict[str | None, Attributes] = {
    None: {"eyes_open": 1, "head_up": 1},
    "front": {"eyes_open": 1, "head_up": 1},
    "turned": {"ahead": 0},
    "profile": {"ahead": 0},
    "away": {"ahead": 0},
    "down": {"head_up": 0},
    "asleep": {"eyes_open": 0},
    "unsure": {},
}
_NO_DOG: Attributes = {"head": 0, "body": 0}
_MAX_FRONTAL_ASYMMETRY = 0.133  # the target of "ahead" falls from 1 here to 0 at twice this value
_OCCLUDED_LANDMARK_WEIGHT = 0.3
# These lists are sampled uniformly, so repetition sets an entry's weight.
_DOG_GROUPS = ["portraits"] * 3 + ["scenes"]
_DOG_FREE_GROUPS = ["cats"] * 3 + ["people", "backgrounds", "backgrounds"]


class _LabeledCrop(NamedTuple):
    photo: DogPhoto
    crop: Crop
    attributes: Attributes
    head: DogHead | None = None


def jitter_tracked_crop(rng: np.random.Generator, crop: Crop) -> Crop:
    """Return `crop` with a random positioning error, mirrored with a probability of 0.5."""
    if rng.random() < 0.6:  # steady tracking
        crop = jitter_crop(rng, crop, shift_std=0.03, log_scale_std=0.07, roll_std_deg=10)
    else:  # a new detection, or fast motion
        crop = jitter_crop(rng, crop, shift_std=0.07, log_scale_std=0.16, roll_std_deg=20)
    return dataclasses.replace(crop, mirrored=rng.random() < 0.5)


def is_off_target(crop: Crop, photo: DogPhoto) -> bool:
    """Return whether `photo` has no head of about the tracked size near the center of `crop`."""
    for head in photo.heads:
        head_crop = create_dog_crop(head.box)
        distance = np.hypot(crop.x - head_crop.x, crop.y - head_crop.y)
        if distance <= 0.45 * CROP_SIZE_PX * max(crop.scale, head_crop.scale) and crop.scale >= 0.3 * head_crop.scale:
            return False
    return True


def _sample_portrait(rng: np.random.Generator, groups: PhotoGroups) -> tuple[DogPhoto, Attributes]:
    """Return a portrait, occasionally edited to be inattentive, and its attributes."""
    photo = choose_item(rng, groups["inattentive" if rng.random() < 0.05 else "portraits"])
    head = photo.heads[0]
    asymmetry = compute_asymmetry(LANDMARKS_TO_POINTS @ head.outline)
    frontality = float(np.clip(2 - asymmetry / _MAX_FRONTAL_ASYMMETRY, 0, 1))
    attributes = {"head": 1, "ahead": frontality, **_POSE_ATTRIBUTES[head.pose]}
    choice = rng.random()
    if choice < 0.05:
        return close_eyes(rng, photo), {**attributes, "eyes_open": 0}
    if choice < 0.11:
        return add_bowl(rng, photo, choose_item(rng, groups["backgrounds"]).bgr), {"head": 1, "head_up": 0}
    if choice < 0.125:
        return occlude_muzzle(rng, photo, choose_item(rng, groups["backgrounds"]).bgr), {"head": 1, "head_up": 0}
    if choice < 0.14:
        return replace_face_with_fur(rng, photo), {"head_up": 0, "ahead": 0}
    return photo, attributes


def _sample_photo(rng: np.random.Generator, groups: PhotoGroups, group_names: Sequence[str]) -> DogPhoto:
    return stretch_horizontally(rng, choose_item(rng, groups[choose_item(rng, group_names)]))


def _sample_portrait_head(rng: np.random.Generator, groups: PhotoGroups) -> _LabeledCrop:
    photo, attributes = _sample_portrait(rng, groups)
    photo = stretch_horizontally(rng, photo)
    head = photo.heads[0]
    return _LabeledCrop(photo, jitter_tracked_crop(rng, create_dog_crop(head.box)), attributes, head)


def _sample_scene_head(rng: np.random.Generator, groups: PhotoGroups) -> _LabeledCrop:
    photo = stretch_horizontally(rng, choose_item(rng, [scene for scene in groups["scenes"] if scene.heads]))
    head = choose_item(rng, photo.heads)
    crop = jitter_tracked_crop(rng, create_dog_crop(head.box))
    return _LabeledCrop(photo, crop, {"head": 1, **_POSE_ATTRIBUTES[head.pose]}, head)


def _sample_body(rng: np.random.Generator, groups: PhotoGroups) -> _LabeledCrop:
    photo = _sample_photo(rng, groups, _DOG_GROUPS)
    if photo.heads and photo.heads[0].has_landmarks and rng.random() < 0.5:
        photo = replace_face_with_fur(rng, photo)
    crop = create_dog_crop(compute_bounding_box(choose_item(rng, photo.body_outlines)), BODY_MARGIN)
    return _LabeledCrop(photo, jitter_tracked_crop(rng, crop), {"body": 1})


def _sample_off_target_crop(rng: np.random.Generator, groups: PhotoGroups) -> _LabeledCrop:
    photo = _sample_photo(rng, groups, _DOG_GROUPS)
    while True:
        crop = sample_square_crop(rng, photo, CROP_SIZE_PX, min_fraction=0.1)
        if is_off_target(crop, photo):
            return _LabeledCrop(photo, crop, {"head": 0})


def _sample_labeled_crop(rng: np.random.Generator, groups: PhotoGroups, negatives: NegativeGroups) -> _LabeledCrop:
    choice = rng.random()
    if choice < 0.6:
        return _sample_portrait_head(rng, groups)
    if choice < 0.67:
        return _sample_scene_head(rng, groups)
    if choice < 0.73:
        return _sample_body(rng, groups)
    if choice < 0.77:
        return _sample_off_target_crop(rng, groups)
    if choice < 0.95:
        photo, crop = choose_item(rng, choose_item(rng, negatives))
        return _LabeledCrop(photo, jitter_tracked_crop(rng, crop), {"head": 0} if photo.body_outlines else _NO_DOG)
    photo = _sample_photo(rng, groups, _DOG_FREE_GROUPS)
    return _LabeledCrop(photo, sample_square_crop(rng, photo, CROP_SIZE_PX, min_fraction=0.25), _NO_DOG)


def _render_crop(rng: np.random.Generator, photo: DogPhoto, crop: Crop, background: np.ndarray) -> np.ndarray:
    """Return the augmented pixels of `crop`. `background` is pasted behind `photo`, and occludes parts of it."""
    x, y = rng.uniform(0.3, 0.7, 2) * get_image_size(background)
    if rng.random() < 0.6:
        bgr, _ = paste_photo(rng, Crop(x, y, 1.4, 0, crop.size_wh).extract_pixels(background), photo, crop)
    else:
        bgr = crop.extract_pixels(photo.bgr)
    if rng.random() < 0.2:  # an occluder near the edge, such as over an ear
        angle_rad = rng.uniform(0, 2 * np.pi)
        center = CROP_SIZE_PX * (0.5 + 0.45 * np.array([np.cos(angle_rad), np.sin(angle_rad)]))
        bgr = occlude_with_ellipse(rng, bgr, background, (*center, *rng.uniform(6, 20, 2)))
    elif rng.random() < 0.1:  # the head extends beyond the frame
        replicate_border(bgr, int(rng.integers(8, 36)), choose_item(rng, (0, 0, 1, 3)))
    bgr = jitter_color(rng, bgr)
    if rng.random() < 0.6:
        bgr = degrade_image(rng, bgr, min_resolution=choose_item(rng, (0.2, 0.4)))
    return bgr


def _create_sample(rng: np.random.Generator, groups: PhotoGroups, negatives: NegativeGroups) -> dict[str, Any]:
    photo, crop, attributes, head = _sample_labeled_crop(rng, groups, negatives)
    bgr = _render_crop(rng, photo, crop, choose_item(rng, groups["backgrounds"]).bgr)
    landmarks = np.zeros((LANDMARK_COUNT, 2))
    landmark_weight = 0
    outline = crop.to_crop(head.outline) if head else landmarks
    if head and head.has_landmarks:
        landmarks = outline[MIRROR_ORDER] if crop.mirrored else outline
        is_unoccluded = "ahead" in attributes and "head" in attributes
        landmark_weight = 1 if is_unoccluded else _OCCLUDED_LANDMARK_WEIGHT
    return {
        "pixels": bgr.transpose(2, 0, 1),
        "landmarks": landmarks,
        "landmark_weights": landmark_weight,
        "box": compute_bounding_box(outline),
        "box_weights": head is not None,
        "attributes": [attributes.get(name, 0) for name in ATTRIBUTE_NAMES],
        "attribute_weights": [name in attributes for name in ATTRIBUTE_NAMES],
    }


def sample_batch(rng: np.random.Generator, groups: PhotoGroups, negatives: NegativeGroups, batch_size: int) -> Batch:
    """Return `batch_size` augmented crops with their labels. A label that is unknown has a weight of 0."""
    return stack_samples([_create_sample(rng, groups, negatives) for _ in range(batch_size)])

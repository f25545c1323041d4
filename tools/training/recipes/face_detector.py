"""The face detector's recipe: the one-stage detector with grayscale input, one label, and the eyes as points."""

from pathlib import Path

import numpy as np

from ....engines.model_card import ModelCard
from ....realtime.geometry.boxes import compute_bounding_box, compute_centers
from ....realtime.geometry.crop import Crop
from ..augmentations import degrade_image, occlude_with_ellipse
from ..data_files import is_held_out
from ..data_loader import Batch, stack_samples
from ..detection.losses import compute_losses, validate_batch
from ..detection.network import OUTPUT_NAMES, DetectorNet
from ..detection.targets import GroundTruth, encode_targets
from ..gaze.face_photos import FacePhoto, load_teacher_photos, render_random_photos
from ..layers import FeaturePyramid
from ..loop import Recipe
from ..random_choice import choose_from_groups, choose_item
from .face_negatives import MOSTLY_FACE_FREE_SUBDIRECTORIES, flip_vertically, load_cat_photos, load_dog_photos

_BACKBONE = "mobilenetv3_small_100.lamb_in1k"
_INPUT_SIZE_PX = 256
_LABELS = ("face",)
_POINT_NAMES = ("right_eye", "left_eye")
# (size in pixels, batch size), sampled uniformly. Small images train on more faces per second, and full-sized ones
# provide large faces and the statistics that the backbone's global pooling has in use.
_BATCH_SHAPES = [(128, 24)] * 4 + [(192, 12), (_INPUT_SIZE_PX, 8)]
_VALIDATION_BATCH_SIZE = 128
_RENDERED_PHOTO_COUNT = 800
_MIN_INTEROCULAR_PX = 5  # a smaller face counts as neither object nor background
_SEAM_MARGIN_PX = 2  # and so does one whose center is closer than this to the seam of a mosaic, or beyond it

# Photos with the probability of sampling their group. The last group has no faces, and also provides the occluders.
type PhotoMix = list[tuple[float, list[FacePhoto]]]
type _Scene = tuple[np.ndarray, list[GroundTruth]]


def create_network(*, pretrained: bool = True) -> DetectorNet:
    pyramid = FeaturePyramid(_BACKBONE, in_channels=1, width=32, pretrained=pretrained)
    return DetectorNet(pyramid, len(_LABELS), len(_POINT_NAMES))


def _load_photo_mix(data_directory: Path, label_directory: Path) -> PhotoMix:
    def load_labeled(*directories: str) -> list[FacePhoto]:
        return [photo for name in directories for photo in load_teacher_photos(data_directory, label_directory, name)]

    scenes = load_labeled("hands/train/images")
    face_free = [photo for photo in load_labeled(*MOSTLY_FACE_FREE_SUBDIRECTORIES) if photo.is_face_free]
    face_free += load_cat_photos(data_directory)
    return [
        (0.21, load_labeled("eyes/lfw")),
        (0.13, load_labeled("eyes/muct/images", "eyes/london/images")),
        (0.3, [photo for photo in scenes if photo.faces]),
        (0.22, load_dog_photos(data_directory) + [flip_vertically(photo) for photo in scenes]),
        (0.05, render_random_photos(_RENDERED_PHOTO_COUNT, face_free)),
        (0.09, face_free),
    ]


def _select_split(mix: PhotoMix, *, held_out: bool) -> PhotoMix:
    return [
        (probability, [photo for photo in photos if is_held_out(photo.name) == held_out]) for probability, photos in mix
    ]


def _sample_region(rng: np.random.Generator, photo: FacePhoto, size_wh: tuple[int, int]) -> Crop:
    """Return a crop in which a face of `photo` has a random size and position, or a random crop if it has none."""
    height, width = photo.gray.shape
    scale = max(width, height) / _INPUT_SIZE_PX * rng.uniform(0.35, 1.2)
    x, y = rng.uniform(0.2, 0.8, 2) * (width, height)
    if photo.faces:
        pose = choose_item(rng, photo.faces).pose
        max_interocular_px = max(min(0.45 * min(size_wh), 3 * pose.interocular_px), 7)
        scale = pose.interocular_px / np.exp(rng.uniform(np.log(6), np.log(max_interocular_px)))
        x, y = (pose.x, pose.y + 0.4 * pose.interocular_px) + rng.uniform(-0.4, 0.4, 2) * size_wh * scale
    roll_rad = np.radians(rng.normal(0, choose_item(rng, (6, 22))))
    return Crop(x, y, scale, roll_rad, size_wh, mirrored=rng.random() < 0.5)


def _sample_crop(rng: np.random.Generator, mix: PhotoMix, size_wh: tuple[int, int]) -> _Scene:
    """Return a random crop of a photo of `mix`, and the faces in it."""
    photo = choose_from_groups(rng, mix)
    crop = _sample_region(rng, photo, size_wh)
    objects = []
    for face in photo.faces:
        landmarks = crop.to_crop(face.landmarks)
        eye_centers = landmarks[:4].reshape(2, 2, 2).mean(axis=1)
        if crop.mirrored:
            eye_centers = eye_centers[::-1]
        is_reliable = face.pose.interocular_px / crop.scale > _MIN_INTEROCULAR_PX
        objects.append(GroundTruth(compute_bounding_box(landmarks), 0, eye_centers, is_reliable))
    for box in photo.ignored_boxes:
        center = crop.to_crop(compute_centers(box))
        half_size = 0.6 * (box[2] - box[0]) / crop.scale
        objects.append(GroundTruth(np.r_[center - half_size, center + half_size], 0, is_reliable=False))
    return crop.extract_pixels(photo.gray), objects


def _add_mosaic_tile(rng: np.random.Generator, mix: PhotoMix, gray: np.ndarray, objects: list[GroundTruth]) -> _Scene:
    """Overwrite the right or the bottom of the square image `gray` with another crop, and update its `objects`."""
    size_px = len(gray)
    axis = int(rng.integers(2))
    seam_px = int(rng.uniform(0.4, 0.75) * size_px)
    tile_size_wh = (size_px - seam_px, size_px) if axis == 0 else (size_px, size_px - seam_px)
    offset = np.subtract(size_px, tile_size_wh)
    tile, tile_objects = _sample_crop(rng, mix, tile_size_wh)
    gray[offset[1] :, offset[0] :] = tile
    mosaic_objects = []
    for truth in objects:
        if truth.box[axis] < seam_px:
            is_clear_of_seam = compute_centers(truth.box)[axis] < seam_px - _SEAM_MARGIN_PX
            mosaic_objects.append(truth if is_clear_of_seam else GroundTruth(truth.box, 0, is_reliable=False))
    for truth in tile_objects:
        if truth.box[axis + 2] > 0:
            points = None if truth.points is None else truth.points + offset
            is_reliable = truth.is_reliable and compute_centers(truth.box)[axis] > _SEAM_MARGIN_PX
            mosaic_objects.append(GroundTruth(truth.box + np.tile(offset, 2), 0, points, is_reliable))
    return gray, mosaic_objects


def _sample_scene(rng: np.random.Generator, mix: PhotoMix, size_px: int) -> _Scene:
    """Return one crop or a mosaic of two, occasionally with a face partly occluded."""
    gray, objects = _sample_crop(rng, mix, (size_px, size_px))
    if rng.random() < 0.5:
        gray, objects = _add_mosaic_tile(rng, mix, gray, objects)
    if objects and rng.random() < 0.25:
        box = choose_item(rng, objects).box
        center = rng.uniform(box[:2], box[2:])
        radii = rng.uniform(0.1, 0.4, 2) * (box[2] - box[0])
        _, occluders = mix[-1]
        gray = occlude_with_ellipse(rng, gray, choose_item(rng, occluders).gray, (*center, *radii))
    return degrade_image(rng, gray, min_resolution=0.7), objects


def sample_batch(rng: np.random.Generator, mix: PhotoMix, size_px: int, batch_size: int) -> Batch:
    """Return `batch_size` square images of `size_px`, with the detector's targets."""
    samples = []
    for _ in range(batch_size):
        gray, objects = _sample_scene(rng, mix, size_px)
        samples.append({"pixels": gray[None], **encode_targets(objects, (size_px, size_px), 1, len(_POINT_NAMES))})
    return stack_samples(samples)


def build_recipe(data_directory: Path, label_directory: Path) -> Recipe:
    """Return the recipe, whose network starts from a pretrained backbone."""
    mix = _load_photo_mix(data_directory, label_directory)
    training_mix = _select_split(mix, held_out=False)
    validation_mix = _select_split(mix, held_out=True)
    validation_batch = sample_batch(np.random.default_rng(0), validation_mix, _INPUT_SIZE_PX, _VALIDATION_BATCH_SIZE)
    return Recipe(
        network=create_network(),
        sample_batch=lambda rng: sample_batch(rng, training_mix, *choose_item(rng, _BATCH_SHAPES)),
        compute_losses=compute_losses,
        validate=lambda network: validate_batch(network, validation_batch, _LABELS),
        input_shape=(1, 1, _INPUT_SIZE_PX, _INPUT_SIZE_PX),
        output_names=OUTPUT_NAMES,
        learning_rate=1.5e-3,
        card=ModelCard(labels=_LABELS, points=_POINT_NAMES),
    )

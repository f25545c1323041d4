"""Train the dog landmark cascade: `python -m eyecontact.tools.training.dog_cascade DATA --out MODEL`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np

from ...engines import Model
from ...engines.common.atomic_files import write_atomically
from ...engines.model_card import ModelCard
from ...realtime.dogs.cascade import (
    CASCADE_FILENAME,
    CASCADE_UPSAMPLING,
    FULL_CROP_RECTANGLE,
    CascadeLandmarkEstimator,
    dlib,
)
from ...realtime.dogs.landmarks import CROP_SIZE_PX, LANDMARKS_TO_POINTS, MIRROR_ORDER, create_dog_crop
from ...realtime.geometry.boxes import compute_areas
from .augmentations import jitter_crop
from .data_files import is_held_out
from .onnx_export import write_model_directory
from .recipes.dog_dataset import DogPhoto, load_portraits
from .recipes.model_cards import CASCADE_DESCRIPTION


def _create_training_options(tree_count: int) -> Any:
    options = dlib.shape_predictor_training_options()
    options.cascade_depth = 12
    options.num_trees_per_cascade_level = tree_count
    options.tree_depth = 4
    options.oversampling_amount = 4
    options.nu = 0.08
    options.feature_pool_size = 600
    options.feature_pool_region_padding = 0.1
    options.num_test_splits = 30
    return options


def train_cascade(
    photos: Sequence[DogPhoto], output_directory: Path, *, crops_per_photo: int = 4, tree_count: int = 300
) -> None:
    """Train a dlib shape predictor with `tree_count` trees per level, and write it to `output_directory`.

    The crops of `photos` are positioned about as accurately as the dog net positions them. Half are mirrored.
    """
    rng = np.random.default_rng(0)
    images = []
    shapes = []
    for photo in photos:
        head = photo.heads[0]
        gray = cv2.cvtColor(photo.bgr, cv2.COLOR_BGR2GRAY)
        for crop_index in range(crops_per_photo):
            crop = create_dog_crop(head.box, size_px=CASCADE_UPSAMPLING * CROP_SIZE_PX, mirrored=bool(crop_index % 2))
            crop = jitter_crop(rng, crop, shift_std=0.02, log_scale_std=0.05, roll_std_deg=5)
            points = LANDMARKS_TO_POINTS @ crop.to_crop(head.outline[MIRROR_ORDER] if crop.mirrored else head.outline)
            dlib_points = dlib.points([dlib.point(x, y) for x, y in points.round().astype(int).tolist()])
            images.append(crop.extract_pixels(gray))
            shapes.append([dlib.full_object_detection(FULL_CROP_RECTANGLE, dlib_points)])
    predictor = dlib.train_shape_predictor(images, shapes, _create_training_options(tree_count))
    with tempfile.TemporaryDirectory() as directory:
        temporary_path = Path(directory, CASCADE_FILENAME)
        predictor.save(str(temporary_path))
        write_atomically(output_directory / CASCADE_FILENAME, temporary_path.read_bytes())


def compute_point_error(cascade: CascadeLandmarkEstimator, photos: Sequence[DogPhoto]) -> float:
    """Return the median over `photos` of the mean point error, in face sizes, given the true head box."""
    errors = []
    for photo in photos:
        head = photo.heads[0]
        error_px = np.linalg.norm(cascade(photo.bgr, head.box) - LANDMARKS_TO_POINTS @ head.outline, axis=1).mean()
        errors.append(error_px / np.sqrt(compute_areas(head.box)))
    return round(float(np.median(errors)), 4)


@click.command()
@click.argument("data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--out", "output_directory", type=click.Path(path_type=Path), required=True, help="The model directory to write."
)
def main(data_directory: Path, output_directory: Path) -> None:
    """Train the cascade on DogFLW, and write it with its card."""
    photos = load_portraits(data_directory)
    train_cascade([photo for photo in photos if not is_held_out(photo.name)], output_directory)
    cascade = CascadeLandmarkEstimator(Model(output_directory))
    error = compute_point_error(cascade, [photo for photo in photos if is_held_out(photo.name)])
    card = ModelCard(
        **CASCADE_DESCRIPTION,
        recipe=f"python -m {__package__}.dog_cascade DATA --out dog_cascade",
        validation={"point_error_face_sizes": error},
    )
    write_model_directory(output_directory, card)


if __name__ == "__main__":
    main()

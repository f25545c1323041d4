"""Label the dog models' data with larger networks: `python -m eyecontact.tools.training.dog_teachers DATA LABELS`."""

import importlib
from collections.abc import Sequence
from pathlib import Path

import click
import cv2
import numpy as np
import timm
import torch

from ...engines.common.atomic_files import write_atomically
from ...realtime.geometry.crop import get_image_size
from .recipes.dog_dataset import (
    DOG_FREE_LIST_NAME,
    FACE_LANDMARKS,
    DogPhoto,
    get_silhouette_path,
    load_portraits,
    load_scenes,
    load_unlabeled_photos,
)

_IMAGENET_MEAN_RGB = np.array((124, 116, 104), np.float32)
_IMAGENET_STD = 58
_CLASSIFIER = "mobilenetv3_large_100.ra_in1k"
_CLASSIFIER_SIZE_WH = (224, 224)
_IMAGENET_DOG_CLASSES = slice(151, 269)
_MAX_DOG_PROBABILITY = 0.06
_FEATURE_MODEL = "facebook/dinov2-small"
_PATCH_PX = 14
_PATCHES_PER_SIDE = 15  # of a square image
_RIDGE_PENALTY = 1000
_REFIT_COUNT = 4
_SEGMENTED_PORTRAIT_COUNT = 1400  # those with the smallest heads, which show the whole dog


def _preprocess_image(bgr: np.ndarray, size_wh: tuple[int, int]) -> torch.Tensor:
    rgb = cv2.cvtColor(cv2.resize(bgr, size_wh, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2RGB)
    return torch.from_numpy((rgb - _IMAGENET_MEAN_RGB) / _IMAGENET_STD).permute(2, 0, 1)[None]


def find_dog_free_photos(photos: Sequence[DogPhoto]) -> list[str]:
    """Return the names of the `photos` in which an ImageNet classifier finds no dog."""
    classifier = timm.create_model(_CLASSIFIER, pretrained=True).eval()
    names = []
    for photo in photos:
        probabilities = classifier(_preprocess_image(photo.bgr, _CLASSIFIER_SIZE_WH)).softmax(1)[0]
        if probabilities[_IMAGENET_DOG_CLASSES].sum() < _MAX_DOG_PROBABILITY:
            names.append(photo.name)
    return names


def _fit_ridge_regression(inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.linalg.solve(inputs.T @ inputs + _RIDGE_PENALTY * np.eye(inputs.shape[1]), inputs.T @ targets)


def _render_body_boxes(photo: DogPhoto) -> np.ndarray:
    mask = np.zeros(photo.bgr.shape[:2], np.float32)
    for outline in photo.body_outlines:
        cv2.rectangle(mask, outline.min(0).astype(int).tolist(), outline.max(0).astype(int).tolist(), (1,), -1)
    return mask


class AnimalSegmenter:
    """A linear probe on DINOv2's patch features, trained on nothing but the body boxes of `photos`."""

    def __init__(self, photos: Sequence[DogPhoto]) -> None:
        self._network = importlib.import_module("transformers").AutoModel.from_pretrained(_FEATURE_MODEL).eval()
        features_per_photo = []
        labels_per_photo = []
        for photo in photos:
            feature_map = self._extract_features(photo.bgr)
            coverage = cv2.resize(_render_body_boxes(photo), get_image_size(feature_map), interpolation=cv2.INTER_AREA)
            features_per_photo.append(feature_map.reshape(-1, feature_map.shape[2]))
            labels_per_photo.append(coverage.ravel() > 0.3)
        features = np.vstack(features_per_photo)
        is_in_box = np.concatenate(labels_per_photo)
        self._weights = _fit_ridge_regression(features, is_in_box)
        # The background inside a box resembles that outside, so it scores low and is relabeled.
        for _ in range(_REFIT_COUNT):
            self._weights = _fit_ridge_regression(features, is_in_box & (features @ self._weights > 0.6))

    def _extract_features(self, bgr: np.ndarray) -> np.ndarray:
        """Return the patch features (rows, columns, size) of `bgr`, with a constant 1 appended."""
        grid_size = _PATCHES_PER_SIDE * np.array(get_image_size(bgr)) / np.sqrt(bgr[..., 0].size)
        column_count, row_count = grid_size.round().astype(int).tolist()
        pixels = _preprocess_image(bgr, (_PATCH_PX * column_count, _PATCH_PX * row_count))
        features = self._network(pixels).last_hidden_state[0, 1:].numpy()
        return np.column_stack([features, np.ones(len(features))]).reshape(row_count, column_count, -1)

    def segment_image(self, bgr: np.ndarray) -> np.ndarray:
        """Return a soft mask of the animals in `bgr`, from 0 to 255."""
        scores = cv2.resize((self._extract_features(bgr) @ self._weights).astype(np.float32), get_image_size(bgr))
        refined = cv2.ximgproc.guidedFilter(bgr, scores, 7, 100)  # pyright: ignore[reportAttributeAccessIssue]
        return (255 * ((refined - 0.42) / 0.16).clip(0, 1)).astype(np.uint8)


@click.command()
@click.argument("data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("label_directory", metavar="LABELS", type=click.Path(file_okay=False, path_type=Path))
def main(data_directory: Path, label_directory: Path) -> None:
    """List the Oxford Hand photos that show no dog, and segment the dogs and cats in other photos."""
    torch.set_grad_enabled(False)
    list_path = label_directory / DOG_FREE_LIST_NAME
    if not list_path.exists():
        names = find_dog_free_photos(load_unlabeled_photos(data_directory / "hands/train/images"))
        write_atomically(list_path, "\n".join(names).encode())
    scenes = load_scenes(data_directory)
    segmenter = AnimalSegmenter(scenes[::2])
    portraits = sorted(load_portraits(data_directory), key=lambda photo: np.ptp(photo.heads[0].outline, axis=0).prod())
    cats = load_unlabeled_photos(data_directory / "dogs/cats", stride=2)
    for photo in portraits[:_SEGMENTED_PORTRAIT_COUNT] + scenes + cats:
        mask = segmenter.segment_image(photo.bgr)
        for head in photo.heads:
            if head.has_landmarks:
                cv2.fillConvexPoly(mask, cv2.convexHull(head.outline[FACE_LANDMARKS].astype(np.int32)), (255,))
        write_atomically(get_silhouette_path(label_directory, photo), cv2.imencode(".png", mask)[1].tobytes())


if __name__ == "__main__":
    main()

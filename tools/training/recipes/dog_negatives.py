"""Find crops that the dog net must reject: the detector's false positives, and the dog net's own."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from ....engines import open_engine
from ....realtime.detection.detector import Detector
from ....realtime.dogs.landmarks import BODY_MARGIN, CROP_SIZE_PX, HEAD_MARGIN, create_dog_crop
from ....realtime.dogs.tracker import DOG_DETECTOR_MODEL
from ....realtime.geometry.boxes import compute_bounding_box
from ....realtime.geometry.crop import Crop
from ..random_choice import choose_item
from .dog_augmentations import sample_square_crop
from .dog_dataset import DogPhoto, PhotoGroups
from .dog_sampling import PhotoCrop, is_off_target, jitter_tracked_crop

_MIN_CAT_SCORE = 0.04
_MIN_OTHER_SCORE = 0.12
_MAX_DETECTIONS_PER_PHOTO = 4
_CANDIDATE_COUNT = 2500  # of random crops, and again of the detector's false positives
_REFINEMENT_COUNT = 3
_NEGATIVES_PER_REFINEMENT = 250
_INFERENCE_BATCH_SIZE = 64


def _detect_false_positives(detector: Detector, photos: Sequence[DogPhoto], min_score: float) -> list[PhotoCrop]:
    """Return the crops of the false detections in `photos`. One with a higher score is repeated more often."""
    negatives = []
    for photo in photos:
        for detection in detector(photo.bgr, min_score)[:_MAX_DETECTIONS_PER_PHOTO]:
            is_head = detection.label == "head"
            crop = create_dog_crop(np.array(detection.box), HEAD_MARGIN if is_head else BODY_MARGIN)
            if not photo.body_outlines or (is_head and is_off_target(crop, photo)):
                negatives += [(photo, crop)] * int(1 + 6 * detection.score)
    return negatives


def collect_false_positives(groups: PhotoGroups) -> tuple[list[PhotoCrop], list[PhotoCrop]]:
    """Return the shipped detector's false positives in the photos of cats, and those in the other photos."""
    other_photos = groups["people"] + groups["backgrounds"] + groups["scenes"]
    with open_engine(DOG_DETECTOR_MODEL, "cpu") as engine:
        detector = Detector.from_model(DOG_DETECTOR_MODEL, engine)
        cat_negatives = _detect_false_positives(detector, groups["cats"], _MIN_CAT_SCORE)
        return cat_negatives, _detect_false_positives(detector, other_photos, _MIN_OTHER_SCORE)


def _predict_crops(network: nn.Module, photo_crops: Sequence[PhotoCrop]) -> tuple[np.ndarray, np.ndarray]:
    """Return the landmarks in each of `photo_crops`, and the larger of its logits for a head and for a body."""
    images = torch.from_numpy(np.array([crop.extract_pixels(photo.bgr) for photo, crop in photo_crops]))
    outputs = [network(pixels.permute(0, 3, 1, 2).float()) for pixels in images.split(_INFERENCE_BATCH_SIZE)]
    landmarks, attribute_logits = (torch.cat(chunks).numpy() for chunks in zip(*outputs, strict=True))
    return landmarks, attribute_logits[:, :2].max(axis=1)


def _recenter_crop(crop: Crop, landmarks: np.ndarray) -> Crop:
    return create_dog_crop(compute_bounding_box(crop.to_image(landmarks)))


def mine_hard_negatives(
    network: nn.Module, rng: np.random.Generator, groups: PhotoGroups, false_positives: Sequence[PhotoCrop]
) -> list[PhotoCrop]:
    """Return the crops without a dog that `network` scores highest, as it re-centers them like the tracker does."""
    group_names = ("cats", "backgrounds", "backgrounds")
    photos = [choose_item(rng, groups[choose_item(rng, group_names)]) for _ in range(_CANDIDATE_COUNT)]
    candidates = [(photo, sample_square_crop(rng, photo, CROP_SIZE_PX, min_fraction=0.06)) for photo in photos]
    for _ in range(_CANDIDATE_COUNT):
        photo, crop = choose_item(rng, false_positives)
        candidates.append((photo, jitter_tracked_crop(rng, crop)))
    hard_negatives = []
    for _ in range(_REFINEMENT_COUNT):
        landmarks, dog_logits = _predict_crops(network, candidates)
        top_third = np.argsort(-dog_logits)[: len(candidates) // 3]
        selected = [(*candidates[index], landmarks[index]) for index in top_third]
        selected = [(photo, crop, points) for photo, crop, points in selected if not photo.body_outlines]
        hard_negatives += [(photo, crop) for photo, crop, _ in selected[:_NEGATIVES_PER_REFINEMENT]]
        candidates = [(photo, _recenter_crop(crop, points)) for photo, crop, points in selected]
    return hard_negatives

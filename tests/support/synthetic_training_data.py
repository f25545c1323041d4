"""Small synthetic inputs for the recipes of the shipped models. Importing this module needs the train extra."""

from functools import cache

import cv2
import numpy as np
import torch
from eyecontact.realtime.dogs.landmarks import LANDMARK_COUNT, LANDMARKS_TO_POINTS
from eyecontact.realtime.eyes.landmarks import create_face_crop
from eyecontact.realtime.geometry.crop import Crop
from eyecontact.tools.training.gaze.face_photos import FacePhoto, render_random_photos
from eyecontact.tools.training.gaze.pairs import pack_pairs
from eyecontact.tools.training.gaze.patch_cache import concatenate_arrays, stack_rows
from eyecontact.tools.training.gaze.sampling import PairSampler
from eyecontact.tools.training.gaze.synthetic_sets import simulate_series
from eyecontact.tools.training.recipes import dog_sampling, face_patches
from eyecontact.tools.training.recipes.dog_dataset import DogHead, DogPhoto
from eyecontact.tools.training.recipes.face_sampling import FaceSampler

from support.media import create_noise_image

_CPU = torch.device("cpu")
_NOISE_IMAGES = np.random.default_rng(0).integers(0, 255, (4, 99, 99), np.uint8)
_DOG_POINTS = [(100, 70), (60, 70), (80, 105), (112, 48), (48, 48)]
NOISE_PHOTO = FacePhoto("noise", _NOISE_IMAGES[0], [])
EYE_TEXTURES = _NOISE_IMAGES[:, :40, :64]


def create_dog_photo(seed):
    """Return a dark photo with a bright disc at each of the five named points."""
    rng = np.random.default_rng(seed)
    bgr = create_noise_image(seed, (160, 160)) // 8
    landmarks = rng.uniform(40, 120, (LANDMARK_COUNT, 2))
    for is_member, mean_point in zip(LANDMARKS_TO_POINTS > 0, _DOG_POINTS, strict=True):
        point = mean_point + rng.integers(-7, 8, 2)
        landmarks[is_member] = point
        cv2.circle(bgr, point.tolist(), 5, (255, 255, 255), -1)
    body_outline = np.array([(0, 80), (160, 80), (80, 0), (80, 160)])
    return DogPhoto(str(seed), bgr, [DogHead(landmarks)], [body_outline], silhouette=bgr[..., 0] | 128)


def create_dog_photo_groups():
    dogs = [create_dog_photo(seed) for seed in range(3)]
    others = [DogPhoto("other", create_noise_image(9, (120, 90)))]
    dog_groups = dict.fromkeys(("portraits", "inattentive", "scenes"), dogs)
    return dog_groups | dict.fromkeys(("cats", "people", "backgrounds"), others)


def sample_dog_net_batch(batch_size):
    groups = create_dog_photo_groups()
    negatives = [[(groups["cats"][0], Crop(50, 50, 1, 0, (96, 96)))]]
    return dog_sampling.sample_batch(np.random.default_rng(0), groups, negatives, batch_size)


@cache
def get_eye_net_batch():
    """Return a batch of two simulated people. It is shared, and must not be modified."""
    torch.manual_seed(0)
    pairs = concatenate_arrays([pack_pairs("simulated", str(seed), simulate_series(seed)) for seed in (1000, 1001)])
    return PairSampler(pairs, np.ones(len(pairs["series"]), bool), EYE_TEXTURES, _CPU, series_count=2).sample_batch()


@cache
def get_face_tracker_batch():
    """Return a batch of four simulated people and a background. It is shared, and must not be modified."""
    torch.manual_seed(0)
    photos = render_random_photos(4, [NOISE_PHOTO])
    rows = face_patches.create_face_rows(photos, "rendered")
    rows.append(face_patches.create_row(NOISE_PHOTO, create_face_crop(photos[0].faces[0].pose), "backgrounds"))
    return FaceSampler(stack_rows(rows), np.ones(len(rows), bool), _CPU, face_count=8).sample_batch()

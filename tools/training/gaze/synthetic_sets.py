"""Series of eye pairs with exact gaze: redrawn photographs, and simulated people."""

import itertools

import numpy as np

from ....realtime.simulation.face_model import FaceModel, ParticipantPose
from .eye_samples import EyeSample, extract_eye_samples, lower_lid
from .eye_synthesis import EyeSynthesizer, sample_poses
from .face_photos import CAMERA_DISTANCE_MM, render_photo
from .pairs import SERIES_LENGTH, EyePair

_MIRROR = np.array([-1, 1])


def redraw_series(rng: np.random.Generator, pair: EyePair, background: np.ndarray) -> list[EyePair]:
    """Redraw both eyes of `pair` with one random anatomy, in `SERIES_LENGTH` poses."""
    seed = rng.integers(2**32)
    right, left = (EyeSynthesizer(np.random.default_rng(seed), eye, background) for eye in pair)
    return [
        (right.render_eye(yaw, pitch, gaze), left.render_eye(-yaw, pitch, gaze * _MIRROR))
        for yaw, pitch, gaze in sample_poses(rng, SERIES_LENGTH)
    ]


def simulate_series(seed: int) -> list[EyePair]:
    """Render the simulated person `seed` in `SERIES_LENGTH` poses."""
    rng = np.random.default_rng([seed, 2])
    face_model = FaceModel.from_seed(seed)
    eyes: list[EyeSample] = []
    for _ in range(SERIES_LENGTH):
        yaw, pitch = rng.normal(0, (13, 10)).clip(-35, 35).tolist()
        gaze_rad = np.radians((0.2 * yaw + rng.uniform(-28, 28), 0.2 * pitch + rng.uniform(-30, 10)))
        x, y = (CAMERA_DISTANCE_MM * np.tan(gaze_rad)).tolist()
        closure = rng.choice([0, rng.uniform(0, 0.3), rng.uniform(0.65, 1)], p=[0.85, 0.05, 0.1])
        pose = ParticipantPose((0, 0, CAMERA_DISTANCE_MM), (x, -y, 0), yaw, pitch, rng.normal(0, 5), closure)
        eyes += extract_eye_samples([render_photo(face_model, pose, rng.uniform(22, 50))], pupil_weight=1)
    return [(right, left) for right, left in itertools.batched(eyes, 2, strict=True)]


def lower_lids(rng: np.random.Generator, pair: EyePair) -> EyePair:
    """Return `pair` in mid-blink, or with its upper lids a little lower."""
    fraction = rng.uniform(0.75, 1.05) if rng.random() < 0.6 else rng.uniform(0.1, 0.45)
    return lower_lid(rng, pair[0], fraction), lower_lid(rng, pair[1], fraction)

import numpy as np
import pytest
from eyecontact.tools.training.gaze.eye_grid import MM_PER_PIXEL
from eyecontact.tools.training.gaze.eye_samples import PUPIL, extract_eye_samples
from eyecontact.tools.training.gaze.eye_synthesis import EyeSynthesizer
from eyecontact.tools.training.gaze.face_photos import FacePhoto, render_random_photos

NOISE_IMAGE = np.random.default_rng(0).integers(0, 255, (99, 99), np.uint8)
GAZE_X = 0.3
IRIS_DISTANCE_MM = 10.4


@pytest.fixture(scope="module")
def source_eyes():
    return extract_eye_samples(render_random_photos(6, [FacePhoto("noise", NOISE_IMAGE, [])]))


@pytest.fixture(scope="module", params=range(4))
def opposite_gaze_eyes(request, source_eyes):
    """One open eye, rendered with its gaze to the left and to the right."""
    seed = request.param
    source_eye = next(eye for eye in source_eyes[2 * seed :] if eye.is_open)
    synthesizer = EyeSynthesizer(np.random.default_rng(seed), source_eye, NOISE_IMAGE)
    eyes = []
    for gaze_x in (-GAZE_X, GAZE_X):
        candidates = [synthesizer.render_eye(0, 0, np.array([gaze_x, 0])) for _ in range(4)]
        eyes.append(next(eye for eye in candidates if eye.gaze is not None))  # a closed eye has no gaze
    return eyes


def test_render_eye_moves_pupil_label_with_gaze(opposite_gaze_eyes):
    left, right = opposite_gaze_eyes
    expected_shift_px = (2 * GAZE_X * IRIS_DISTANCE_MM / MM_PER_PIXEL, 0)
    assert right.points[PUPIL] - left.points[PUPIL] == pytest.approx(expected_shift_px, abs=0.4)


def test_render_eye_draws_iris_at_pupil_label(opposite_gaze_eyes):
    for eye, other_eye in (opposite_gaze_eyes, opposite_gaze_eyes[::-1]):
        x, y = np.rint(eye.points[PUPIL] + (3 * np.sign(eye.gaze[0]), 1)).astype(int)
        iris_region = np.s_[y : y + 2, x - 2 : x + 3]
        assert eye.gray[iris_region].mean() < other_eye.gray[iris_region].mean()

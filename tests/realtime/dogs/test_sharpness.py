import cv2
import numpy as np
import pytest
from eyecontact.realtime.dogs.sharpness import compute_sharpness
from support.media import create_noise_image

TEXTURE = cv2.GaussianBlur(create_noise_image(0, (200, 200))[..., 0], (0, 0), 1)
BOX = (50, 50, 150, 150)


def test_sharpness_is_invariant_to_brightness():
    assert compute_sharpness(TEXTURE // 3, BOX) == pytest.approx(compute_sharpness(TEXTURE, BOX), rel=0.1)


def test_sharpness_decreases_with_blur():
    assert compute_sharpness(cv2.GaussianBlur(TEXTURE, (0, 0), 3), BOX) < 0.6 * compute_sharpness(TEXTURE, BOX)


def test_sharpness_of_uniform_image_is_zero():
    assert compute_sharpness(np.full_like(TEXTURE, 90), BOX) == 0

import numpy as np
import pytest
from eyecontact.tools.training.detection.augmentation_presets import PRESETS
from eyecontact.tools.training.detection.config import AUGMENTATIONS


@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_preset_accepts_largest_input_size(name):
    rng = np.random.default_rng(0)
    bgr = np.zeros((1280, 1280, 3), np.uint8)
    assert {PRESETS[name].augment_pixels(rng, bgr, []).shape for _ in range(8)} == {bgr.shape}


def test_hands_paper_preset_rotates_by_multiples_of_30_degrees():
    rng = np.random.default_rng(0)
    angles_deg = {round(np.degrees(PRESETS["hands-paper"].sample_roll_rad(rng))) for _ in range(200)}
    assert angles_deg == set(range(0, 360, 30))


def test_hands_paper_preset_leaves_an_eighth_of_images_unchanged():
    rng = np.random.default_rng(0)
    ramp = np.linspace(60, 120, 48, dtype=np.uint8).reshape(4, 4, 3)
    is_unchanged = [(PRESETS["hands-paper"].augment_pixels(rng, ramp, []) == ramp).all() for _ in range(400)]
    assert 0.07 < np.mean(is_unchanged) < 0.19

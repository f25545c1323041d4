import numpy as np
import pytest
from eyecontact.realtime.dogs.landmarks import LANDMARKS_TO_POINTS

pytest.importorskip("torch", reason="needs the train extra")

from support.synthetic_training_data import sample_dog_net_batch


@pytest.fixture(scope="module")
def unoccluded_samples():
    """The pixels and the five named points of each sample whose landmarks have full weight."""
    batch = sample_dog_net_batch(300)
    is_selected = batch["landmark_weights"] == 1
    assert is_selected.sum() > 100
    points = LANDMARKS_TO_POINTS @ batch["landmarks"][is_selected].numpy()
    return list(zip(batch["pixels"][is_selected].numpy(), points, strict=True))


def test_sample_batch_swaps_sides_of_mirrored_landmarks(unoccluded_samples):
    for _, (left_eye, right_eye, muzzle, *_) in unoccluded_samples:
        assert np.linalg.det([left_eye - right_eye, muzzle - right_eye]) > 0


def test_sample_batch_moves_landmarks_with_pixels(unoccluded_samples):
    is_bright = []
    for pixels, (_, _, muzzle, *_) in unoccluded_samples:
        x, y = muzzle.clip(0, 95).round().astype(int)
        is_bright.append(pixels[:, y, x].mean() > 1.5 * np.median(pixels))
    assert np.mean(is_bright) > 0.9

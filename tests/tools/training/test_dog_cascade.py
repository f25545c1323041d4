import pytest
from eyecontact.engines import Model
from eyecontact.realtime.dogs.cascade import CascadeLandmarkEstimator

pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.dog_cascade import compute_point_error, train_cascade
from support.synthetic_training_data import create_dog_photo


def test_train_cascade_reduces_held_out_error_with_more_trees(tmp_path):
    training_photos = [create_dog_photo(seed) for seed in range(50)]
    held_out_photos = [create_dog_photo(seed) for seed in range(100, 120)]
    errors = {}
    for tree_count in (1, 25):
        directory = tmp_path / str(tree_count)
        train_cascade(training_photos, directory, crops_per_photo=2, tree_count=tree_count)
        errors[tree_count] = compute_point_error(CascadeLandmarkEstimator(Model(directory)), held_out_photos)
    assert errors[25] < 0.7 * errors[1]

import math

import numpy as np
import pytest
from eyecontact.tools.keypoints.dataset import load_samples
from eyecontact.tools.keypoints.project_loader import open_project
from eyecontact.tools.training.keypoints.config import AUGMENTATIONS, KeypointTrainingConfig
from eyecontact.tools.training.keypoints.model_spec import derive_model_spec
from support.synthetic_keypoints import SKELETON, make_random_poses, write_keypoint_project

pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.keypoints import batch_sampler


@pytest.mark.parametrize("augment", AUGMENTATIONS)
def test_sample_batch_transforms_keypoints_with_pixels(tmp_path, augment, monkeypatch):
    monkeypatch.setattr(batch_sampler, "jitter_color", lambda rng, image: image)
    monkeypatch.setattr(batch_sampler, "OCCLUSION_PROBABILITY", 0)
    monkeypatch.setattr(batch_sampler, "REORIENTATION_WARMUP_BATCHES", 1)
    samples = load_samples(open_project(write_keypoint_project(tmp_path, make_random_poses(6))))
    config = KeypointTrainingConfig(augment=augment, batch_size=40)
    sampler = batch_sampler.KeypointBatchSampler(samples, derive_model_spec(samples, SKELETON, config), config)
    batch = sampler.sample_batch(np.random.default_rng(0))
    errors_px = []
    for crop_index, keypoint_index in batch["visible"].nonzero().tolist():
        channels = batch["pixels"][crop_index].numpy()
        blob = channels[keypoint_index] - np.delete(channels, keypoint_index, axis=0).max(axis=0)
        centroid_xy = np.argwhere(blob > 0.7 * blob.max()).mean(axis=0)[::-1]
        errors_px.append(math.dist(centroid_xy, batch["xy"][crop_index, keypoint_index]))
    assert np.median(errors_px) < 0.4
    assert np.percentile(errors_px, 90) < 1.5

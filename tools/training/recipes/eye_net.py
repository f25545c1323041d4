"""The eye net's recipe."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from ....realtime.eyes.eye_estimator import EYE_NET_MODEL
from ....realtime.eyes.landmarks import EYE_SIZE_WH
from ..gaze import mpii
from ..gaze.dataset import load_pairs, sample_occluder_textures
from ..gaze.deployment import OUTPUT_NAMES, DeployedEyeNet, fit_feature_projection
from ..gaze.losses import compute_losses
from ..gaze.network import EyeNet
from ..gaze.pairs import DATASETS
from ..gaze.patch_cache import Arrays
from ..gaze.sampling import PairSampler
from ..gaze.validation import predict_pairs, validate_network
from ..loop import Recipe
from ..warm_start import load_exported_weights

_TEXTURE_COUNT = 6000
_PROJECTION_SAMPLE_COUNT = 500  # per person
_WARM_START_BATCH_COUNT = 4  # for the statistics of batch normalization
_SERIES_PER_BATCH = {"cpu": 8, "gpu": 192}


@torch.no_grad()
def _wrap_for_export(network: nn.Module, pairs: Arrays, is_selected: np.ndarray) -> nn.Module:
    """Add the projection to features, which is fitted to the people in the selected rows of `pairs`."""
    embeddings = []
    for person in np.unique(pairs["person"][is_selected]):
        person_indices = np.flatnonzero(is_selected & (pairs["person"] == person))
        indices = np.random.default_rng(0).choice(person_indices, _PROJECTION_SAMPLE_COUNT)
        embeddings.append(predict_pairs(network, torch.from_numpy(pairs["patches"][indices])).embedding)
    return DeployedEyeNet(network, fit_feature_projection(torch.stack(embeddings).movedim(2, 1).flatten(0, 1)))


def build_recipe(data_directory: Path, label_directory: Path, device: torch.device, worker_count: int) -> Recipe:
    """Return the recipe, whose network starts from the shipped weights."""
    pairs = load_pairs(data_directory, label_directory, worker_count)
    is_held_out = np.isin(pairs["person"], [mpii.get_person_number(person) for person in mpii.VALIDATION_PEOPLE])
    is_mpii = pairs["dataset"] == DATASETS.index("mpii")
    validation_pairs = {name: column[is_mpii & is_held_out] for name, column in pairs.items()}
    textures = sample_occluder_textures(data_directory, label_directory, _TEXTURE_COUNT)
    series_count = _SERIES_PER_BATCH["cpu" if device.type == "cpu" else "gpu"]
    sampler = PairSampler(pairs, ~is_held_out, textures, device, series_count)
    network = EyeNet()
    pixels = torch.cat([sampler.sample_batch()["pixels"] for _ in range(_WARM_START_BATCH_COUNT)])
    load_exported_weights(network, EYE_NET_MODEL, pixels)
    return Recipe(
        network=network,
        sample_batch=sampler.sample_batch,
        compute_losses=compute_losses,
        validate=lambda trained: validate_network(trained, validation_pairs, device),
        input_shape=(2, 1, EYE_SIZE_WH[1], EYE_SIZE_WH[0]),
        output_names=OUTPUT_NAMES,
        learning_rate=7e-4,
        weight_decay=0.05,
        wrap_for_export=lambda trained: _wrap_for_export(trained, pairs, is_mpii & ~is_held_out),
    )

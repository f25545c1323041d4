"""The dog net and its recipe. It predicts the facial landmarks and the `ATTRIBUTE_NAMES` of a crop."""

from pathlib import Path
from typing import override

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ....engines.model_card import ModelCard
from ....realtime.detection.detector import STRIDE
from ....realtime.dogs.landmarks import ATTRIBUTE_NAMES, CROP_SIZE_PX, LANDMARK_COUNT, LANDMARKS_TO_POINTS
from ..data_loader import Batch
from ..layers import FeaturePyramid, compute_weighted_mean
from ..loop import Recipe
from .dog_dataset import load_photo_groups
from .dog_detector import BACKBONE
from .dog_negatives import collect_false_positives, mine_hard_negatives
from .dog_sampling import sample_batch

OUTPUT_NAMES = ("landmarks", "states")
_LANDMARKS_TO_POINTS = torch.from_numpy(LANDMARKS_TO_POINTS)
_CELL_POSITIONS = torch.cartesian_prod(*[torch.arange(0.0, CROP_SIZE_PX, STRIDE)] * 2).flip(1).T  # (2, cells): x, y
_PYRAMID_WIDTH = 48
_BACKBONE_CHANNELS = 128
_POOLED_POINT_COUNT = 3  # the eyes and the muzzle
_VOTE_SIGMA_PX = 5
_ATTRIBUTE_LOSS_WEIGHTS = (3, 2, 1.5, 1, 1.5)
_BATCH_SIZE = 40
_VALIDATION_BATCH_SIZE = 800


class DogNet(nn.Module):
    """A network in which each cell votes for the position of each landmark, with a softmax weight.

    The attributes are predicted from the backbone's pooled features and from the features at the eyes and the muzzle.
    In training mode, the logits of the votes are a third output.
    """

    cell_positions: torch.Tensor
    landmarks_to_pooled_points: torch.Tensor

    def __init__(self, *, pretrained: bool = True) -> None:
        super().__init__()
        self.pyramid = FeaturePyramid(
            BACKBONE, in_channels=3, width=_PYRAMID_WIDTH, trim_mobilenet=True, pretrained=pretrained
        )
        self.register_buffer("cell_positions", _CELL_POSITIONS, persistent=False)
        self.register_buffer("landmarks_to_pooled_points", _LANDMARKS_TO_POINTS[:_POOLED_POINT_COUNT], persistent=False)
        self.votes = nn.Conv2d(_PYRAMID_WIDTH, 3 * LANDMARK_COUNT, 1)  # per landmark: a logit, and an offset in x and y
        feature_count = _BACKBONE_CHANNELS + _POOLED_POINT_COUNT * _PYRAMID_WIDTH
        self.states = nn.Sequential(nn.Linear(feature_count, 64), nn.ReLU(), nn.Linear(64, len(ATTRIBUTE_NAMES)))

    @override
    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        features, coarsest_level = self.pyramid(pixels)
        votes = self.votes(features).reshape(len(pixels), LANDMARK_COUNT, 3, -1)
        weights = votes[:, :, :1].softmax(-1)
        landmarks = (weights * (self.cell_positions + STRIDE * votes[:, :, 1:])).sum(-1)
        point_features = self.landmarks_to_pooled_points @ weights[:, :, 0].detach() @ features.flatten(2).mT
        attribute_logits = self.states(torch.cat([coarsest_level.mean((2, 3)), point_features.flatten(1)], dim=1))
        if self.training:
            return landmarks, attribute_logits, votes[:, :, 0]
        return landmarks, attribute_logits


def _compute_mean_distance(errors: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return compute_weighted_mean((errors.square().sum(-1) + 0.05).sqrt().mean(-1), weights)


def compute_losses(outputs: tuple[torch.Tensor, ...], batch: Batch) -> dict[str, torch.Tensor]:
    """Return the losses of the landmarks, the five named points, the votes, the head's box and the attributes."""
    landmarks, attribute_logits, vote_logits = outputs
    device = landmarks.device
    errors = landmarks - batch["landmarks"]
    weights = batch["landmark_weights"]
    squared_distances = (batch["landmarks"][..., None] - _CELL_POSITIONS.to(device)).square().sum(2)
    vote_targets = (-squared_distances / (2 * _VOTE_SIGMA_PX**2)).softmax(-1)
    box = torch.cat([landmarks.amin(1), landmarks.amax(1)], dim=1)
    smoothed_targets = 0.005 + 0.99 * batch["attributes"]
    attribute_losses = functional.binary_cross_entropy_with_logits(attribute_logits, smoothed_targets, reduction="none")
    attribute_losses = attribute_losses * batch["attribute_weights"] * landmarks.new_tensor(_ATTRIBUTE_LOSS_WEIGHTS)
    return {
        "landmarks": 0.6 * _compute_mean_distance(errors, weights),
        "points": 0.6 * _compute_mean_distance(_LANDMARKS_TO_POINTS.to(device) @ errors, weights),
        "votes": 0.5 * compute_weighted_mean(-(vote_targets * vote_logits.log_softmax(-1)).sum(-1).mean(-1), weights),
        "box": 0.15 * compute_weighted_mean((box - batch["box"]).abs().mean(-1), batch["box_weights"]),
        "states": attribute_losses.sum(-1).mean(),
    }


def _validate_network(network: nn.Module, batch: Batch) -> dict[str, float]:
    landmarks, attribute_logits = network(batch["pixels"])
    face_sizes = (batch["box"][:, 2:] - batch["box"][:, :2]).prod(-1).sqrt()
    errors = (_LANDMARKS_TO_POINTS @ (landmarks - batch["landmarks"])).norm(dim=-1).mean(-1) / face_sizes
    is_correct = ((attribute_logits > 0) == (batch["attributes"] > 0.5)).float()
    metrics = {"point_error_face_sizes": errors[batch["landmark_weights"] == 1].median().item()}
    for index, name in enumerate(ATTRIBUTE_NAMES):
        accuracy = compute_weighted_mean(is_correct[:, index], batch["attribute_weights"][:, index])
        metrics[f"{name}_accuracy"] = accuracy.item()
    return metrics


def build_recipe(data_directory: Path, label_directory: Path) -> Recipe:
    """Return the recipe, whose network starts from a pretrained backbone."""
    training_groups, validation_groups = load_photo_groups(data_directory, label_directory)
    cat_negatives, other_negatives = collect_false_positives(training_groups)
    false_positives = cat_negatives + other_negatives
    hard_negatives = false_positives[::20]  # an initial subset, which mining extends
    negatives = (cat_negatives, other_negatives, hard_negatives)
    setup_rng = np.random.default_rng(0)
    validation_negatives = collect_false_positives(validation_groups)
    validation_batch = sample_batch(setup_rng, validation_groups, validation_negatives, _VALIDATION_BATCH_SIZE)

    def extend_hard_negatives(network: nn.Module) -> None:
        hard_negatives.extend(mine_hard_negatives(network, setup_rng, training_groups, false_positives))

    return Recipe(
        network=DogNet(),
        sample_batch=lambda rng: sample_batch(rng, training_groups, negatives, _BATCH_SIZE),
        compute_losses=compute_losses,
        validate=lambda network: _validate_network(network, validation_batch),
        input_shape=(1, 3, CROP_SIZE_PX, CROP_SIZE_PX),
        output_names=OUTPUT_NAMES,
        learning_rate=1e-3,
        # Its output positions its next crop, which amplifies FP16 rounding to over a quarter of a pixel.
        card=ModelCard(fp16=False),
        mine_hard_examples=extend_hard_negatives,
        mining_fractions=(0.15, 0.3, 0.45, 0.6, 0.75),
    )

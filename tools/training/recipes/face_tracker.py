"""The face tracker and its recipe. From a crop near a face, it predicts the points, head direction and score."""

import dataclasses
from pathlib import Path
from typing import override

import torch
from torch import nn
from torch.nn import functional

from ....realtime.eyes.eye_estimator import FACE_TRACKER_MODEL
from ....realtime.eyes.landmarks import FACE_CROP_WIDTH_IOD, FACE_POINTS, FACE_SIZE_WH
from ..data_loader import Batch
from ..layers import compute_weighted_mean, make_conv_block, make_dense_block, normalize_exposure, use_mixed_precision
from ..loop import Recipe
from ..tensor_augmentations import Warp, rotate_vectors
from ..warm_start import load_exported_weights
from .face_patches import load_patches
from .face_sampling import FaceSampler

OUTPUT_NAMES = ("points", "facing", "score")
_CROP_SIZE_PX = FACE_SIZE_WH[0]
_CENTER = (_CROP_SIZE_PX - 1) / 2
_POINT_WEIGHTS = (2, 2, 2, 2, 0.7, 0.7, 0.4, 0.4, 1, 1, 0.4, 0.4)  # in the order of `FACE_POINTS`
_FACING_WEIGHT = 10
_FACES_PER_BATCH = {"cpu": 32, "gpu": 768}
_VALIDATION_FACE_COUNT = 3000
_WARM_START_SAMPLE_COUNT = 500  # for the statistics of batch normalization


class FaceTrackerNet(nn.Module):
    """A small convolutional network with a fully connected regression head."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            make_conv_block(1, 16, 2, 5),
            make_conv_block(16, 32, 2),
            make_conv_block(32, 48, 2),
            make_conv_block(48, 48),
            make_conv_block(48, 64, 2),
            make_conv_block(64, 64),
        )
        self.head = nn.Sequential(make_dense_block(64 * 5 * 5, 192), nn.Linear(192, 2 * len(FACE_POINTS) + 3))

    @override
    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        normalized = normalize_exposure(pixels)
        with use_mixed_precision(self, pixels):
            maps = self.body(normalized)
        points, facing, score = self.head(maps.float()).split([2 * len(FACE_POINTS), 2, 1], dim=1)
        # The constant factors keep the raw outputs near unit scale. The shipped weights depend on them.
        return points.reshape(-1, len(FACE_POINTS), 2) * 8 + _CENTER, facing / 4, score * 2


def _map_to_patch(outputs: tuple[torch.Tensor, ...], batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the predicted points and direction on the patch's axes, on which the views of a face can be compared."""
    warp = Warp(*(batch[field.name] for field in dataclasses.fields(Warp)))
    return warp.map_to_patch(outputs[0] - _CENTER), rotate_vectors(outputs[1], warp.roll_rad[:, 0])


def _compute_distance(
    point_errors: torch.Tensor, facing_errors: torch.Tensor, weights: torch.Tensor, smoothing_px: float
) -> torch.Tensor:
    point_weights = weights[:, None] * weights.new_tensor(_POINT_WEIGHTS)
    point_loss = compute_weighted_mean((point_errors.square().sum(-1) + smoothing_px**2).sqrt(), point_weights)
    return point_loss + _FACING_WEIGHT * compute_weighted_mean((facing_errors.square().sum(-1) + 1e-5).sqrt(), weights)


def compute_losses(outputs: tuple[torch.Tensor, ...], batch: Batch) -> dict[str, torch.Tensor]:
    """Return the losses. The consistency loss makes the result invariant to crop position, focus and exposure."""
    points, facing = _map_to_patch(outputs, batch)
    view_weights = (batch["weights"] * (1 - 0.6 * batch["is_occluded"])).view(-1, 2).amin(1)
    return {
        "error": _compute_distance(points - batch["points"], facing - batch["facing"], batch["weights"], 0.2),
        "consistency": _compute_distance(points[::2] - points[1::2], facing[::2] - facing[1::2], view_weights, 0.05),
        "score": 3 * functional.binary_cross_entropy_with_logits(outputs[2][:, 0], batch["is_face"]),
    }


def _validate_network(network: nn.Module, batch: Batch) -> dict[str, float]:
    outputs = network.to(batch["pixels"].device)(batch["pixels"])
    points, facing = _map_to_patch(outputs, batch)
    weights = batch["weights"]
    corner_error_px = compute_weighted_mean((points - batch["points"])[:, :4].norm(dim=-1).mean(-1), weights)
    facing_error = compute_weighted_mean((facing - batch["facing"]).norm(dim=-1), weights)
    facing_change = (facing[::2] - facing[1::2])[weights[::2] > 0].norm(dim=-1)
    return {
        "eye_corner_error_eye_distances": corner_error_px.item() * FACE_CROP_WIDTH_IOD / _CROP_SIZE_PX,
        "head_direction_error_deg": facing_error.rad2deg().item(),
        "head_direction_change_between_views_deg": facing_change.median().rad2deg().item(),
        "face_or_not_accuracy": ((outputs[2][:, 0] > 0) == (batch["is_face"] > 0)).float().mean().item(),
    }


def build_recipe(data_directory: Path, label_directory: Path, device: torch.device, worker_count: int) -> Recipe:
    """Return the recipe, whose network starts from the shipped weights."""
    patches = load_patches(data_directory, label_directory, worker_count)
    validation_batch = FaceSampler(patches, patches["is_held_out"], device, _VALIDATION_FACE_COUNT).sample_batch()
    face_count = _FACES_PER_BATCH["cpu" if device.type == "cpu" else "gpu"]
    network = FaceTrackerNet()
    load_exported_weights(network, FACE_TRACKER_MODEL, validation_batch["pixels"][:_WARM_START_SAMPLE_COUNT])
    return Recipe(
        network=network,
        sample_batch=FaceSampler(patches, ~patches["is_held_out"], device, face_count).sample_batch,
        compute_losses=compute_losses,
        validate=lambda trained: _validate_network(trained, validation_batch),
        input_shape=(1, 1, _CROP_SIZE_PX, _CROP_SIZE_PX),
        output_names=OUTPUT_NAMES,
        learning_rate=5e-4,
        weight_decay=0.05,
    )

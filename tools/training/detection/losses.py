"""Compare the detector's outputs with the targets from `targets.encode_targets`."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn import functional

from ..data_loader import Batch
from ..layers import compute_weighted_mean

_SCORE_LOSS_WEIGHT = 4
_GEOMETRY_LOSS_WEIGHT = 8
_VALIDATION_MIN_SCORE = 0.4
_MAX_BACKGROUND_TARGET = 0.02


def compute_losses(outputs: tuple[torch.Tensor, ...], batch: Batch) -> dict[str, torch.Tensor]:
    """Return the quality focal loss of the scores and the L1 loss of the geometry."""
    logits, geometry = outputs
    heatmaps = batch["heatmaps"]
    cross_entropy = functional.binary_cross_entropy_with_logits(logits, heatmaps, reduction="none")
    focal_losses = cross_entropy * (logits.sigmoid() - heatmaps).square() * batch["heatmap_weights"]
    geometry_errors = (geometry - batch["geometry"]).abs()
    return {
        "scores": _SCORE_LOSS_WEIGHT * focal_losses.sum() / heatmaps.sum().clamp(min=1),
        "geometry": _GEOMETRY_LOSS_WEIGHT * compute_weighted_mean(geometry_errors, batch["geometry_weights"]),
    }


def validate_batch(network: nn.Module, batch: Batch, labels: Sequence[str]) -> dict[str, float]:
    """Return the recall and the false positives per image of `network` on `batch`, for each of `labels`."""
    scores = network(batch["pixels"])[0].sigmoid()
    local_maxima = torch.max_pool2d(scores, 3, 1, 1)
    is_detection = (scores == local_maxima) & (scores > _VALIDATION_MIN_SCORE)
    is_background = (batch["heatmaps"] < _MAX_BACKGROUND_TARGET) & (batch["heatmap_weights"] > 0)
    is_false_positive = is_detection & is_background
    metrics = {}
    for index, label in enumerate(labels):
        object_scores = local_maxima[:, index][batch["heatmaps"][:, index] == 1]
        metrics[f"{label}_found"] = (object_scores > _VALIDATION_MIN_SCORE).float().mean().item()
        metrics[f"false_{label}_an_image"] = is_false_positive[:, index].sum().item() / len(scores)
    return metrics

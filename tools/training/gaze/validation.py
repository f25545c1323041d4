"""Measure the eye net on people whom it was not trained on."""

from collections.abc import Callable

import torch
from torch import nn

from ....realtime.eyes.landmarks import EYE_CROP_WIDTH_IOD, EYE_SIZE_WH
from ..layers import compute_weighted_mean
from ..tensor_augmentations import blur_images
from .losses import merge_eyes
from .network import EyeOutputs
from .patch_cache import Arrays

_BATCH_SIZE = 1024


def predict_pairs(
    network: nn.Module,
    patches: torch.Tensor,
    transform: Callable[[torch.Tensor], torch.Tensor] = lambda images: images,
) -> EyeOutputs:
    """Return the outputs (count, 2, ...) for the central crops of `patches` (count, 2, height, width)."""
    width, height = EYE_SIZE_WH
    top = (patches.shape[2] - height) // 2
    left = (patches.shape[3] - width) // 2
    outputs = [
        network(transform(chunk.float())[:, :, top : top + height, left : left + width].reshape(-1, 1, height, width))
        for chunk in patches.split(_BATCH_SIZE)
    ]
    return EyeOutputs(*(torch.cat(parts).unflatten(0, (-1, 2)) for parts in zip(*outputs, strict=True)))


def _defocus_images(images: torch.Tensor) -> torch.Tensor:
    sigma_px = images.new_full((1, 1, 1, 1), 1.6)
    return blur_images(images, sigma_px, sigma_px)


_IMAGE_CHANGES: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "shift": lambda images: images.roll((1, 1), (2, 3)),
    "defocus": _defocus_images,
    "gamma": lambda images: 204 * (images / 255) ** 1.3,
    "noise": lambda images: (images + 2 * torch.randn_like(images)).clamp(0, 255),
}


def _compute_binocular_gaze(outputs: EyeOutputs, facing: torch.Tensor) -> torch.Tensor:
    return merge_eyes(outputs.binocular[..., :2] + outputs.head_gain * facing)


def _compute_error_deg(errors: torch.Tensor) -> float:
    """Return the mean norm of `errors` (count, eyes, 2) minus their median, in degrees."""
    return (errors - errors.median(0).values).norm(dim=-1).mean().rad2deg().item()


def validate_network(network: nn.Module, pairs: Arrays, device: torch.device) -> dict[str, float]:
    """Return the errors on `pairs`, minus each person's offset, and how far each image change moves the gaze."""
    labels = {name: torch.from_numpy(column).to(device) for name, column in pairs.items()}
    predicted = predict_pairs(network.to(device), labels["patches"])
    gaze = _compute_binocular_gaze(predicted, labels["facing"])
    errors = gaze - merge_eyes(labels["gaze"])
    monocular_errors = predicted.monocular[..., :2] + predicted.head_gain * labels["facing"] - labels["gaze"]
    masks = {person: labels["person"] == person for person in labels["person"].unique().tolist()}

    metrics = {f"p{person:02d}_gaze_error_deg": _compute_error_deg(errors[mask]) for person, mask in masks.items()}
    metrics["gaze_error_deg"] = sum(metrics.values()) / len(masks)
    monocular_errors_deg = [_compute_error_deg(monocular_errors[mask]) for mask in masks.values()]
    metrics["one_eye_error_deg"] = sum(monocular_errors_deg) / len(masks)
    for name, change in _IMAGE_CHANGES.items():
        changed = _compute_binocular_gaze(predict_pairs(network, labels["patches"], change), labels["facing"])
        metrics[f"{name}_change_deg"] = (changed - gaze).norm(dim=-1).median().rad2deg().item()
    iris_errors_px = (predicted.points - labels["points"])[:, :, -1].norm(dim=-1)
    iris_error_px = compute_weighted_mean(iris_errors_px, labels["point_weights"][..., -1]).item()
    metrics["pupil_error_eye_distances"] = iris_error_px * EYE_CROP_WIDTH_IOD / EYE_SIZE_WH[0]
    metrics["open_and_visible_fraction"] = (predicted.state_logits > 0).flatten(1).all(1).float().mean().item()
    return metrics

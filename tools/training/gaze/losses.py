"""The eye net's losses. Tensors have the shape (series, frames, views, eyes, ...), as in `sampling`.

A calibration removes the error that is constant for a person, so most of the weight is on the error that remains
after the mean of each series is subtracted. A consistency loss between the views of a frame makes the gaze
independent of the crop's position, the focus and the exposure.
"""

import torch
from torch.nn import functional

from ..data_loader import Batch
from ..layers import compute_weighted_mean
from ..tensor_augmentations import rotate_vectors
from .network import EyeOutputs

_GAZE_WEIGHT = 30.0
_ABSOLUTE_GAZE_WEIGHT = 3.0
_CONSISTENCY_WEIGHT = 25.0  # much more only shrinks every estimate toward the mean
_MONOCULAR_FRACTION = 0.3
_SMOOTHING = 0.004  # radians; a loss is quadratic below it


def merge_eyes(directions: torch.Tensor) -> torch.Tensor:
    """Return the mean (..., 1, 2) of both eyes' `directions` (..., 2, 2), on the right eye's axes."""
    x, y = directions.unbind(-1)
    return torch.stack([x[..., :1] - x[..., 1:], y[..., :1] + y[..., 1:]], dim=-1) / 2


def _subtract_series_mean(errors: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    total_weight = weights.sum((1, 2), keepdim=True).clamp(min=1e-3)
    return errors - (errors * weights).sum((1, 2), keepdim=True) / total_weight


def _compute_mean_distance(errors: torch.Tensor, weights: torch.Tensor, smoothing: float = _SMOOTHING) -> torch.Tensor:
    """Return the weighted mean of the smoothed Euclidean norms of `errors` (..., 2), with `weights` per axis."""
    distances = ((errors.square() * (weights > 0)).sum(-1) + smoothing**2).sqrt()
    return compute_weighted_mean(distances, weights.expand_as(errors).mean(-1))


def _compute_consistency(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    differences = values[:, :, 1] - values[:, :, 0]
    return _compute_mean_distance(differences, weights.amin(2)[..., None], _SMOOTHING / 2)


def _compute_gaze_losses(
    gaze: torch.Tensor, std: torch.Tensor, expected: torch.Tensor, weights: torch.Tensor, is_usable: torch.Tensor
) -> torch.Tensor:
    """Return the error loss, the consistency loss and the Laplace likelihood loss of `std`."""
    weights = weights * is_usable[..., None]
    errors = gaze - expected
    residuals = _subtract_series_mean(errors, weights)
    error_loss = _GAZE_WEIGHT * _compute_mean_distance(residuals, weights)
    error_loss = error_loss + _ABSOLUTE_GAZE_WEIGHT * _compute_mean_distance(errors, weights, 5 * _SMOOTHING)
    std_loss = 0.2 * compute_weighted_mean(2**0.5 * residuals.detach().abs() / std + (std / 0.02).log(), weights)
    return torch.stack([error_loss, _CONSISTENCY_WEIGHT * _compute_consistency(gaze, is_usable), std_loss])


def compute_losses(outputs: tuple[torch.Tensor, ...], batch: Batch) -> dict[str, torch.Tensor]:
    """Return the losses of the gaze, its consistency and uncertainty, the head direction, the points and states."""
    is_visible = batch["is_visible"]
    predicted = EyeOutputs(*(output.unflatten(0, is_visible.shape) for output in outputs))
    is_usable = is_visible * (1 - batch["open_weights"] * (1 - batch["is_open"]))
    head_term = predicted.head_gain * batch["tracked_facing"]

    monocular_losses = _compute_gaze_losses(
        rotate_vectors(predicted.monocular[..., :2], batch["roll_rad"]) + head_term,
        predicted.monocular[..., 2:],
        batch["gaze"],
        batch["gaze_weights"],
        is_usable,
    )
    # The binocular head also gets the frames in which one eye is partly hidden, and must then rely on the other.
    is_pair_usable = is_usable.amax(3) * (1 - batch["is_hidden"].amax(3)) * batch["is_binocular"]
    binocular_losses = _compute_gaze_losses(
        merge_eyes(rotate_vectors(predicted.binocular[..., :2], batch["roll_rad"]) + head_term),
        predicted.binocular[..., 2:].mean(3, keepdim=True),
        merge_eyes(batch["gaze"]),
        batch["gaze_weights"].amin(3, keepdim=True),
        is_pair_usable[..., None],
    )
    error_loss, consistency_loss, std_loss = binocular_losses + _MONOCULAR_FRACTION * monocular_losses

    facing = rotate_vectors(predicted.facing, batch["roll_rad"])
    facing_errors = facing - batch["facing"]
    facing_weights = (batch["facing_weights"] * is_visible)[..., None]
    facing_loss = 2 * _compute_mean_distance(_subtract_series_mean(facing_errors, facing_weights), facing_weights)
    facing_loss = facing_loss + 0.5 * _compute_mean_distance(facing_errors, facing_weights)
    facing_loss = facing_loss + 2 * _compute_consistency(facing, is_visible)

    point_weights = (batch["point_weights"] * is_visible[..., None])[..., None]
    states = torch.stack([batch["is_open"], is_visible], dim=-1)
    state_weights = torch.stack([batch["open_weights"] * is_visible, is_visible + batch["is_hidden"]], dim=-1)
    state_losses = functional.binary_cross_entropy_with_logits(predicted.state_logits, states, reduction="none")
    return {
        "gaze": error_loss,
        "consistency": consistency_loss,
        "std": std_loss,
        "facing": facing_loss,
        "points": _compute_mean_distance(predicted.points - batch["points"], point_weights, 0.2),
        "state": 3 * compute_weighted_mean(state_losses, state_weights),
    }

"""Heatmap losses. Each trains a cell to hold the log odds that `realtime.keypoints.heatmap_peaks` expects.

Every loss takes (batch, keypoints, rows, columns) `heatmaps`, a `batch` from `KeypointBatchSampler`, and the radius
of the target masks in input pixels. It returns its named terms, which the training loop sums.
"""

import torch
from torch.nn import functional

from ....realtime.keypoints.heatmap_peaks import HEATMAP_STRIDE
from ..data_loader import Batch
from ..layers import compute_weighted_mean

_MASKED_LOGIT = -1e4
_MAX_SQUARED_OFFSET = 15  # in squared radii; it keeps the Gaussian's tails from underflowing
_MIN_NEIGHBORHOOD_TARGET = 2e-3  # Cells with a larger target belong to the keypoint's peak.
_BACKGROUND_WEIGHT = 0.3
_LOCALIZATION_WEIGHT = 0.3
_CHARBONNIER_EPSILON = 0.1
_TARGET_PEAK_ODDS = 4
_MASK_LOSS_WEIGHT = 4
_DICE_SMOOTHING = 0.01

type LossTerms = dict[str, torch.Tensor]


def _compute_cell_offsets(heatmaps: torch.Tensor, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the x and y offsets in pixels from each keypoint to each cell's center, broadcastable to `heatmaps`."""
    row_ys, column_xs = (
        (torch.arange(count).to(heatmaps) + 0.5) * HEATMAP_STRIDE - 0.5 for count in heatmaps.shape[2:]
    )
    offsets_x = (column_xs - batch["xy"][..., :1])[:, :, None]
    offsets_y = (row_ys - batch["xy"][..., 1:])[..., None]
    return offsets_x, offsets_y


def _render_gaussian_targets(heatmaps: torch.Tensor, batch: Batch, radius_px: float) -> torch.Tensor:
    """Return a Gaussian of height 1 at each visible keypoint. Its soft edge encodes the subpixel position."""
    profile_x, profile_y = (
        torch.exp(-2 * (offsets / radius_px).square().clamp(max=_MAX_SQUARED_OFFSET))
        for offsets in _compute_cell_offsets(heatmaps, batch)
    )
    return profile_x * (profile_y * batch["visible"][..., None, None])


def _render_target_probabilities(heatmaps: torch.Tensor, batch: Batch, radius_px: float) -> torch.Tensor:
    """Return the probabilities whose odds are proportional to the Gaussian targets."""
    odds = _TARGET_PEAK_ODDS * _render_gaussian_targets(heatmaps, batch, radius_px) * batch["labeled"][..., None, None]
    return odds / (1 + odds)


def compute_peak_loss(heatmaps: torch.Tensor, batch: Batch, radius_px: float) -> LossTerms:
    """Return the softmax cross-entropy over each heatmap's cells and a "not visible" class, with two auxiliary terms.

    The softmax needs no class weights. The auxiliary terms suppress the background, and move the peak's centroid to
    the keypoint.
    """
    heatmaps = heatmaps.contiguous()
    targets = _render_gaussian_targets(heatmaps, batch, radius_px)
    labeled = batch["labeled"]
    in_neighborhood = targets > _MIN_NEIGHBORHOOD_TARGET
    neighborhood_logits = heatmaps.masked_fill(~in_neighborhood, _MASKED_LOGIT)
    neighborhood_log_mass = neighborhood_logits.logsumexp((2, 3))
    # Softplus adds the "not visible" class, whose logit is 0.
    background_log_mass = functional.softplus(heatmaps.masked_fill(in_neighborhood, _MASKED_LOGIT).logsumexp((2, 3)))
    target_logit = (heatmaps * targets).sum((2, 3)) / targets.sum((2, 3)).clamp(min=1e-6)
    cell_weights = (neighborhood_logits - neighborhood_log_mass[..., None, None]).exp()
    offsets_x, offsets_y = _compute_cell_offsets(heatmaps, batch)
    error_x = (cell_weights.sum(2, keepdim=True) * offsets_x).sum((2, 3))
    error_y = (cell_weights.sum(3, keepdim=True) * offsets_y).sum((2, 3))
    errors = torch.stack([error_x, error_y])
    cross_entropy = torch.logaddexp(neighborhood_log_mass, background_log_mass) - target_logit
    classification_loss = compute_weighted_mean(cross_entropy, labeled)
    background_loss = _BACKGROUND_WEIGHT * compute_weighted_mean(background_log_mass, labeled)
    distances_px = (errors.square().sum(0) + _CHARBONNIER_EPSILON).sqrt()
    localization_loss = _LOCALIZATION_WEIGHT * compute_weighted_mean(distances_px, labeled * batch["visible"])
    return {"classification": classification_loss, "background": background_loss, "localization": localization_loss}


def compute_cross_entropy_loss(heatmaps: torch.Tensor, batch: Batch, radius_px: float) -> LossTerms:
    """Return VisionTool's per-cell cross-entropy over keypoints and background, weighted by inverse class area."""
    labeled = batch["labeled"][..., None, None]
    targets = _render_target_probabilities(heatmaps, batch, radius_px)
    target_cell_count = torch.pi / 2 * (radius_px / HEATMAP_STRIDE) ** 2
    class_weight = heatmaps[0, 0].numel() / target_cell_count / len(heatmaps[0])
    # The class weight multiplies the optimal odds. Adding it here keeps that factor out of the heatmaps.
    logits = (heatmaps + torch.tensor(class_weight).log()).masked_fill(labeled == 0, _MASKED_LOGIT)
    log_probabilities = functional.pad(logits, (0, 0, 0, 0, 1, 0)).log_softmax(1)  # Class 0 is the background.
    weighted_targets = torch.cat([(1 - targets.sum(1, keepdim=True)).clamp(min=0), class_weight * targets], 1)
    return {"cross-entropy": -_MASK_LOSS_WEIGHT * (weighted_targets * log_probabilities).sum(1).mean()}


def compute_dice_loss(heatmaps: torch.Tensor, batch: Batch, radius_px: float) -> LossTerms:
    """Return VisionTool's Dice loss, in which every keypoint has the same weight."""
    probabilities = heatmaps.sigmoid()
    targets = _render_target_probabilities(heatmaps, batch, radius_px)
    labeled = batch["labeled"][..., None, None]
    intersection = (2 * probabilities * targets * labeled).sum((0, 2, 3))
    total = ((probabilities.square() + targets.square()) * labeled).sum((0, 2, 3))
    return {"dice": _MASK_LOSS_WEIGHT * (1 - (intersection + _DICE_SMOOTHING) / (total + _DICE_SMOOTHING)).mean()}


LOSS_FUNCTIONS = {"peak": compute_peak_loss, "cross-entropy": compute_cross_entropy_loss, "dice": compute_dice_loss}

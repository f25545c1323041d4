"""The eye net: from crops of both eyes to their landmarks and states, and the gaze of each eye and of both."""

from typing import NamedTuple, override

import torch
from torch import nn
from torch.nn import functional

from ....realtime.eyes.landmarks import EYE_POINTS, EYE_SIZE_WH, VISIBLE_IRIS_FRACTION
from ..layers import make_conv_block, make_dense_block, normalize_exposure, use_mixed_precision
from .eye_samples import CORNERS, LIDS, PUPIL

_STRIDE = 4
_EMBEDDING_SIZE = 96
_HIDDEN_SIZE = 144


class EyeOutputs(NamedTuple):
    """One row per crop, on that crop's axes. A gaze estimate is a direction (x, y) and its standard deviations."""

    # (crops, 6, 2), in pixels from the crop center: the `EYE_POINTS`, then the center of the visible iris
    points: torch.Tensor
    state_logits: torch.Tensor  # (crops, 2): open, visible
    monocular: torch.Tensor  # (crops, 4): a gaze estimate from this eye alone
    binocular: torch.Tensor  # (crops, 4): a gaze estimate from both eyes
    # (crops, 2). A head rotation moves the corners relative to the pupil, and a crop shows only part of it. The
    # gaze is an estimate's direction plus this fraction, per axis, of the head's direction.
    head_gain: torch.Tensor
    facing: torch.Tensor  # (crops, 2): the head's direction, as far as this eye shows it; an auxiliary task
    embedding: torch.Tensor  # (crops, size): what the states, the gaze and the facing are computed from


def swap_eyes(rows: torch.Tensor) -> torch.Tensor:
    """Exchange the two rows of each pair."""
    return rows.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)


def _decode_std(outputs: torch.Tensor) -> torch.Tensor:
    return 0.05 * functional.softplus(outputs) + 0.004


def _smooth_maps(maps: torch.Tensor) -> torch.Tensor:
    """Average neighboring cells, so that the strided convolution that follows does not alias."""
    return functional.avg_pool2d(maps, 2, stride=1)


class EyeNet(nn.Module):
    """A network whose input is pairs of consecutive crops: a right eye, then the mirrored left one.

    Both eyes pass through the same weights, so a mirrored face gives exactly the mirrored result. The gaze is computed
    from features that are pooled at the landmarks or over the whole crop, so no weight is tied to a position in it.
    """

    cell_centers: torch.Tensor
    visible_iris_fraction: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.stem = make_conv_block(1, 16, 2, 5)
        self.fine = nn.Sequential(make_conv_block(16, 32, 2), make_conv_block(32, 32))
        self.coarse = nn.Sequential(make_conv_block(32, 64, 2), make_conv_block(64, 64))
        self.residual = make_conv_block(64, 64)
        self.context = make_conv_block(64, 64, 2)
        self.lateral = make_conv_block(64, 32, kernel=1)
        self.local = make_conv_block(32, 32)
        self.heatmaps = nn.Conv2d(32, 3 * len(EYE_POINTS), 1)
        self.embed = make_dense_block(64 + 32 * len(EYE_POINTS), _EMBEDDING_SIZE)
        self.eye_features = nn.Sequential(nn.Linear(_EMBEDDING_SIZE + 2 * len(EYE_POINTS), _HIDDEN_SIZE), nn.ReLU())
        self.eye_head = nn.Linear(_HIDDEN_SIZE, 12)
        self.pair_head = nn.Sequential(nn.Linear(2 * _HIDDEN_SIZE, _HIDDEN_SIZE), nn.ReLU(), nn.Linear(_HIDDEN_SIZE, 4))
        x, y = (torch.arange(0, size, _STRIDE) - (size - 1) / 2 for size in EYE_SIZE_WH)
        self.register_buffer("cell_centers", torch.stack(torch.meshgrid(x, y, indexing="xy")).flatten(1), False)
        self.register_buffer("visible_iris_fraction", torch.tensor(VISIBLE_IRIS_FRACTION), False)

    def _decode_points(self, maps: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the points, and each point's weights over the cells.

        A point is a softmax over the cells plus that cell's offset, which is precise well below a pixel.
        """
        logits, offsets = maps.reshape(-1, len(EYE_POINTS), 3, self.cell_centers.shape[1]).split([1, 2], dim=2)
        weights = logits.softmax(-1)
        return (weights * (self.cell_centers + _STRIDE * offsets)).sum(-1), weights[:, :, 0]

    @override
    def forward(self, pixels: torch.Tensor) -> EyeOutputs:
        normalized = normalize_exposure(pixels)
        with use_mixed_precision(self, pixels):
            fine = self.fine(_smooth_maps(self.stem(normalized)))
            coarse = self.coarse(_smooth_maps(fine))
            coarse = coarse + self.residual(coarse)
            context = self.context(coarse)
            local = self.local(fine + functional.interpolate(self.lateral(coarse), scale_factor=2.0))
            maps = self.heatmaps(local)
        points, weights = self._decode_points(maps.float())
        landmark_features = (weights @ local.float().flatten(2).mT).flatten(1)
        embedding = self.embed(torch.cat([context.float().mean((2, 3)), landmark_features], dim=1))
        relative_points = (points - points[:, CORNERS].mean(1, keepdim=True)).flatten(1) / 4
        features = self.eye_features(torch.cat([embedding, relative_points], dim=1))

        state_logits, gaze, std, facing, iris_offset, head_gain = self.eye_head(features).split(2, dim=1)
        gaze = relative_points[:, :2] / 4 + 0.2 * gaze  # the pupil moves about 16 pixels per radian
        pair_gaze, pair_std = self.pair_head(torch.cat([features, swap_eyes(features)], dim=1)).split(2, dim=1)
        opening_center = points[:, LIDS].mean(1)
        iris_center = opening_center + (points[:, PUPIL] - opening_center) * self.visible_iris_fraction + iris_offset
        return EyeOutputs(
            points=torch.cat([points, iris_center[:, None]], dim=1),
            state_logits=3 * state_logits,
            monocular=torch.cat([gaze, _decode_std(std)], dim=1),
            binocular=torch.cat([gaze + 0.2 * pair_gaze, _decode_std(pair_std)], dim=1),
            head_gain=0.15 + 0.2 * head_gain,
            facing=0.2 * facing,
            embedding=features,
        )

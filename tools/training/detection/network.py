"""The one-stage detector's network. `realtime.detection.detector` decodes its outputs."""

from pathlib import Path
from typing import override

import torch
from torch import nn

from ..backbones import create_pyramid
from ..layers import FeaturePyramid

OUTPUT_NAMES = ("scores", "geometry")
_INITIAL_SCORE_LOGIT = -4  # most cells are background


class DetectorNet(nn.Module):
    """A feature pyramid with two heads, which predict a logit per label and a box with points for each cell."""

    def __init__(self, pyramid: FeaturePyramid, label_count: int, point_count: int) -> None:
        super().__init__()
        self.pyramid = pyramid
        self.scores = nn.Conv2d(pyramid.width, label_count, 3, padding=1)
        self.geometry = nn.Conv2d(pyramid.width, 4 + 2 * point_count, 1)
        assert self.scores.bias is not None
        nn.init.constant_(self.scores.bias, _INITIAL_SCORE_LOGIT)

    @override
    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        features, _ = self.pyramid(pixels)
        return self.scores(features), self.geometry(features)


def create_detector_net(backbone: str, label_count: int, point_count: int, weights_path: Path | None) -> DetectorNet:
    """Return a detector for BGR images on `backbone`, whose weights are random if `weights_path` is None."""
    return DetectorNet(create_pyramid(backbone, weights_path), label_count, point_count)

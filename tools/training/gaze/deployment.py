"""The eye net as it is exported: it maps one pair of eye crops to three arrays that need little decoding."""

from typing import override

import torch
from torch import nn

from ....calibration.features import EMBEDDING_SIZE
from ....realtime.eyes.landmarks import EYE_SIZE_WH
from .network import EyeOutputs

OUTPUT_NAMES = ("points", "eyes", "gaze")


def fit_feature_projection(embeddings: torch.Tensor) -> nn.Linear:
    """Return the whitened principal components of `embeddings` (series, samples, size) within each series.

    They describe what changes in one person's eyes, which is what a calibration can relate to its residuals.
    """
    deviations = (embeddings - embeddings.mean(1, keepdim=True)).flatten(0, 1)
    variances, axes = torch.linalg.eigh(deviations.T @ deviations / len(deviations))
    projection = nn.Linear(embeddings.shape[-1], EMBEDDING_SIZE, bias=False)
    projection.weight.data = (axes / (variances + 1e-6).sqrt()).T[-EMBEDDING_SIZE:].flip(0)
    return projection


class DeployedEyeNet(nn.Module):
    """An eye net with a feature projection, whose outputs are on each crop's own axes:

    - `points` (2, 6, 2): the landmarks, in pixels of the crop;
    - `eyes` (2, 24): the probabilities of being open and visible, the monocular estimate, and the features;
    - `gaze` (1, 6): the binocular estimate, on the right eye's axes.

    An estimate is a direction, its standard deviations, and the gains of the head's direction, each in x and y.
    """

    crop_center: torch.Tensor
    merge_weights: torch.Tensor

    def __init__(self, network: nn.Module, projection: nn.Linear) -> None:
        super().__init__()
        self.network = network
        self.projection = projection
        self.register_buffer("crop_center", (torch.tensor(EYE_SIZE_WH) - 1) / 2)
        self.register_buffer("merge_weights", torch.tensor([[0.5] * 6, [-0.5] + [0.5] * 5]))

    @override
    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        outputs: EyeOutputs = self.network(pixels)
        features = self.projection(outputs.embedding)
        eyes = [outputs.state_logits.sigmoid(), outputs.monocular, outputs.head_gain, features]
        gaze = (torch.cat([outputs.binocular, outputs.head_gain], dim=1) * self.merge_weights).sum(0, keepdim=True)
        return outputs.points + self.crop_center, torch.cat(eyes, dim=1), gaze

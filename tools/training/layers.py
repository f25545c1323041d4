"""Building blocks of the networks and their losses.

The attribute names of an `nn.Module` are keys in checkpoints and weight files, so they must not be renamed.
"""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, override

import timm
import torch
from torch import nn
from torch.nn import functional

_STD_PER_MEAN_DEVIATION = 1.25  # for a normal distribution


def make_conv_block(in_channels: int, out_channels: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    """Return a convolution with batch normalization and ReLU. At these sizes, a separable one is slower on a CPU."""
    layer = nn.Conv2d(in_channels, out_channels, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(out_channels), nn.ReLU(inplace=True))


def make_dense_block(in_features: int, out_features: int) -> nn.Sequential:
    """Return a fully connected layer with batch normalization and ReLU, which flattens its input."""
    layer = nn.Linear(in_features, out_features, bias=False)
    return nn.Sequential(nn.Flatten(), layer, nn.BatchNorm1d(out_features), nn.ReLU(inplace=True))


def _standardize_channels(values: torch.Tensor, epsilon: float) -> torch.Tensor:
    centered = values - values.mean((2, 3), keepdim=True)
    return centered / (_STD_PER_MEAN_DEVIATION * centered.abs().mean((2, 3), keepdim=True) + epsilon)


def standardize_pixels(pixels: torch.Tensor) -> torch.Tensor:
    """Give each channel of `pixels` (0 to 255) zero mean and about unit variance, which removes the exposure."""
    return _standardize_channels(pixels, epsilon=2)


def normalize_exposure(pixels: torch.Tensor) -> torch.Tensor:
    """Standardize the logarithm of each channel of `pixels`, which removes its gain and nearly all of its gamma."""
    log_levels = (pixels + (0.1 * pixels.mean((2, 3), keepdim=True) + 1)).log()
    return _standardize_channels(log_levels, epsilon=0.02)


def use_mixed_precision(network: nn.Module, pixels: torch.Tensor) -> AbstractContextManager[object]:
    """Return a context that computes in bfloat16 while `network` is trained on a device on which that is faster."""
    is_supported = pixels.is_cuda or (pixels.is_cpu and torch.cpu.get_capabilities().get("avx512_bf16", False))
    return torch.autocast(pixels.device.type, torch.bfloat16) if network.training and is_supported else nullcontext()


def compute_weighted_mean(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """Return the mean of `values` under `weights`, or 0 if all weights are 0."""
    return (values * weights).sum() / weights.sum().clamp(min=1e-3)


class FeaturePyramid(nn.Module):
    """A timm backbone whose three coarsest levels are merged top-down into one feature map of stride 8.

    Args:
        backbone: The name of a timm model.
        in_channels: 1 for grayscale images, or 3 for BGR.
        width: The number of channels of the merged map.
        trim_mobilenet: Drop a MobileNet's wide last layer, and freeze its first layers, the slowest to train.
        pretrained: A file of weights, True to download them, or False for random ones.
    """

    def __init__(
        self,
        backbone: str,
        in_channels: int,
        width: int,
        *,
        trim_mobilenet: bool = False,
        pretrained: bool | Path = True,
    ) -> None:
        super().__init__()
        self.width = width
        self.backbone: Any = timm.create_model(
            backbone,
            bool(pretrained),
            pretrained_cfg_overlay={"file": str(pretrained)} if isinstance(pretrained, Path) else None,
            features_only=True,
            in_chans=in_channels,
            out_indices=(-3, -2, -1),
        )
        stem_weights = next(self.backbone.parameters())
        stem_weights.data = stem_weights.data.flip(1)  # the backbone was trained on RGB, and frames are BGR
        if trim_mobilenet:
            self.backbone.blocks[-1] = nn.Identity()
            for layer in (self.backbone.conv_stem, self.backbone.bn1, self.backbone.blocks[0]):
                layer.requires_grad_(False)
        levels = self.backbone.eval()(torch.zeros(1, in_channels, 64, 64))
        self.laterals = nn.ModuleList(make_conv_block(level.shape[1], width, kernel=1) for level in levels)
        self.merges = nn.ModuleList(make_conv_block(width, width) for _ in range(3))

    @override
    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the merged feature map, and the backbone's coarsest level."""
        levels = self.backbone(standardize_pixels(pixels))
        merged = self.merges[2](self.laterals[2](levels[2]))
        for index in (1, 0):
            lateral = self.laterals[index](levels[index])
            merged = self.merges[index](lateral + functional.interpolate(merged, scale_factor=2.0))
        return merged, levels[2]

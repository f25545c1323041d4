"""The networks that predict one heatmap per keypoint, and their saved weights.

The modules' attribute names are the keys of `weights.safetensors`, so they must not change.
"""

import runpy
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, override

import safetensors.torch
import torch
from torch import nn
from torch.nn import functional

from ....engines.common.errors import TrainingError
from ....realtime.keypoints.heatmap_peaks import HEATMAP_STRIDE
from ..backbones import build_with_weights, create_pyramid
from ..layers import FeaturePyramid, make_conv_block, standardize_pixels
from .config import ARCHITECTURES

WEIGHTS_FILE_NAME = "weights.safetensors"
_FEATURE_CHANNEL_COUNT = 32
_INITIAL_LOGIT = -7  # Almost every cell is background.
_PROBE_INPUT_SHAPE = (1, 3, 128, 128)


class _LightBody(nn.Module):
    """The detector's feature pyramid, upsampled from stride 8 to stride 4 by a pixel shuffle."""

    def __init__(self, pyramid: FeaturePyramid) -> None:
        super().__init__()
        self.pyramid = pyramid
        self.unfold = make_conv_block(pyramid.width, 4 * _FEATURE_CHANNEL_COUNT, kernel=1)

    @override
    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return functional.pixel_shuffle(self.unfold(self.pyramid(pixels)[0]), 2)


class _SegmentationBody(nn.Module):
    """An adapter for any network that maps standardized RGB to feature maps of any size."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        self.norm = nn.Sequential(nn.BatchNorm2d(_FEATURE_CHANNEL_COUNT), nn.ReLU())

    @override
    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        features = self.network(standardize_pixels(pixels)[:, [2, 1, 0]])
        heatmap_size = [side // HEATMAP_STRIDE for side in pixels.shape[2:]]
        pooling_factor = features.shape[2] // heatmap_size[0]
        if pooling_factor > 1:
            features = functional.avg_pool2d(features, pooling_factor)
        if list(features.shape[2:]) != heatmap_size:
            features = functional.interpolate(features, heatmap_size, mode="bilinear")
        return self.norm(features)


class KeypointNet(nn.Module):
    """Maps (batch, 3, height, width) BGR pixels from 0 to 255 to one heatmap of logits per keypoint."""

    def __init__(self, body: nn.Module, keypoint_count: int) -> None:
        super().__init__()
        self.body = body
        self.head = nn.Conv2d(_FEATURE_CHANNEL_COUNT, keypoint_count, 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, _INITIAL_LOGIT)

    @override
    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.head(self.body(pixels)),)


def _create_smp_network(architecture: str, backbone: str, weights_path: Path | None) -> nn.Module:
    import segmentation_models_pytorch as smp

    weight_options: dict[str, Any] = {"encoder_weights": None}
    if weights_path:
        weight_options = {"encoder_weights": True, "pretrained_cfg_overlay": {"file": str(weights_path)}}
    return smp.create_model(architecture, f"tu-{backbone}", classes=_FEATURE_CHANNEL_COUNT, **weight_options)


def _create_custom_network(architecture: str) -> nn.Module:
    """Call FILE.py:FUNCTION. This is the only user code that eyecontact runs, and the user must name it explicitly."""
    file_name, _, function_name = architecture.rpartition(":")
    if not file_name.endswith(".py"):
        raise TrainingError(
            f"The architecture must be one of {', '.join(ARCHITECTURES)}, or FILE.py:FUNCTION; got {architecture!r}."
        )
    try:
        network = runpy.run_path(file_name)[function_name](_FEATURE_CHANNEL_COUNT)
        channel_count = network.eval()(torch.zeros(_PROBE_INPUT_SHAPE)).shape[1]
        if channel_count != _FEATURE_CHANNEL_COUNT:
            raise ValueError(f"its output must have {_FEATURE_CHANNEL_COUNT} channels; got {channel_count}")
    except Exception as error:  # The user's code may raise anything.
        raise TrainingError(f"{architecture} returns no network to train ({error!r}).") from error
    return network


def create_network(architecture: str, backbone: str, keypoint_count: int, weights_path: Path | None) -> KeypointNet:
    """Return a new network. Its backbone is initialized from `weights_path`, or randomly if that is None."""
    if architecture == "light":
        body = _LightBody(create_pyramid(backbone, weights_path))
    elif architecture in ARCHITECTURES:
        build_network = partial(_create_smp_network, architecture, backbone)
        body = _SegmentationBody(build_with_weights(build_network, "encoder", backbone, weights_path))
    else:
        body = _SegmentationBody(_create_custom_network(architecture))
    return KeypointNet(body, keypoint_count)


def serialize_weights(network: nn.Module) -> bytes:
    """Return the content of a weights file for `network`."""
    return safetensors.torch.save({name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()})


def load_weights(
    network: KeypointNet, keypoint_names: Sequence[str], weights_path: Path, saved_keypoint_names: Sequence[str]
) -> None:
    """Load `weights_path` into `network`, matching the head's channels by name. New keypoints stay as initialized."""
    try:
        weights = safetensors.torch.load(weights_path.read_bytes())
        for key, initial_tensor in network.head.state_dict(prefix="head.").items():
            channels = dict(zip(keypoint_names, initial_tensor, strict=True))
            channels |= dict(zip(saved_keypoint_names, weights[key], strict=True))
            weights[key] = torch.stack([channels[name] for name in keypoint_names])
        network.load_state_dict(weights)
    except (OSError, KeyError, RuntimeError, ValueError, safetensors.SafetensorError) as error:
        raise TrainingError(f"{weights_path} is missing, damaged, or of another architecture.") from error

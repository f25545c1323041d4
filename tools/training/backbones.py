"""Download timm backbones, and build networks on their pretrained weights."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import huggingface_hub
import timm
import torch
from torch import nn

from ...engines.common.errors import TrainingError
from ...engines.common.parameters import format_parameter
from .layers import FeaturePyramid

log = logging.getLogger(__name__)

_PYRAMID_WIDTH = 48
_PYRAMID_STRIDES = [8, 16, 32]
_INITIALIZATION_SEED = 271828
_WEIGHTS_FILE_NAME = "model.safetensors"
_MAX_REASON_LENGTH = 200


def fetch_backbone_weights(backbone: str) -> Path:
    """Return the path of the pretrained weights of `backbone`. If they are cached, no request is sent."""
    try:
        pretrained_config = timm.get_pretrained_cfg(backbone)
    except RuntimeError:
        pretrained_config = None
    if not pretrained_config or not pretrained_config.hf_hub_id:
        raise TrainingError(f"timm has no pretrained backbone called {backbone!r}. Try resnet18.a1_in1k.")
    repository = pretrained_config.hf_hub_id
    cached_path = huggingface_hub.try_to_load_from_cache(repository, _WEIGHTS_FILE_NAME)
    if isinstance(cached_path, str):
        return Path(cached_path)
    log.info("Downloading %s from huggingface.co, once. None of your data is sent.", repository)
    try:
        return Path(huggingface_hub.hf_hub_download(repository, _WEIGHTS_FILE_NAME))
    except Exception as error:  # the errors of the hub and of its HTTP library share no narrower base class
        raise TrainingError(
            f"{repository} cannot be downloaded ({type(error).__name__}). Download its {_WEIGHTS_FILE_NAME} "
            f"on another machine, and pass it with {format_parameter('weights')}."
        ) from error


def _check_weights_loaded(loaded: nn.Module, initial: nn.Module) -> None:
    """Raise `ValueError` if a weight tensor of `loaded` still has the random values that it has in `initial`."""
    for (name, values), initial_values in zip(loaded.named_parameters(), initial.parameters(), strict=True):
        if values.ndim > 1 and initial_values.std() > 0 and torch.equal(values, initial_values):
            raise ValueError(f"the file has no {name}")


def build_with_weights[Network: nn.Module](
    build: Callable[[Path | None], Network], submodule_name: str, backbone: str, weights_path: Path | None
) -> Network:
    """Return `build(weights_path)`, with a fixed seed for its random initialization.

    timm silently skips the tensors that a file lacks, so the result is compared with a network built without weights.

    Raises:
        TrainingError: `build` fails, or `weights_path` lacks a tensor of the submodule `submodule_name`.
    """

    def build_seeded(path: Path | None) -> Network:
        with torch.random.fork_rng(devices=()):
            torch.manual_seed(_INITIALIZATION_SEED)
            return build(path)

    logging.getLogger("timm").setLevel(logging.ERROR)  # it would list the unused weights of the classifier
    try:
        initial = build_seeded(None)
        if not weights_path:
            return initial
        loaded = build_seeded(weights_path)
        _check_weights_loaded(loaded.get_submodule(submodule_name), initial.get_submodule(submodule_name))
    except Exception as error:  # from any timm model, or from the reader of the weights
        description = f"{backbone} with {weights_path}" if weights_path else backbone
        reason = str(error).partition("\n")[0][:_MAX_REASON_LENGTH].rstrip(".")
        raise TrainingError(f"A network cannot be built on {description}: {reason}.") from error
    return loaded


def _build_pyramid(backbone: str, weights_path: Path | None) -> FeaturePyramid:
    pyramid = FeaturePyramid(
        backbone, 3, _PYRAMID_WIDTH, trim_mobilenet=backbone.startswith("mobilenet"), pretrained=weights_path or False
    )
    strides = pyramid.backbone.feature_info.reduction()
    if strides != _PYRAMID_STRIDES:
        raise ValueError(f"its last levels must have the strides {_PYRAMID_STRIDES}; got {strides}")
    return pyramid


def create_pyramid(backbone: str, weights_path: Path | None) -> FeaturePyramid:
    """Return a feature pyramid for BGR images on `backbone`, whose weights are random if `weights_path` is None."""
    pyramid = build_with_weights(partial(_build_pyramid, backbone), "backbone", backbone, weights_path)
    if backbone.startswith("mobilenetv3_large"):
        # Freezing one more stage and dropping one block trains 25% faster, and keeps the model under 5 MB.
        pyramid.backbone.blocks[1].requires_grad_(False)
        del pyramid.backbone.blocks[-2][-1]
    return pyramid

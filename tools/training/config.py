"""The options that all trainers share. Importing this module loads neither PyTorch nor NumPy."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path

_REQUIRED_MODULES = ("torch", "timm", "onnxscript")


def require_torch() -> None:
    """Raise `MissingDependencyError` unless the `train` extra is installed."""
    from ...engines.common.errors import MissingDependencyError  # `engines` loads NumPy

    if not all(map(importlib.util.find_spec, _REQUIRED_MODULES)):
        raise MissingDependencyError('Training needs PyTorch. Install it with: pip install "eyecontact[train]"')


@dataclass(frozen=True)
class TrainingConfig:
    """The options of a training run, for any network.

    Attributes:
        minutes: The total time budget, including the time spent before a checkpoint.
        size_wh: The network's input size in pixels. None derives it from the labels.
        zoom: The largest magnification of an image relative to its letterboxed size. None derives it from the labels.
        backbone: The name of a timm model.
        weights: A file with the backbone's weights. None downloads them.
        device: "auto", "cpu" or "gpu".
        threads: The number of threads. None uses PyTorch's default.
        overwrite: Whether an existing model in the output directory may be replaced.
    """

    minutes: float = 10
    size_wh: tuple[int, int] | None = None
    zoom: float | None = None
    backbone: str = "mobilenetv3_large_100.ra_in1k"
    weights: Path | None = None
    device: str = "auto"
    threads: int | None = None
    overwrite: bool = False

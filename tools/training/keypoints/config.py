"""The options of a keypoint training. Importing this module does not import PyTorch."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..config import TrainingConfig

ARCHITECTURES = ("light", "unet", "linknet", "pspnet", "fpn")
LOSSES = ("peak", "cross-entropy", "dice")
AUGMENTATIONS = ("auto", "upright", "any-way-up", "paper", "none")
OPTIMIZERS = ("adamw", "rmsprop")
_OVERHEAD_S = 35  # for startup, validation and export


@dataclass(frozen=True)
class KeypointTrainingConfig(TrainingConfig):
    """The options of a keypoint training. `minutes` is the total time, including the overhead."""

    minutes: float = 5
    architecture: str = "light"  # one of ARCHITECTURES, or FILE.py:FUNCTION
    start_from: Path | None = None  # the directory of a model to fine-tune
    pretrained: bool = True
    loss: str = "peak"
    augment: str = "auto"
    optimizer: str = "adamw"
    learning_rate: float = 4e-3
    batch_size: int = 6
    radius_px: float = 8  # of a keypoint's target mask, in input pixels
    validation_fraction: float = 0.1

    @property
    def optimization_s(self) -> float:
        """The time for training steps: `minutes` without the overhead, but at least half of it."""
        return max(60 * self.minutes - _OVERHEAD_S, 30 * self.minutes)


PRELABELING_CONFIG = KeypointTrainingConfig(
    minutes=1.3,
    backbone="mobilenetv3_small_100.lamb_in1k",
    threads=max(1, (os.cpu_count() or 2) // 2),  # The other cores keep the window responsive.
)

"""The options of `eyecontact train`. Importing this module loads neither PyTorch nor NumPy."""

from dataclasses import dataclass

from ..config import TrainingConfig

AUGMENTATIONS = ("upright", "unmirrored", "any-way-up", "hands-paper")


@dataclass(frozen=True)
class DetectorConfig(TrainingConfig):
    """The options of a detector's training run.

    Attributes:
        four_box: Whether to predict each object's point as the common corner of four boxes.
        point: The name of the only point to learn. None learns all points.
        augment: One of `AUGMENTATIONS`.
    """

    four_box: bool = False
    point: str | None = None
    augment: str = "upright"

"""The `hands` data set: the training split of Oxford Hand, and close-ups of gestures."""

import dataclasses
import zlib
from pathlib import Path

from ...datasets import AnnotatedImage, Dataset, read_dataset
from ..detection.config import DetectorConfig

CONFIG = DetectorConfig(size_wh=(256, 192), zoom=2.5)
_HELD_OUT_ONE_IN = 10


def _relabel_image(image: AnnotatedImage) -> AnnotatedImage:
    """Name the class and assign the split. Only VOC photos are held out: film frames resemble their neighbors."""
    name = image.path.name
    is_held_out = name.startswith("VOC") and zlib.crc32(name.encode()) % _HELD_OUT_ONE_IN == 0
    return dataclasses.replace(image.rename_labels({"object": "hand"}, {}), split="val" if is_held_out else "train")


def build_dataset(data_directory: Path, cache_directory: Path) -> Dataset:
    """Return both sets as one. Nothing is written to `cache_directory`."""
    datasets = [read_dataset(data_directory / "hands" / name) for name in ("train", "closeups")]
    return Dataset([_relabel_image(image) for dataset in datasets for image in dataset.images])

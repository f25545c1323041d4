"""Write generated images as a data set in the JSON Lines format."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ....engines.common.atomic_files import write_atomically
from ....engines.common.json_files import encode_json
from ...datasets import Dataset, read_dataset

_JPEG_QUALITY = 95


class GeneratedImage(NamedTuple):
    """An image of the split "train" or "val", with one point per object."""

    split: str
    pixels: np.ndarray
    points: list[np.ndarray]


def load_or_write_dataset(directory: Path, label: str, images: Iterable[GeneratedImage]) -> Dataset:
    """Return the data set in `directory`. Unless it is complete, write `images` first, with objects called `label`."""
    label_path = directory / "labels.jsonl"
    if not label_path.exists():
        lines = []
        for index, image in enumerate(images):
            source = f"{image.split}/{index}.jpg"
            (directory / image.split).mkdir(parents=True, exist_ok=True)
            _, jpeg = cv2.imencode(".jpg", image.pixels, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))
            jpeg.tofile(directory / source)
            objects = [{"label": label, "points": {label: point.round(2).tolist()}} for point in image.points]
            lines.append(encode_json({"source": source, "objects": objects}))
        write_atomically(label_path, b"".join(lines))
    return read_dataset(directory)

"""The format-independent representation of a dataset.

Coordinates are in pixels of the upright image, with the origin at the center of its first pixel (docs/formats.md).
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ...engines.common.errors import EyecontactError
from ...engines.common.hashing import compute_digest
from ...realtime.frames import Point
from ...realtime.sources.image_io import read_image

type Box = tuple[float, float, float, float]  # x0, y0, x1, y1


class LabelError(EyecontactError):
    """The labels of a dataset or a keypoint project cannot be used."""


@dataclass(frozen=True, slots=True)
class Annotation:
    """One labeled object."""

    label: str
    box: Box | None  # None if only points are labeled
    points: Mapping[str, Point] = field(default_factory=dict)  # the labeled points, by name
    ignored: bool = False  # COCO's "iscrowd" or VOC's "difficult": neither an object nor background
    polygon: tuple[Point, ...] = ()  # the vertices of a rotated box or polygon


@dataclass(frozen=True, slots=True)
class AnnotatedImage:
    """An image file and its validated annotations."""

    path: Path
    size_wh: tuple[int, int]  # after EXIF rotation
    annotations: tuple[Annotation, ...]
    split: str = "train"  # "train", "val" or "test"

    def read_pixels(self) -> np.ndarray:
        """Return the upright BGR image, with shape (height, width, 3)."""
        pixels = read_image(self.path)
        if pixels is None:
            raise LabelError(f"{self.path} can no longer be read.")
        return pixels

    def rename_labels(self, label_map: Mapping[str, str], point_name_map: Mapping[str, str]) -> AnnotatedImage:
        """Return a copy with labels and point names mapped from old to new. Unmapped names are unchanged."""
        annotations = []
        for annotation in self.annotations:
            label = label_map.get(annotation.label, annotation.label)
            points = {point_name_map.get(name, name): point for name, point in annotation.points.items()}
            annotations.append(replace(annotation, label=label, points=points))
        return replace(self, annotations=tuple(annotations))


@dataclass
class Dataset:
    """Annotated images, and the warnings from reading them."""

    images: list[AnnotatedImage]
    warnings: list[str] = field(default_factory=list)  # those about excluded images come first
    has_explicit_splits: bool = False  # if False, the loader chose the validation images

    @property
    def labels(self) -> list[str]:
        """The sorted class names of all annotations that are not ignored."""
        annotations = (annotation for image in self.images for annotation in image.annotations)
        return sorted({annotation.label for annotation in annotations if not annotation.ignored})

    @property
    def point_names(self) -> list[str]:
        """The names of all labeled points, in order of first occurrence."""
        annotations = (annotation for image in self.images for annotation in image.annotations)
        return list(dict.fromkeys(name for annotation in annotations for name in annotation.points))

    @property
    def fingerprint(self) -> str:
        """A digest of the images' file names and annotations, independent of the dataset's location."""
        entries = sorted(_format_fingerprint_entry(image) for image in self.images)
        return compute_digest("".join(entries).encode())

    def get_split(self, split: str) -> list[AnnotatedImage]:
        """Return the images of `split`: "train", "val" or "test"."""
        return [image for image in self.images if image.split == split]


def _format_fingerprint_entry(image: AnnotatedImage) -> str:
    """Return the text that represents `image` in the fingerprint.

    This text is a storage format and must not change. Model cards store the fingerprint of their training set; if it
    no longer matched, `evaluate` would treat training images as held out.
    """
    entries = [
        f"Labelled(label={annotation.label!a}, box={annotation.box!a}, points={annotation.points!a}, "
        f"ignored={annotation.ignored!a}, outline={annotation.polygon!a})"
        for annotation in image.annotations
    ]
    trailing_comma = "," if len(entries) == 1 else ""
    return f"({image.path.name!a}, ({', '.join(entries)}{trailing_comma}))"

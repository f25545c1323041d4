"""What a format reader returns: annotations as a file states them, before validation against the image."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...realtime.geometry.boxes import compute_bounding_box
from .parsing import format_reason
from .types import Annotation

NORMALIZED_SIZE_WH = (1, 1)  # declares that coordinates are fractions of the image's width and height
PIXEL_CENTER_OFFSET = 0.5  # from the image's corner to the center of its first pixel


@dataclass
class Record:
    """The annotations of one image in one label file. The origin of their coordinates is the image's corner."""

    label_path: Path
    image_name: str  # a file name or path, with or without its suffix
    annotations: list[Annotation] = field(default_factory=list)
    declared_size_wh: tuple[float, float] | None = None  # the image size that the coordinates refer to
    error: str = ""  # why the image must be excluded
    warning: str = ""
    fallback_image_name: str = ""  # tried if no image matches `image_name`
    split: str | None = None  # if the label file states it
    point_names: list[str] = field(default_factory=list)  # the declared keypoints in order, including unlabeled ones
    symmetric_pairs: list[tuple[str, str]] = field(default_factory=list)  # the keypoints that swap in a mirror image

    @property
    def location(self) -> str:
        """The label file, and the image if the file describes several, for messages."""
        return str(self.label_path) if self.has_own_label_file else f"{self.label_path}: {self.image_name}"

    @property
    def has_own_label_file(self) -> bool:
        """Whether the label file describes only this image."""
        return self.label_path.stem == self.image_name

    @contextmanager
    def capture_parse_error(self, prefix: str = "") -> Iterator[None]:
        """Store the first `ValueError` in `error`, after `prefix`, and suppress it.

        One unreadable annotation excludes the entire image, which would otherwise train that object as background.
        """
        try:
            yield
        except ValueError as error:
            self.error = self.error or f"{prefix}{format_reason(error)}"


# Receives every file of a dataset directory, and yields nothing if the files are in another format.
type FormatReader = Callable[[list[Path]], Iterable[Record]]


def create_polygon_annotation(label: str, vertices: np.ndarray) -> Annotation:
    """Return an annotation for `vertices` (n, 2). As in the YOLOHANDS paper, its box is their axis-aligned bounds."""
    box = tuple(compute_bounding_box(vertices).tolist())
    return Annotation(label, box, polygon=tuple(map(tuple, vertices.tolist())))

"""Derive a new detector's labels, points, input size and zoom from its training data."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....engines.common.parameters import format_parameter
from ....engines.model_card import ModelCard
from ....realtime.geometry.crop import compute_letterbox_scale
from ....realtime.objects.detector import count_output_channels
from ...datasets import AnnotatedImage, Dataset, LabelError
from ..input_size import round_to_stride
from .config import DetectorConfig

# An object at this percentile of the sizes should have this size in the network's input.
_SMALL_OBJECT_PERCENTILE = 20
_SMALL_OBJECT_PX = 28
_DEFAULT_RESOLUTION_PX = 256  # for labels without boxes
_MAX_UPSAMPLING = 1.5
_ASPECT_PERCENTILE = 85
_DERIVED_SIDE_RANGE_PX = (224, 640)
_MIN_DERIVED_ZOOM = 1.3  # a smaller zoom becomes 1
_MAX_DERIVED_ZOOM = 3
_SIDE_NAME_PATTERN = re.compile("left|right", re.IGNORECASE)


@dataclass(frozen=True)
class ModelSpec:
    """What a detector predicts, and at which resolution.

    Attributes:
        labels: The class names.
        points: The names of each object's points.
        four_box: Whether the point is predicted as the common corner of four boxes.
        size_wh: The network's input size in pixels.
        zoom: The largest magnification at which tiles of an image are searched.
        is_mirror_invariant: Whether a mirrored image has the same labels.
    """

    labels: tuple[str, ...]
    points: tuple[str, ...]
    four_box: bool
    size_wh: tuple[int, int]
    zoom: float
    is_mirror_invariant: bool

    @property
    def output_counts(self) -> tuple[int, int]:
        """The number of labels and of points that the network itself predicts."""
        return count_output_channels(self.to_card())

    @property
    def input_shape(self) -> tuple[int, int, int, int]:
        return 1, 3, self.size_wh[1], self.size_wh[0]

    def compute_full_image_scale(self, image: AnnotatedImage) -> float:
        """Return the image pixels per input pixel when `image` is letterboxed into the input."""
        return compute_letterbox_scale(image.size_wh, self.size_wh)

    def to_card(self) -> ModelCard:
        """Return a card with the fields that decoding needs."""
        return ModelCard(
            labels=self.labels,
            points=self.points,
            four_box=self.four_box,
            zoom=self.zoom,
            mirrors=self.is_mirror_invariant,
        )


def compute_relative_box_sizes(images: Sequence[AnnotatedImage]) -> list[float]:
    """Return the square root of the area of each box in `images`, as a fraction of its image's longer side."""
    sizes = []
    for image in images:
        for annotation in image.annotations:
            if annotation.box and not annotation.ignored:
                x0, y0, x1, y1 = annotation.box
                sizes.append(math.sqrt((x1 - x0) * (y1 - y0)) / max(image.size_wh))
    return sizes


def _check_four_box_labels(dataset: Dataset, point_name: str | None) -> None:
    names = dataset.point_names
    if not names:
        raise LabelError("Four-box training needs a point in each object, and these labels have boxes only.")
    if not point_name and len(names) > 1:
        raise LabelError(
            f"Four boxes meet at one point. Choose it with {format_parameter('point')}: {', '.join(names)}."
        )
    labels_with_point = {
        annotation.label
        for image in dataset.images
        for annotation in image.annotations
        if (point_name or names[0]) in annotation.points
    }
    labels_without_point = sorted(set(dataset.labels) - labels_with_point)
    if labels_without_point:
        raise LabelError(
            "Four-box training needs the point in every class, and it is never marked in: "
            f"{', '.join(labels_without_point)}."
        )


def _select_points(dataset: Dataset, config: DetectorConfig) -> tuple[str, ...]:
    names = dataset.point_names
    if config.point and config.point not in names:
        raise LabelError(f"No point is called {config.point!r}. The labels have: {', '.join(names) or 'boxes only'}.")
    if config.four_box:
        _check_four_box_labels(dataset, config.point)
    return (config.point,) if config.point else tuple(names)


def _compute_required_resolution(images: Sequence[AnnotatedImage], four_box: bool) -> float:
    """Return the length in pixels to which the longer side of `images` must be scaled to resolve small objects."""
    sizes = compute_relative_box_sizes(images)
    resolution_px = _DEFAULT_RESOLUTION_PX
    if sizes:
        object_px = _SMALL_OBJECT_PX * (2 if four_box else 1)
        resolution_px = object_px / float(np.percentile(sizes, _SMALL_OBJECT_PERCENTILE))
    return min(resolution_px, _MAX_UPSAMPLING * float(np.median([max(image.size_wh) for image in images])))


def _derive_input_size(images: Sequence[AnnotatedImage], resolution_px: float) -> np.ndarray:
    """Return a (width, height) with an aspect ratio that fits most of `images`."""
    relative_sizes = [np.divide(image.size_wh, max(image.size_wh)) for image in images]
    relative_size = np.percentile(relative_sizes, _ASPECT_PERCENTILE, axis=0)
    return np.clip(resolution_px, *_DERIVED_SIDE_RANGE_PX) * relative_size / relative_size.max()


def _derive_zoom(size_wh: tuple[int, int], resolution_px: float) -> float:
    if resolution_px <= _MIN_DERIVED_ZOOM * max(size_wh):
        return 1
    return round(min(resolution_px / max(size_wh), _MAX_DERIVED_ZOOM), 1)


def derive_model_spec(dataset: Dataset, config: DetectorConfig, allows_mirroring: bool) -> ModelSpec:
    """Return the specification of a detector for `dataset`. The size and zoom are derived unless `config` sets them.

    Raises:
        LabelError: The labels lack the points that `config.point` or `config.four_box` needs.
    """
    points = _select_points(dataset, config)
    resolution_px = _compute_required_resolution(dataset.images, config.four_box)
    width, height = config.size_wh or _derive_input_size(dataset.images, resolution_px)
    size_wh = (round_to_stride(width), round_to_stride(height))
    zoom = _derive_zoom(size_wh, resolution_px) if config.zoom is None else config.zoom
    # The labels do not say which of several points a mirror would swap.
    has_side_names = any(map(_SIDE_NAME_PATTERN.search, (*dataset.labels, *points)))
    is_symmetric = len(dataset.point_names) <= 1 and not has_side_names
    return ModelSpec(tuple(dataset.labels), points, config.four_box, size_wh, zoom, allows_mirroring and is_symmetric)

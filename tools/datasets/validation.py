"""Validate a record against its image, and convert its annotations to pixel-center coordinates."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import ExifTags

from ...calibration.aspect_ratio import has_same_aspect_ratio
from ...realtime.errors import SourceError
from ...realtime.frames import Point
from ...realtime.geometry.boxes import compute_areas, compute_bounding_box, compute_sizes
from ...realtime.sources.image_io import load_image, query_with_pillow
from .records import NORMALIZED_SIZE_WH, PIXEL_CENTER_OFFSET, Record
from .types import AnnotatedImage, Annotation

BOUNDS_TOLERANCE_PX = 2  # labeling tools round, and disagree by a pixel on where an image ends
DEGENERATE_SIDE_PX = 1  # a box with a side of at most this length has no size
MIN_INSIDE_FRACTION = 0.1  # of a box's area, which must lie within the image
_UPRIGHT_ORIENTATION = 1
# For each EXIF orientation that swaps width and height: whether x and y are flipped after the swap.
_FLIPS_BY_TRANSPOSED_ORIENTATION = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


class UnusableImageError(Exception):
    """An image must be excluded from the dataset. The message is the reason, as a clause."""


def validate_record(record: Record, image_path: Path, split: str) -> tuple[AnnotatedImage, list[str]]:
    """Return the annotated image, and a warning for each annotation that was clipped or skipped.

    Raises:
        UnusableImageError: If the image cannot be decoded, or the annotations do not fit it.
    """
    size_wh = _read_image_size(image_path)
    transform = _compute_transform(record, image_path, size_wh)
    warnings = [record.warning] if record.warning else []
    validated = [_validate_annotation(annotation, transform, size_wh, warnings) for annotation in record.annotations]
    annotations = tuple(annotation for annotation in validated if annotation is not None)
    if record.annotations and not annotations:
        raise UnusableImageError("none of its boxes has a size")
    return AnnotatedImage(image_path, size_wh, annotations, split), warnings


def _read_image_size(path: Path) -> tuple[int, int]:
    """Return the upright width and height. The image is decoded in full, so that damage is found before training."""
    try:
        pixels = load_image(path)
    except SourceError as error:
        raise UnusableImageError(str(error).removesuffix(".")) from error
    if pixels is None:
        raise UnusableImageError("it is damaged or not an image")
    height, width = pixels.shape[:2]
    return width, height


def _read_exif_orientation(path: Path) -> int:
    orientation = query_with_pillow(
        path, lambda image: int(image.getexif().get(ExifTags.Base.Orientation, _UPRIGHT_ORIENTATION))
    )
    return orientation or _UPRIGHT_ORIENTATION


def _compute_transform(record: Record, image_path: Path, size_wh: tuple[int, int]) -> np.ndarray:
    """Return the 2x3 affine transform from record coordinates to pixels of the upright image, from its corner."""
    declared_size_wh = record.declared_size_wh or size_wh
    size = np.array(size_wh)
    declared_size = np.array(declared_size_wh, float)
    if declared_size.min() >= 1:
        if record.declared_size_wh == NORMALIZED_SIZE_WH or has_same_aspect_ratio(declared_size_wh, size_wh):
            return np.column_stack([np.diag(size / declared_size), (0, 0)])
        if has_same_aspect_ratio(declared_size_wh, size_wh[::-1]):  # labeled as stored, before EXIF rotation
            flips = _FLIPS_BY_TRANSPOSED_ORIENTATION.get(_read_exif_orientation(image_path))
            if flips is not None:
                scale = size / declared_size[::-1] * np.where(flips, -1, 1)
                return np.column_stack([np.diag(scale)[:, ::-1], size * flips])
    raise UnusableImageError(f"it is {size[0]}x{size[1]}, but was labeled as {declared_size[0]:g}x{declared_size[1]:g}")


def _transform_points(points: ArrayLike, transform: np.ndarray) -> np.ndarray:
    return np.reshape(np.array(points, float), (-1, 2)) @ transform[:, :2].T + transform[:, 2]


def _validate_annotation(
    annotation: Annotation, transform: np.ndarray, size_wh: tuple[int, int], warnings: list[str]
) -> Annotation | None:
    """Return `annotation` in pixel-center coordinates, or None if its box has no size. Append to `warnings`."""
    width, height = size_wh
    box = None
    if annotation.box:
        unclipped = compute_bounding_box(_transform_points(annotation.box, transform))
        clipped = unclipped.clip(0, np.tile(size_wh, 2))
        description = f"the {annotation.label} at {unclipped[0]:.0f}, {unclipped[1]:.0f}"
        if _is_degenerate(unclipped):
            warnings.append(f"{description} has no size, and is skipped")
            return None
        if _is_degenerate(clipped) or compute_areas(clipped) < MIN_INSIDE_FRACTION * compute_areas(unclipped):
            raise UnusableImageError(f"{description} is outside the {width}x{height} image")
        if abs(clipped - unclipped).max() > BOUNDS_TOLERANCE_PX and not annotation.polygon:
            warnings.append(f"{description} extends outside the image, and is clipped at its edge")
        box = tuple((clipped - PIXEL_CENTER_OFFSET).tolist())
    points = _validate_points(annotation.points, transform, size_wh, warnings)
    if box is None and not points:
        raise UnusableImageError(f"the {annotation.label} is outside the {width}x{height} image")
    vertices = _transform_points(annotation.polygon, transform) - PIXEL_CENTER_OFFSET
    return dataclasses.replace(annotation, box=box, points=points, polygon=tuple(map(tuple, vertices.tolist())))


def _is_degenerate(box: np.ndarray) -> bool:
    return compute_sizes(box).min() <= DEGENERATE_SIDE_PX


def _validate_points(
    points: Mapping[str, Point], transform: np.ndarray, size_wh: tuple[int, int], warnings: list[str]
) -> dict[str, Point]:
    """Return those `points` that are within the image, in pixel-center coordinates. Append to `warnings`."""
    valid_points = {}
    for name, point in zip(points, _transform_points(list(points.values()), transform), strict=True):
        if (point < -BOUNDS_TOLERANCE_PX).any() or (point > np.add(size_wh, BOUNDS_TOLERANCE_PX)).any():
            warnings.append(f"the point {name} is outside the image, and is skipped")
        else:
            valid_points[name] = tuple((point - PIXEL_CENTER_OFFSET).tolist())
    return valid_points

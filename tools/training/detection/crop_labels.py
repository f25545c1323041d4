"""Transform an image's annotations into the ground truth of a crop."""

from collections.abc import Sequence

import numpy as np

from ....realtime.detection.four_box import split_into_quadrants
from ....realtime.geometry.boxes import compute_areas, compute_bounding_box, compute_centers, compute_sizes
from ....realtime.geometry.crop import Crop
from ...datasets import Annotation
from .model_spec import ModelSpec
from .targets import GroundTruth

_POINT_BOX_PX = 48  # the size, in the crop, of the box around a point that has none
# An object that is smaller or less visible counts as neither object nor background.
_MIN_OBJECT_PX = 9
_MIN_VISIBLE_FRACTION = 0.4


def _transform_box(annotation: Annotation, crop: Crop, crop_points: np.ndarray) -> np.ndarray:
    """Return the axis-aligned box of `annotation` in `crop`."""
    if annotation.polygon:
        return compute_bounding_box(crop.to_crop(np.array(annotation.polygon)))
    if annotation.box is None:
        labeled_points = crop_points[np.isfinite(crop_points[:, 0])]
        return compute_bounding_box(labeled_points) + np.array([-1, -1, 1, 1]) * _POINT_BOX_PX / 2
    # This bounds the rotated inscribed ellipse. A box around the rotated corners would grow with the angle.
    box = np.array(annotation.box)
    half_size = np.linalg.norm(compute_sizes(box)[:, None] / 2 * crop.matrix[:, :2], axis=0) / crop.scale**2
    return np.tile(crop.to_crop(compute_centers(box)), 2) + np.r_[-half_size, half_size]


def transform_annotations(annotations: Sequence[Annotation], crop: Crop, spec: ModelSpec) -> list[GroundTruth]:
    """Return the `annotations` that overlap `crop`, in its pixels.

    For a four-box model, each object is split after the transform, so that its quadrants are correct in a rotated or
    mirrored crop.
    """
    upper_bounds = np.tile(crop.size_wh, 2) - 0.5
    objects = []
    for annotation in annotations:
        image_points = np.array([annotation.points.get(name, (np.nan, np.nan)) for name in spec.points])
        points = crop.to_crop(image_points.reshape(-1, 2))
        has_points = bool(np.isfinite(points).any())
        if annotation.label not in spec.labels or not (has_points or annotation.box):
            continue
        object_box = _transform_box(annotation, crop, points)
        label_index = spec.labels.index(annotation.label)
        if spec.four_box:
            quadrants = split_into_quadrants(object_box, points[0]) if has_points else [object_box] * 4
            candidates = [GroundTruth(box, 4 * label_index + index) for index, box in enumerate(quadrants)]
        else:
            candidates = [GroundTruth(object_box, label_index, points)]
        is_usable = not annotation.ignored and (has_points or not spec.four_box)
        for candidate in candidates:
            clipped_box = candidate.box.clip(-0.5, upper_bounds)
            visible_area = compute_areas(clipped_box)
            if not visible_area:
                continue
            # A box that defines the position of a point must stay unclipped.
            box = candidate.box if annotation.box is None or spec.four_box else clipped_box
            is_visible = visible_area > _MIN_VISIBLE_FRACTION * compute_areas(candidate.box)
            is_reliable = bool(is_usable and is_visible and compute_areas(box) > _MIN_OBJECT_PX**2)
            objects.append(GroundTruth(box, candidate.label_index, candidate.points, is_reliable))
    return objects

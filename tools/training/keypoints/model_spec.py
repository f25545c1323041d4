"""Derive a new model's input size, zoom and valid augmentations from the labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....realtime.keypoints.estimator import create_full_frame_crop
from ....realtime.keypoints.skeleton import Skeleton
from ....realtime.keypoints.subject_spec import SubjectSpec
from ...keypoints.dataset import KeypointSample
from ..input_size import round_to_stride
from .config import KeypointTrainingConfig

# Inputs of these areas run at about 100 frames per second on one core.
_UNZOOMED_INPUT_AREA_PX = 256 * 256
_ZOOMED_INPUT_AREA_PX = 256 * 192
_MIN_INPUT_AREA_PX = 128 * 128
_MAX_ASPECT_RATIO = 4
_MIN_ZOOM = 1.4  # A smaller zoom does not justify a second forward pass.
_MAX_ZOOM = 4  # Beyond this, the subject is too small to be detected in the full frame.
_ROI_SIDE_IN_SUBJECT_LENGTHS = 1.6  # for the shorter side of the region of interest
_SUBJECT_LENGTH_PERCENTILE = 95
_MAX_UPRIGHT_ANGLE_RAD = math.radians(20)
_SYMMETRY_TOLERANCE = 0.2  # as a fraction of the mean shape's radius
_MIN_KEYPOINT_FRACTION = 0.6  # of the median number of visible keypoints, for an instance to count as a subject
_MAX_SAMPLE_COUNT = 200


@dataclass(frozen=True)
class KeypointModelSpec:
    """The geometry of a model, and the augmentations that suit its subject."""

    subject: SubjectSpec
    size_wh: tuple[int, int]  # of the network's input
    subject_length_px: float  # in the zoomed region of interest
    allows_any_rotation: bool
    allows_mirroring: bool

    @property
    def input_shape(self) -> tuple[int, int, int, int]:
        return 1, 3, self.size_wh[1], self.size_wh[0]


class _ShapeProperties(NamedTuple):
    has_any_orientation: bool
    is_symmetric: bool  # whether its mirror image, with the pairs swapped, has the same shape


def _compute_input_size(samples: Sequence[KeypointSample], max_area_px: int) -> tuple[int, int]:
    frame_size_wh = np.median([sample.size_wh for sample in samples], axis=0)
    area_px = min(max_area_px, max(int(frame_size_wh.prod()), _MIN_INPUT_AREA_PX))
    aspect_ratio = np.clip(frame_size_wh[0] / frame_size_wh[1], 1 / _MAX_ASPECT_RATIO, _MAX_ASPECT_RATIO)
    height = round_to_stride(math.sqrt(area_px / aspect_ratio))
    return round_to_stride(area_px / height), height


def _compute_pairwise_distances(samples: Sequence[KeypointSample], size_wh: tuple[int, int]) -> np.ma.MaskedArray:
    """Return (samples, keypoints, keypoints) distances, in input pixels of the full-frame crop."""
    xy = np.array([sample.xy / create_full_frame_crop(sample.size_wh, size_wh).scale for sample in samples], np.float32)
    return np.ma.masked_invalid(np.linalg.norm(xy[:, None] - xy[:, :, None], axis=3))


def _compute_subject_length(samples: Sequence[KeypointSample], size_wh: tuple[int, int]) -> float:
    lengths_px = _compute_pairwise_distances(samples, size_wh).max(axis=(1, 2)).compressed()
    return float(np.percentile(lengths_px, _SUBJECT_LENGTH_PERCENTILE))


def _compute_zoom(samples: Sequence[KeypointSample], size_wh: tuple[int, int]) -> float:
    """Return the zoom at which the subject fits the input, but at most the frames' native resolution."""
    native_zoom = np.median([create_full_frame_crop(sample.size_wh, size_wh).scale for sample in samples])
    roi_side_px = _ROI_SIDE_IN_SUBJECT_LENGTHS * max(_compute_subject_length(samples, size_wh), 1)
    zoom = min(min(size_wh) / roi_side_px, native_zoom, _MAX_ZOOM)
    return round(float(zoom), 2) if zoom >= _MIN_ZOOM else 1


def _analyze_shape(samples: Sequence[KeypointSample], skeleton: Skeleton) -> _ShapeProperties:
    """Align the poses by Procrustes rotation, with positions as complex numbers, and examine their mean."""
    shapes = np.ma.masked_invalid([sample.xy @ (1, 1j) for sample in samples if sample.visible.sum() > 1])
    if len(shapes) < 2:
        return _ShapeProperties(has_any_orientation=False, is_symmetric=False)
    shapes = shapes - shapes.mean(axis=1, keepdims=True)
    reference_shape = shapes[shapes.count(axis=1).argmax()]
    rotations = np.exp(1j * np.angle((shapes * reference_shape.conj()).sum(axis=1).filled(1)))
    mean_shape = (shapes / rotations[:, None]).mean(axis=0).filled(0) * np.exp(1j * np.angle(rotations.mean()))
    mirrored_shape = -mean_shape[skeleton.mirror_order].conj()
    symmetry_axis_rad = np.angle(np.vdot(mirrored_shape, mean_shape)) / 2  # from the vertical
    asymmetry = abs(mirrored_shape * np.exp(2j * symmetry_axis_rad) - mean_shape).max()
    is_symmetric = bool(skeleton.pairs) and asymmetry < _SYMMETRY_TOLERANCE * abs(mean_shape).max()
    is_top_view = is_symmetric and abs(symmetry_axis_rad) > _MAX_UPRIGHT_ANGLE_RAD
    has_varied_rotations = abs(rotations.mean()) < math.cos(_MAX_UPRIGHT_ANGLE_RAD)
    return _ShapeProperties(bool(is_top_view or has_varied_rotations), bool(is_symmetric))


def derive_model_spec(
    samples: Sequence[KeypointSample], skeleton: Skeleton, config: KeypointTrainingConfig
) -> KeypointModelSpec:
    """Return the specification for `samples`. The size, zoom and augmentation in `config` take precedence."""
    samples = [sample for sample in samples if sample.visible.any()]
    samples = samples[:: math.ceil(len(samples) / _MAX_SAMPLE_COUNT)]
    if config.size_wh:
        size_wh = (round_to_stride(config.size_wh[0]), round_to_stride(config.size_wh[1]))
        zoom = config.zoom or _compute_zoom(samples, size_wh)
    else:
        zoom = config.zoom or _compute_zoom(samples, _compute_input_size(samples, _ZOOMED_INPUT_AREA_PX))
        size_wh = _compute_input_size(samples, _UNZOOMED_INPUT_AREA_PX if zoom == 1 else _ZOOMED_INPUT_AREA_PX)
    keypoint_distances = np.ma.median(_compute_pairwise_distances(samples, size_wh), axis=0).filled(0)
    min_keypoint_count = math.ceil(_MIN_KEYPOINT_FRACTION * np.median([sample.visible.sum() for sample in samples]))
    shape = _analyze_shape(samples, skeleton)
    return KeypointModelSpec(
        subject=SubjectSpec(skeleton, zoom, keypoint_distances.astype(float), min_keypoint_count),
        size_wh=size_wh,
        subject_length_px=zoom * _compute_subject_length(samples, size_wh),
        allows_any_rotation=shape.has_any_orientation if config.augment == "auto" else config.augment == "any-way-up",
        allows_mirroring=shape.is_symmetric,
    )

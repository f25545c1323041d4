"""Sample batches of randomly augmented crops, with the keypoints' positions in each crop."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from ....realtime.geometry.boxes import compute_bounding_box, compute_centers
from ....realtime.geometry.crop import Crop
from ....realtime.keypoints.estimator import create_full_frame_crop
from ...keypoints.dataset import KeypointSample
from ..augmentations import apply_elastic_deformation, degrade_image, jitter_color, occlude_with_ellipse
from ..data_loader import IMAGE_CACHE_BYTES, Batch, MapFunction, stack_samples
from ..input_size import round_to_stride
from ..random_choice import choose_item
from .config import KeypointTrainingConfig
from .model_spec import KeypointModelSpec

FULL_FRAME_PROBABILITY = 0.2  # per batch, for a model that also runs on a zoomed region of interest (ROI)
SMALL_ROI_PROBABILITY = 0.75  # per ROI batch; smaller crops train faster
SUBJECT_ROI_PROBABILITY = 0.9  # that a ROI is centered on the subject
# Full rotations and mirroring are phased in, because the network learns left from right sooner without them.
MAX_REORIENTATION_PROBABILITY = 0.8
REORIENTATION_WARMUP_BATCHES = 800
DEFORMATION_PROBABILITY = 0.7
OCCLUSION_PROBABILITY = 0.25
COLOR_JITTER_PROBABILITY = 0.3
DEGRADATION_PROBABILITY = 0.3
_MIN_SMALL_ROI_SIDE_PX = 128
_SMALL_ROI_SIDE_IN_SUBJECT_LENGTHS = 1.4
# These are standard deviations. Translations are fractions of the crop's shorter side.
_ROI_TRANSLATION_STD = 0.1
_FULL_FRAME_TRANSLATION_STD = 0.05
_LOG_SCALE_STD = 0.1
_UPRIGHT_ROLL_STD_DEG = 6
_UNCONSTRAINED_ROLL_STD_DEG = 20  # for a subject of any orientation, in crops that are not fully rotated
_DEFORMATION_STD_PX = 4
_OCCLUDER_OFFSET_STD_PX = 3
_OCCLUDER_COLOR_STD = 20

_MIN_DEGRADED_RESOLUTION = 0.7
_OCCLUDER_ASPECT_RATIO_RANGE = (1, 1.5)
_OCCLUDER_RADIUS_RANGE_PX = (10, 26)
_OCCLUDER_EDGE_MARGIN_PX = 5  # A keypoint this close to an occluder's edge is ambiguous, and gets no loss.


def _occlude_keypoint(rng: np.random.Generator, image: np.ndarray, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cover a random keypoint with a flat or blurred ellipse.

    Return the image, and each keypoint's distance inside the ellipse's edge in pixels, which is negative outside.
    """
    center = rng.choice(xy[np.isfinite(xy[:, 0])]) + rng.normal(0, _OCCLUDER_OFFSET_STD_PX, 2)
    radius = rng.uniform(*_OCCLUDER_RADIUS_RANGE_PX)
    color = rng.uniform(0, 255) + rng.normal(0, _OCCLUDER_COLOR_STD, 3)
    flat_texture = np.full((8, 8, 3), color).clip(0, 255).astype(np.uint8)
    texture = flat_texture if rng.random() < 0.5 else cv2.blur(image, (5, 5))
    major_radius = radius * rng.uniform(*_OCCLUDER_ASPECT_RATIO_RANGE)
    occluded_image = occlude_with_ellipse(rng, image, texture, (*center, radius, major_radius))
    return occluded_image, radius - np.linalg.norm(xy - center, axis=1)


class KeypointBatchSampler:
    """Samples training batches from `samples`. `map_function` may augment the crops of a batch in parallel."""

    def __init__(
        self,
        samples: Sequence[KeypointSample],
        spec: KeypointModelSpec,
        config: KeypointTrainingConfig,
        map_function: MapFunction = map,
    ) -> None:
        self._samples = samples
        self._spec = spec
        self._config = config
        self._map_function = map_function
        self._batch_count = 0
        # A keypoint that no sample shows is trained as not visible, so that the model never reports it.
        self._never_visible = ~np.any([sample.visible for sample in samples], axis=0)
        image_bytes = 3 * math.prod(spec.size_wh) * (2 * spec.subject.zoom) ** 2
        self._load_cached_image = functools.lru_cache(max(2, int(IMAGE_CACHE_BYTES / image_bytes)))(self._load_image)
        side_px = round_to_stride(_SMALL_ROI_SIDE_IN_SUBJECT_LENGTHS * spec.subject_length_px)
        side_px = max(_MIN_SMALL_ROI_SIDE_PX, side_px)
        self._small_roi_size_wh = (min(side_px, spec.size_wh[0]), min(side_px, spec.size_wh[1]))

    def sample_batch(self, rng: np.random.Generator) -> Batch:
        """Return a batch of crops of one size.

        Its keys are `pixels` (batch, 3, height, width), `xy` (batch, keypoints, 2) in crop pixels, and the
        (batch, keypoints) masks `visible` and `labeled`. A labeled keypoint that is not visible is a negative.
        """
        self._batch_count += 1
        is_roi = self._spec.subject.zoom > 1 and rng.random() > FULL_FRAME_PROBABILITY
        is_small = is_roi and rng.random() < SMALL_ROI_PROBABILITY
        size_wh = self._small_roi_size_wh if is_small else self._spec.size_wh
        sample_crop = functools.partial(self._sample_crop, is_roi=is_roi, size_wh=size_wh)
        return stack_samples(list(self._map_function(sample_crop, rng.spawn(self._config.batch_size))))

    def _load_image(self, sample: KeypointSample) -> tuple[np.ndarray, float]:
        """Return the image, downscaled to at most twice the resolution of a ROI, and its scale factor."""
        full_frame_scale = create_full_frame_crop(sample.size_wh, self._spec.size_wh).scale
        factor = min(1, 2 * self._spec.subject.zoom / full_frame_scale)
        return cv2.resize(sample.load_image(), None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA), factor

    def _sample_geometry(
        self, rng: np.random.Generator, sample: KeypointSample, is_roi: bool, size_wh: tuple[int, int]
    ) -> Crop:
        spec = self._spec
        crop = create_full_frame_crop(sample.size_wh, spec.size_wh)
        if is_roi:
            if sample.visible.any() and rng.random() < SUBJECT_ROI_PROBABILITY:
                x, y = compute_centers(compute_bounding_box(sample.xy[sample.visible]))
            else:
                x, y = rng.uniform(0, sample.size_wh)
            crop = Crop(x, y, crop.scale / spec.subject.zoom, 0, size_wh)
        if self._config.augment == "none":
            return crop
        translation_std = _ROI_TRANSLATION_STD if is_roi else _FULL_FRAME_TRANSLATION_STD
        x, y = (crop.x, crop.y) + rng.normal(0, translation_std, 2) * crop.scale * min(size_wh)
        reorientation_probability = min(MAX_REORIENTATION_PROBABILITY, self._batch_count / REORIENTATION_WARMUP_BATCHES)
        is_reoriented = rng.random() < reorientation_probability
        roll_std_deg = _UNCONSTRAINED_ROLL_STD_DEG if spec.allows_any_rotation else _UPRIGHT_ROLL_STD_DEG
        roll_rad = math.radians(rng.normal(0, roll_std_deg))
        if spec.allows_any_rotation and is_reoriented:
            roll_rad = rng.uniform(0, math.tau)
        may_mirror = spec.allows_mirroring and self._config.augment != "paper" and is_reoriented
        is_mirrored = may_mirror and rng.random() < 0.5
        return Crop(x, y, crop.scale * math.exp(rng.normal(0, _LOG_SCALE_STD)), roll_rad, size_wh, is_mirrored)

    def _extract_pixels(self, sample: KeypointSample, crop: Crop) -> np.ndarray:
        image, factor = self._load_cached_image(sample)
        x, y = (np.array([crop.x, crop.y]) + 0.5) * factor - 0.5
        return dataclasses.replace(crop, x=x, y=y, scale=crop.scale * factor).extract_pixels(image)

    def _sample_crop(self, rng: np.random.Generator, is_roi: bool, size_wh: tuple[int, int]) -> dict[str, Any]:
        augment = self._config.augment
        sample = choose_item(rng, self._samples)
        crop = self._sample_geometry(rng, sample, is_roi, size_wh)
        image = self._extract_pixels(sample, crop)
        keypoint_order = self._spec.subject.skeleton.mirror_order if crop.mirrored else slice(None)
        xy = crop.to_crop(sample.xy)[keypoint_order]
        labeled = (sample.visible | sample.not_visible | self._never_visible)[keypoint_order]
        if augment != "none" and rng.random() < DEFORMATION_PROBABILITY:
            image, xy = apply_elastic_deformation(rng, image, xy, _DEFORMATION_STD_PX)
        visible = ((xy > -0.5) & (xy < np.subtract(size_wh, 0.5))).all(axis=1)
        if augment not in ("none", "paper"):
            if visible.any() and rng.random() < OCCLUSION_PROBABILITY:
                image, depth_px = _occlude_keypoint(rng, image, xy)
                visible = visible & ~(depth_px > _OCCLUDER_EDGE_MARGIN_PX)
                labeled = labeled & ~(abs(depth_px) <= _OCCLUDER_EDGE_MARGIN_PX)
            if rng.random() < COLOR_JITTER_PROBABILITY:
                image = jitter_color(rng, image)
            if rng.random() < DEGRADATION_PROBABILITY:
                image = degrade_image(rng, image, _MIN_DEGRADED_RESOLUTION)
        return {"pixels": image.transpose(2, 0, 1), "xy": np.nan_to_num(xy), "visible": visible, "labeled": labeled}

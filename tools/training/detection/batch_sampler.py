"""Sample batches of augmented crops from annotated images, with the detector's targets."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Sequence

import cv2
import numpy as np

from ....realtime.geometry.boxes import compute_areas, compute_centers
from ....realtime.geometry.crop import Crop
from ...datasets import AnnotatedImage, Annotation
from ..augmentations import blend_images
from ..data_loader import IMAGE_CACHE_BYTES, Batch, MapFunction, stack_samples
from ..input_size import round_to_stride
from ..random_choice import choose_item
from .augmentation_presets import AugmentationPreset
from .crop_labels import transform_annotations
from .model_spec import ModelSpec, compute_relative_box_sizes
from .targets import GroundTruth, encode_targets

PIXELS_PER_BATCH = 24 * 128 * 128
_BATCH_SIZE_RANGE = (4, 48)
_MIN_CROP_PX = 128
_CROPS_PER_DECODE = 6  # for a data set that exceeds the cache, since decoding costs more than cropping
_SCALE_MARGIN = 1.4  # the factor by which training scales extend beyond those of inference, in both directions
_OBJECT_CROP_PROBABILITY = 0.75
# Where possible, the object that a crop is placed on has at least this size, and at most this fraction of the crop's.
_MIN_PREFERRED_OBJECT_PX = 18
_MAX_PREFERRED_OBJECT_FRACTION = 0.8
# A zoomed-out crop shrinks a large object to this size, but its image by no more than this factor.
_ZOOM_OUT_PROBABILITY = 0.3
_ZOOMED_OUT_OBJECT_PX = 24
MAX_ZOOM_OUT = 6
_BACKGROUND_CANDIDATE_COUNT = 4
# An object of the background image is reliable below the first occluded fraction, and is dropped from the second.
_MAX_RELIABLE_OCCLUSION = 0.1
_MIN_HIDDEN_OCCLUSION = 0.8


def _list_crop_sizes(images: Sequence[AnnotatedImage], spec: ModelSpec) -> list[tuple[int, int]]:
    """Return the crop sizes to choose from uniformly: small ones, ones that fit a typical object, and the input's."""
    width, height = spec.size_wh
    typical_object_px = np.median(compute_relative_box_sizes(images) or [0]) * max(width, height) * math.sqrt(spec.zoom)
    fitting_px = max(_MIN_CROP_PX, round_to_stride(2 * typical_object_px))
    sides = (_MIN_CROP_PX, _MIN_CROP_PX, fitting_px, fitting_px, fitting_px + 64)
    return [*((min(side, width), min(side, height)) for side in sides), spec.size_wh]


class BatchSampler:
    """A source of training batches.

    Most crops are small and contain an object, so training converges faster than on full images. If the decoded
    `images` exceed the cache, they are sampled from a window that slides over a random permutation. `map_function`
    computes the samples of a batch, and may do so in parallel.
    """

    def __init__(
        self,
        images: Sequence[AnnotatedImage],
        spec: ModelSpec,
        preset: AugmentationPreset,
        map_function: MapFunction = map,
    ) -> None:
        self._images = images
        self._spec = spec
        self._preset = preset
        self._map = map_function
        image_bytes = 3 * math.prod(spec.size_wh) * (_SCALE_MARGIN * spec.zoom) ** 2
        cache_size = max(2, int(IMAGE_CACHE_BYTES / image_bytes))
        self._load_cached_image = functools.lru_cache(cache_size)(self._load_image)
        self._window_size = len(images) if len(images) <= cache_size else cache_size // 2
        self._permutation: np.ndarray | None = None
        self._sample_counter = itertools.count()
        self._crop_sizes = _list_crop_sizes(images, spec)

    def _load_image(self, index: int) -> tuple[np.ndarray, float]:
        """Return image `index`, downscaled to the highest resolution that a crop needs, and the resize factor."""
        image = self._images[index]
        required_factor = _SCALE_MARGIN * self._spec.zoom / self._spec.compute_full_image_scale(image)
        factor = min(1, max(required_factor, 1 / min(image.size_wh)))
        return cv2.resize(image.read_pixels(), None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA), factor

    def _extract_pixels(self, index: int, crop: Crop) -> np.ndarray:
        bgr, factor = self._load_cached_image(index)
        x, y = (np.array([crop.x, crop.y]) + 0.5) * factor - 0.5
        return dataclasses.replace(crop, x=x, y=y, scale=crop.scale * factor).extract_pixels(bgr)

    def _sample_scale(
        self, rng: np.random.Generator, image: AnnotatedImage, subject: Annotation | None, crop_px: int
    ) -> float:
        """Return a log-uniform scale, in image pixels per crop pixel, for a crop of `crop_px` on `subject`."""
        full_scale = self._spec.compute_full_image_scale(image)
        min_scale = full_scale / (_SCALE_MARGIN * self._spec.zoom)
        max_scale = full_scale * _SCALE_MARGIN
        if subject and subject.box:
            object_px = max(np.subtract(subject.box[2:], subject.box[:2]))
            fitting_scale = object_px / (_MAX_PREFERRED_OBJECT_FRACTION * crop_px)
            zoomed_out_scale = min(object_px / _ZOOMED_OUT_OBJECT_PX, MAX_ZOOM_OUT * full_scale)
            if zoomed_out_scale > max_scale and (fitting_scale > full_scale or rng.random() < _ZOOM_OUT_PROBABILITY):
                min_scale = min(max(max_scale, fitting_scale), zoomed_out_scale)
                max_scale = zoomed_out_scale
            else:
                preferred_range = (fitting_scale, object_px / _MIN_PREFERRED_OBJECT_PX)
                min_scale, max_scale = np.clip(preferred_range, min_scale, max_scale)
        return math.exp(rng.uniform(math.log(min_scale), math.log(max_scale)))

    def _sample_region(self, rng: np.random.Generator, image: AnnotatedImage, size_wh: tuple[int, int]) -> Crop:
        annotations = [annotation for annotation in image.annotations if not annotation.ignored]
        subject = None
        if annotations and rng.random() < _OBJECT_CROP_PROBABILITY:
            subject = choose_item(rng, annotations)
        scale = self._sample_scale(rng, image, subject, min(size_wh))
        extent = scale * np.array(size_wh)
        image_center = (np.array(image.size_wh) - 1) / 2
        max_offset = abs(image_center - extent / 2) + 0.1 * extent
        center = image_center + rng.uniform(-1, 1, 2) * max_offset
        if subject:
            if subject.box:
                anchor = compute_centers(np.array(subject.box))
            else:
                anchor = choose_item(rng, list(subject.points.values()))
            center = anchor + rng.uniform(-0.4, 0.4, 2) * extent
            center = center.clip(image_center - max_offset, image_center + max_offset)
        mirrored = self._spec.is_mirror_invariant and rng.random() < 0.5
        return Crop(center[0], center[1], scale, self._preset.sample_roll_rad(rng), size_wh, mirrored)

    def _sample_background(
        self, rng: np.random.Generator, index: int, size_wh: tuple[int, int]
    ) -> tuple[np.ndarray, list[GroundTruth]]:
        """Return a crop inside image `index` and its objects: the candidate with the smallest object area."""
        image = self._images[index]
        candidates = []
        for _ in range(_BACKGROUND_CANDIDATE_COUNT):
            scale = min(np.divide(image.size_wh, size_wh)) * rng.uniform(0.3, 1)
            offset = (image.size_wh - scale * np.array(size_wh)) * rng.uniform(-0.5, 0.5, 2)
            x, y = offset + np.divide(image.size_wh, 2)
            crop = Crop(x, y, scale, 0, size_wh)
            candidates.append((crop, transform_annotations(image.annotations, crop, self._spec)))
        crop, objects = min(candidates, key=lambda candidate: sum(compute_areas(truth.box) for truth in candidate[1]))
        return self._extract_pixels(index, crop), objects

    def _add_background(
        self, rng: np.random.Generator, bgr: np.ndarray, image_corners: np.ndarray, background_index: int
    ) -> tuple[np.ndarray, list[GroundTruth]]:
        """Fill `bgr` outside `image_corners` (4, 2) from another image. Also return that image's visible objects."""
        height, width = bgr.shape[:2]
        background, background_objects = self._sample_background(rng, background_index, (width, height))
        mask = np.zeros((height, width), np.uint8)
        cv2.fillConvexPoly(mask, image_corners.round().astype(np.int32), (255,))
        visible_objects = []
        for truth in background_objects:
            x0, y0, x1, y1 = (truth.box + 0.5).clip(0).astype(int)
            box_mask = mask[y0 : y1 + 1, x0 : x1 + 1]
            occlusion = box_mask.mean() / 255 if box_mask.size else 1
            if occlusion < _MIN_HIDDEN_OCCLUSION:
                is_reliable = truth.is_reliable and occlusion < _MAX_RELIABLE_OCCLUSION
                visible_objects.append(dataclasses.replace(truth, is_reliable=is_reliable))
        return blend_images(background, bgr, mask, rng.uniform(0.5, 3)), visible_objects

    def sample_crop(
        self, rng: np.random.Generator, index: int, size_wh: tuple[int, int], background_index: int = 0
    ) -> tuple[np.ndarray, list[GroundTruth]]:
        """Return an augmented BGR crop of image `index`, and its objects.

        A zoomed-out image is pasted onto image `background_index`, so that close-ups also provide small objects.
        """
        image = self._images[index]
        crop = self._sample_region(rng, image, size_wh)
        bgr = self._extract_pixels(index, crop)
        objects = transform_annotations(image.annotations, crop, self._spec)
        if crop.scale > _SCALE_MARGIN * self._spec.compute_full_image_scale(image):
            image_corners = crop.to_crop(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * image.size_wh - 0.5)
            bgr, background_objects = self._add_background(rng, bgr, image_corners, background_index)
            objects += background_objects
        return self._preset.augment_pixels(rng, bgr, [truth.box for truth in objects]), objects

    def sample_batch(self, rng: np.random.Generator) -> Batch:
        """Return "pixels" and the targets of crops of one random size."""
        if self._permutation is None:
            self._permutation = rng.permutation(len(self._images))
        size_wh = choose_item(rng, self._crop_sizes)
        batch_size = int(np.clip(PIXELS_PER_BATCH // math.prod(size_wh), *_BATCH_SIZE_RANGE))
        positions = [
            next(self._sample_counter) // _CROPS_PER_DECODE + rng.integers(self._window_size) for _ in range(batch_size)
        ]
        indices = self._permutation.take(positions, mode="wrap").tolist()
        label_count, point_count = self._spec.output_counts

        def create_sample(sample_rng: np.random.Generator, index: int, background_index: int) -> dict[str, np.ndarray]:
            bgr, objects = self.sample_crop(sample_rng, index, size_wh, background_index)
            return {"pixels": bgr.transpose(2, 0, 1), **encode_targets(objects, size_wh, label_count, point_count)}

        return stack_samples(list(self._map(create_sample, rng.spawn(batch_size), indices, indices[::-1])))

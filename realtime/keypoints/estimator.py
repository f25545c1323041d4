"""Pose estimation in one image: a full-frame pass, then a region of interest (ROI) if the subject is small."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from ...engines import Engine, Model, open_engine
from ..detection.shape_validation import validate_network_shapes
from ..geometry.boxes import compute_bounding_box, compute_centers
from ..geometry.crop import Crop, get_image_size
from ..tracking.refinement import refine_until_converged
from .heatmap_peaks import HEATMAP_STRIDE, Peaks, find_peaks
from .instance_grouping import PoseInstance, group_peaks
from .subject_spec import MODEL_REMEDY, SubjectSpec, load_subject_spec

FULL_FRAME_MARGIN = 1.03  # a peak that the heatmap's edge truncates would be biased inward
MIN_CANDIDATE_CONFIDENCE = 0.02  # in the full frame, for a pass on the candidate's ROI
MAX_ROI_OFFSET = 0.15  # of the input's shorter side: an ROI farther from its subject is re-centered
MAX_ROI_ITERATIONS = 2
MIN_INSTANCE_SEPARATION = 0.25  # of the subject's size
_MAX_CONFIDENCE_RATIO = 3  # a keypoint that is less confident than the best by more than this does not position an ROI


def create_full_frame_crop(frame_size_wh: tuple[int, int], input_size_wh: tuple[int, int]) -> Crop:
    """Return the crop that letterboxes a frame into a keypoint network's input."""
    return Crop.from_letterbox(frame_size_wh, input_size_wh, FULL_FRAME_MARGIN)


class ForwardPass(NamedTuple):
    """The result of one run of the network."""

    crop: Crop
    heatmaps: np.ndarray  # (points, rows, columns)
    instances: list[PoseInstance]  # never empty

    def render_heatmaps(self, frame_size_wh: tuple[int, int], confidence: np.ndarray) -> np.ndarray:
        """Return the heatmaps as uint8 (points, height, width), each with a maximum of 255 times its `confidence`."""
        normalized = np.exp(self.heatmaps - self.heatmaps.max(axis=(1, 2), keepdims=True))
        images = (normalized * 255 * confidence[:, None, None]).round().astype(np.uint8)
        matrix = Crop(self.crop.x, self.crop.y, self.crop.scale * HEATMAP_STRIDE, 0, get_image_size(images[0])).matrix
        return np.stack([cv2.warpAffine(image, matrix, frame_size_wh) for image in images])


class PoseEstimate(NamedTuple):
    """The selected instance, and the pass that it comes from."""

    forward_pass: ForwardPass
    instance: PoseInstance
    has_multiple_instances: bool


class _Roi(NamedTuple):
    crop: Crop
    instance: PoseInstance  # on which `crop` is centered


def _select_instance(forward_pass: ForwardPass, previous: PoseInstance | None) -> PoseEstimate:
    """Return the instance nearest to `previous`, or else the first."""
    instances = forward_pass.instances
    instance = instances[0] if previous is None else min(instances, key=previous.compute_distance)
    return PoseEstimate(forward_pass, instance, len(instances) > 1)


class KeypointEstimator:
    """A stateless keypoint network with its pre-processing and post-processing."""

    def __init__(self, subject_spec: SubjectSpec, engine: Engine) -> None:
        self.subject_spec = subject_spec
        self._engine = engine
        self._input_size_wh = engine.input_shape[3], engine.input_shape[2]

    def estimate_pose(
        self, image: np.ndarray, previous: PoseInstance | None = None, *, scan_full_frame: bool = True
    ) -> PoseEstimate:
        """Estimate the pose of one subject.

        Args:
            image: A BGR image.
            previous: The subject in the previous frame. If it is None or lost, the most confident instance is chosen.
            scan_full_frame: If False, the full-frame pass is skipped while the subject is in the ROI of `previous`.
        """
        if self.subject_spec.zoom == 1:
            forward_pass = self._run_network(image, self._create_full_frame_crop(image), previous)
            return _select_instance(forward_pass, previous)
        estimates = [] if previous is None else [self._refine_in_roi(image, previous)]
        is_tracked = bool(estimates) and self._is_complete(estimates[0].instance)
        if is_tracked and not scan_full_frame:
            return estimates[0]
        # One keypoint is enough for a candidate, since the pass on its ROI verifies it.
        full_frame_pass = self._run_network(image, self._create_full_frame_crop(image), previous, min_keypoint_count=1)
        self._add_candidate_estimates(image, full_frame_pass, estimates)
        if not estimates:
            return PoseEstimate(full_frame_pass, full_frame_pass.instances[0], False)
        best = estimates[0] if is_tracked else max(estimates, key=lambda estimate: estimate.instance.mean_confidence)
        complete_count = sum(self._is_complete(estimate.instance) for estimate in estimates)
        return best._replace(has_multiple_instances=best.has_multiple_instances or complete_count > 1)

    def _add_candidate_estimates(
        self, image: np.ndarray, full_frame_pass: ForwardPass, estimates: list[PoseEstimate]
    ) -> None:
        """Refine each instance of `full_frame_pass` in its ROI, and append it to `estimates` unless it is there."""
        subject_size = self.subject_spec.keypoint_distances.max()
        min_separation_px = full_frame_pass.crop.scale * max(MIN_INSTANCE_SEPARATION * subject_size, 2 * HEATMAP_STRIDE)

        def is_new_instance(instance: PoseInstance) -> bool:
            return all(
                instance.compute_distance(estimate.instance) > min_separation_px
                for estimate in estimates
                if self._is_complete(estimate.instance)
            )

        for candidate in full_frame_pass.instances:
            if candidate.confidence.max() > MIN_CANDIDATE_CONFIDENCE and is_new_instance(candidate):
                estimate = self._refine_in_roi(image, candidate)
                if is_new_instance(estimate.instance):
                    estimates.append(estimate)

    def _refine_in_roi(self, image: np.ndarray, instance: PoseInstance) -> PoseEstimate:
        scale = self._create_full_frame_crop(image).scale / self.subject_spec.zoom
        predict = partial(self._predict_in_roi, image)
        return refine_until_converged(predict, self._create_roi(instance, scale), self._is_centered, MAX_ROI_ITERATIONS)

    def _predict_in_roi(self, image: np.ndarray, roi: _Roi) -> tuple[PoseEstimate, _Roi | None]:
        estimate = _select_instance(self._run_network(image, roi.crop, roi.instance), roi.instance)
        if not estimate.instance.confident_count:
            return estimate, None
        return estimate, self._create_roi(estimate.instance, roi.crop.scale)

    def _is_centered(self, roi: _Roi, next_roi: _Roi) -> bool:
        offset_px = math.dist((next_roi.crop.x, next_roi.crop.y), (roi.crop.x, roi.crop.y)) / roi.crop.scale
        return offset_px <= MAX_ROI_OFFSET * min(self._input_size_wh)

    def _create_roi(self, instance: PoseInstance, scale: float) -> _Roi:
        """Center an ROI on the comparably confident keypoints that fit into it with the most confident one."""
        anchor_index = instance.confidence.argmax()
        is_near = np.hypot(*(instance.xy - instance.xy[anchor_index]).T) < scale * min(self._input_size_wh)
        is_confident = instance.confidence >= instance.confidence[anchor_index] / _MAX_CONFIDENCE_RATIO
        x, y = compute_centers(compute_bounding_box(instance.xy[is_near & is_confident]))
        return _Roi(Crop(x, y, scale, 0, self._input_size_wh), instance)

    def _run_network(
        self, image: np.ndarray, crop: Crop, previous: PoseInstance | None, min_keypoint_count: int | None = None
    ) -> ForwardPass:
        heatmaps = self._engine.run(crop.extract_tensor(image))[0][0]
        crop_xy, odds = find_peaks(heatmaps)
        xy = crop.to_image(crop_xy)
        clipped_xy = xy.clip(-0.5, np.array(get_image_size(image)) - 0.5)
        is_in_image = abs(xy - clipped_xy).max(axis=2) < HEATMAP_STRIDE * crop.scale
        instances = group_peaks(
            Peaks(clipped_xy, odds * is_in_image),
            self.subject_spec.keypoint_distances * self._create_full_frame_crop(image).scale,
            min_keypoint_count or self.subject_spec.min_keypoint_count,
            previous,
        )
        return ForwardPass(crop, heatmaps, instances)

    def _create_full_frame_crop(self, image: np.ndarray) -> Crop:
        return create_full_frame_crop(get_image_size(image), self._input_size_wh)

    def _is_complete(self, instance: PoseInstance) -> bool:
        return instance.confident_count >= self.subject_spec.min_keypoint_count


@contextmanager
def open_keypoint_estimator(model: Model, engine: str) -> Iterator[KeypointEstimator]:
    """Open `model` on the engine named `engine`.

    Raises:
        EngineError: The model is not a keypoint model, or its network does not match its card.
    """
    subject_spec = load_subject_spec(model)
    with open_engine(model, engine) as network:
        validate_network_shapes(model, network, [len(subject_spec.skeleton.points)], HEATMAP_STRIDE, MODEL_REMEDY)
        yield KeypointEstimator(subject_spec, network)

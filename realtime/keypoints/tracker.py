"""The frame processor that tracks the keypoints of one subject."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import override

from ...engines import Model
from ...engines.model import ModelLike
from ..defaults import DEFAULT_ENGINE, DEFAULT_MIN_SCORE
from ..frames import Frame
from ..geometry.boxes import compute_bounding_box
from ..tracking.base import Tracker
from ..tracking.scheduler import DetectionScheduler
from .estimator import KeypointEstimator, open_keypoint_estimator
from .instance_grouping import PoseInstance
from .subject_spec import load_subject_spec
from .types import Pose, Poses

FULL_FRAME_INTERVAL_S = 0.3  # between full-frame passes, while a small subject is tracked in a region of interest


class KeypointTracker(Tracker[Poses]):
    """A processor that follows one subject from frame to frame. `get_min_score` is called once per frame."""

    def __init__(self, estimator: KeypointEstimator, get_min_score: Callable[[], float]) -> None:
        self._estimator = estimator
        self._skeleton = estimator.subject_spec.skeleton
        self._get_min_score = get_min_score
        self._scheduler = DetectionScheduler(FULL_FRAME_INTERVAL_S)
        self.reset()

    @override
    def reset(self) -> None:
        self._scheduler.reset()
        self._previous_instance: PoseInstance | None = None
        self._has_multiple_instances = False

    @override
    def _process_frame(self, frame: Frame) -> Poses:
        scan_full_frame = self._scheduler.try_start_run(frame.timestamp_s, force=self._has_multiple_instances)
        estimate = self._estimator.estimate_pose(frame.bgr(), self._previous_instance, scan_full_frame=scan_full_frame)
        instance = estimate.instance
        if not frame.has_signal:
            instance = PoseInstance(instance.xy, 0 * instance.confidence)
        self._previous_instance = instance if instance.confident_count else None
        self._has_multiple_instances = estimate.has_multiple_instances
        confidence = dict(zip(self._skeleton.points, instance.confidence.tolist(), strict=True))
        render_heatmaps = partial(estimate.forward_pass.render_heatmaps, frame.size_wh, instance.confidence)
        return Poses(frame, self._create_poses(instance, confidence), confidence, render_heatmaps)

    def _create_poses(self, instance: PoseInstance, confidence: dict[str, float]) -> list[Pose]:
        """Return the pose of `instance`, or no pose if none of its keypoints reaches the score threshold."""
        is_visible = instance.confidence >= self._get_min_score()
        if not is_visible.any():
            return []
        points = {
            name: position if is_point_visible else None
            for name, position, is_point_visible in zip(confidence, instance.xy.tolist(), is_visible, strict=True)
        }
        score = float(instance.confidence[is_visible].mean())
        box = compute_bounding_box(instance.xy[is_visible]).tolist()
        return [Pose(score, box, points, "subject", confidence, self._has_multiple_instances, self._skeleton.edges)]


class KeypointTrackerFactory:
    """The `ProcessorFactory` of a `KeypointTracker`. The constructor validates the model's card, and opens nothing.

    Attributes:
        model: The keypoint model.
        subject_spec: The subject that its card describes.
        min_score: The confidence threshold. It may be changed while a tracker runs.
    """

    def __init__(self, model: ModelLike, min_score: float = DEFAULT_MIN_SCORE, engine: str = DEFAULT_ENGINE) -> None:
        self.model = Model.from_path(model)
        self.subject_spec = load_subject_spec(self.model)
        self.min_score = min_score
        self._engine_name = engine

    @contextmanager
    def __call__(self) -> Iterator[KeypointTracker]:
        with open_keypoint_estimator(self.model, self._engine_name) as estimator:
            yield KeypointTracker(estimator, lambda: self.min_score)

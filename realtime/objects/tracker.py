"""The frame processor of a trained detector: one pass per video frame, and multi-scale detection in a still image."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import override

import numpy as np

from ...engines import Model
from ...engines.model import ModelLike
from ..defaults import DEFAULT_ENGINE, DEFAULT_MIN_SCORE
from ..frames import Detection, Frame, Result
from ..geometry.boxes import compute_iou
from ..geometry.crop import get_image_size
from ..tracking.base import Tracker
from ..tracking.scheduler import DetectionScheduler
from .detector import ObjectDetector, open_object_detector
from .roi_selection import select_roi
from .track_ids import ObjectIdAssigner
from .types import Object

FULL_FRAME_INTERVAL_S = 0.2  # between full-frame passes for new objects, while a region of interest is in use
CANDIDATE_SCORE_FRACTION = 0.6  # of `min_score`: enough to continue a track, or to enter the region of interest
MIN_CONTINUATION_IOU = 0.2  # between an object's boxes in consecutive frames


class ObjectTracker(Tracker[Result]):
    """A processor that detects objects and assigns their track IDs. `get_min_score` is called once per frame."""

    def __init__(self, detector: ObjectDetector, get_min_score: Callable[[], float]) -> None:
        self._detector = detector
        self._get_min_score = get_min_score
        self._scheduler = DetectionScheduler(FULL_FRAME_INTERVAL_S)
        self.reset()

    @override
    def reset(self) -> None:
        self._scheduler.reset()
        self._id_assigner = ObjectIdAssigner()
        self._candidates: list[Detection] = []
        self._previous_detections: list[Detection] = []
        self._previous_min_score: float | None = None

    @override
    def _process_frame(self, frame: Frame) -> Result:
        min_score = self._get_min_score()
        if frame.is_still:
            detections = self._detector.detect_multiscale(frame.bgr(), min_score)
        elif frame.has_signal:
            detections = self._detect_in_video(frame, min_score)
        else:
            detections = []
        track_ids = self._id_assigner.assign_ids(detections, frame.timestamp_s)
        objects = [
            Object(detection.score, detection.box, detection.points, detection.label, track_id)
            for detection, track_id in zip(detections, track_ids, strict=True)
        ]
        return Result(frame, objects)

    def _detect_in_video(self, frame: Frame, min_score: float) -> list[Detection]:
        if min_score != self._previous_min_score:  # existing tracks must reach the new threshold
            self._previous_min_score = min_score
            self._previous_detections = []
        self._update_candidates(frame.bgr(), frame.timestamp_s, CANDIDATE_SCORE_FRACTION * min_score)
        self._previous_detections = _apply_score_hysteresis(self._candidates, self._previous_detections, min_score)
        return self._previous_detections

    def _update_candidates(self, image: np.ndarray, time_s: float, min_score: float) -> None:
        """Detect in the region around the previous candidates, or else in the full frame."""
        detector = self._detector
        image_size_wh = get_image_size(image)
        full_frame_crop = detector.create_full_frame_crop(image)
        roi = select_roi(self._candidates, full_frame_crop, image_size_wh, detector.max_zoom)
        if roi is not None and self._scheduler.try_start_run(time_s):
            self._candidates += detector.detect_in_crop(image, full_frame_crop, min_score)
            roi = select_roi(self._candidates, full_frame_crop, image_size_wh, detector.max_zoom)
        if roi is None:
            self._scheduler.record_run(time_s)
        self._candidates = detector.detect_in_crop(image, roi or full_frame_crop, min_score)


def _apply_score_hysteresis(
    candidates: Sequence[Detection], previous_detections: Sequence[Detection], min_score: float
) -> list[Detection]:
    """Return the `candidates` that reach `min_score`, or that are the best to overlap a previous detection."""
    accepted = []
    unmatched = list(previous_detections)
    for candidate in candidates:
        has_same_label = [previous.label == candidate.label for previous in unmatched]
        ious = compute_iou(candidate.box, [previous.box for previous in unmatched])[0] * has_same_label
        continues_track = ious.max(initial=0) > MIN_CONTINUATION_IOU
        if continues_track:
            del unmatched[ious.argmax()]
        if continues_track or candidate.score >= min_score:
            accepted.append(candidate)
    return accepted


class ObjectTrackerFactory:
    """The `ProcessorFactory` of an `ObjectTracker`. The constructor validates the model's card, and opens nothing.

    Attributes:
        model: The detector.
        min_score: The score threshold. It may be changed while a tracker runs.
    """

    def __init__(self, model: ModelLike, min_score: float = DEFAULT_MIN_SCORE, engine: str = DEFAULT_ENGINE) -> None:
        self.model = Model.from_path(model)
        self.model.load_detector_card()
        self.min_score = min_score
        self._engine_name = engine

    @contextmanager
    def __call__(self) -> Iterator[ObjectTracker]:
        with open_object_detector(self.model, self._engine_name) as detector:
            yield ObjectTracker(detector, lambda: self.min_score)

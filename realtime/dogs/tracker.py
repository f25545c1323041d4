"""The frame processor for dogs: the detector finds heads five times per second, and the dog net follows each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, override

import numpy as np

from ...engines import Model, open_engine
from ..defaults import (
    DEFAULT_ENGINE,
    DEFAULT_LANDMARK_METHOD,
    DEFAULT_MIN_SCORE,
    DEFAULT_TOLERANCE,
    LANDMARK_METHODS,
    MAX_DOG_COUNT,
)
from ..detection.detector import Detector
from ..frames import Frame
from ..geometry.boxes import compute_centers, compute_ios, compute_sizes
from ..geometry.crop import get_image_size
from ..tracking.detect_then_track import DetectThenTrack
from .detector import Candidate, SearchScope, TiledDogDetector
from .landmark_estimator import DogLandmarkEstimator, LandmarkPrediction
from .landmarks import LANDMARKS_TO_POINTS, POINT_NAMES
from .scoring import classify_pose, compute_body_score, compute_head_score, estimate_turn
from .track_ids import DogIdAssigner
from .types import Dog, Dogs

DOG_DETECTOR_MODEL = Model.from_shipped("dog_detector")
DOG_NET_MODEL = Model.from_shipped("dog_net")
DETECTION_INTERVAL_S = 0.2
MIN_CANDIDATE_SCORE = 0.03
MAX_CANDIDATE_COUNT = 3 * MAX_DOG_COUNT
MIN_HEAD_SIZE_PX = 14
EAR_TOLERANCE = 0.05  # of the head's width: an ear's localization error, by which it may seem outside the frame
KNOWN_BODY_SCORE_FRACTION = 0.6  # of `min_score`: enough for a body where the previous frame had a dog
# Thresholds on the intersection over the smaller box (IoS).
DUPLICATE_HEAD_IOS = 0.6
DUPLICATE_BODY_IOS = 0.3
KNOWN_BODY_IOS = 0.6
ATTACHED_HEAD_IOS = 0.2
ATTACHED_HEAD_MARGIN = 0.5  # of the head's size, since a body's box often ends at the neck
# Divisors of `min_score`. A head below the quotient is not refined further, or is rejected before augmentation.
_EARLY_EXIT_SCORE_DIVISOR = 10
_AUGMENTATION_SCORE_DIVISOR = 4

type PointEstimator = Callable[[np.ndarray, np.ndarray], np.ndarray]


class _DogTrack(NamedTuple):
    track_id: int | None  # None until the end of the frame in which it is detected
    score: float
    box: np.ndarray
    head: LandmarkPrediction | None  # None if only the body is visible


def _can_add_box(box: np.ndarray, tracks: Sequence[_DogTrack], max_ios: float) -> bool:
    return len(tracks) < MAX_DOG_COUNT and all(compute_ios(box, track.box) < max_ios for track in tracks)


def _is_attached(body_box: np.ndarray, head_box: np.ndarray) -> bool:
    margins = ATTACHED_HEAD_MARGIN * compute_sizes(head_box)
    return compute_ios(body_box, head_box + np.concatenate([-margins, margins])) > ATTACHED_HEAD_IOS


class DogTracker(DetectThenTrack[_DogTrack, Dogs]):
    """A processor that tracks dogs and classifies their poses.

    Heads are followed in every frame. A body without a head keeps its box until the next detector run.
    """

    def __init__(
        self,
        detector: TiledDogDetector,
        landmark_estimator: DogLandmarkEstimator,
        *,
        min_score: float,
        get_tolerance: Callable[[], float],
        point_estimator: PointEstimator | None,
        scan_tiles_while_facing: bool,
    ) -> None:
        """`get_tolerance` is called in every frame. `point_estimator` replaces the dog net's five points."""
        super().__init__(DETECTION_INTERVAL_S, MAX_DOG_COUNT)
        self._detector = detector
        self._landmark_estimator = landmark_estimator
        self._min_score = min_score
        self._early_exit_score = min_score / _EARLY_EXIT_SCORE_DIVISOR
        self._get_tolerance = get_tolerance
        self._point_estimator = point_estimator
        self._scan_tiles_while_facing = scan_tiles_while_facing
        self.reset()

    @override
    def reset(self) -> None:
        super().reset()
        self._body_tracks: list[_DogTrack] = []
        self._previous_boxes: list[np.ndarray] = []
        self._id_assigner = DogIdAssigner()
        self._scheduled_scope = SearchScope.FRAME_AND_ALL_TILES
        self._were_all_facing = False

    @override
    def _process_frame(self, frame: Frame) -> Dogs:
        if not frame.has_signal:
            self.reset()
            return Dogs(frame, [])
        image = frame.bgr()
        has_run_detector = self._update_tracks(frame, image)
        if not has_run_detector and self._scan_tiles_while_facing and self._were_all_facing:
            self._detect_in_scope(image, SearchScope.NEXT_TILE)
        dogs = [self._create_dog(image, track) for track in self._assign_ids(frame.timestamp_s)]
        result = Dogs(frame, dogs, self._id_assigner.missing_count)
        self._were_all_facing = result.all_facing
        return result

    @override
    def _follow_track(self, image: np.ndarray, track: _DogTrack) -> _DogTrack | None:
        head = self._landmark_estimator.refine_head(image, track.box, self._early_exit_score)
        return self._validate_head(image, _DogTrack(track.track_id, head.probabilities["head"], head.box, head))

    @override
    def _detect_new_tracks(self, image: np.ndarray) -> None:
        self._detect_in_scope(image, self._scheduled_scope)
        self._scheduled_scope = SearchScope.FRAME_AND_NEXT_TILE

    @override
    def _is_duplicate(self, track: _DogTrack, other: _DogTrack) -> bool:
        return compute_ios(track.box, other.box) >= DUPLICATE_HEAD_IOS

    def _detect_in_scope(self, image: np.ndarray, scope: SearchScope) -> None:
        """Add the new heads in `scope`, and replace the body tracks."""
        min_score = max(self._min_score**2, MIN_CANDIDATE_SCORE)
        candidates = self._detector.detect_candidates(image, min_score, scope)[:MAX_CANDIDATE_COUNT]
        for candidate in candidates:
            if candidate.label == "head" and _can_add_box(candidate.box, self._tracks, DUPLICATE_HEAD_IOS):
                self._add_track(self._verify_head(image, candidate))
        self._body_tracks = []
        for candidate in candidates:
            if candidate.label == "body" and self._is_separate_body(candidate.box):
                track = self._verify_body(image, candidate)
                if track is not None:
                    self._body_tracks.append(track)

    def _verify_head(self, image: np.ndarray, candidate: Candidate) -> _DogTrack | None:
        head = self._landmark_estimator.refine_head(image, candidate.box, self._early_exit_score)
        score = compute_head_score(candidate.score, head.probabilities["head"])
        if score < self._min_score / _AUGMENTATION_SCORE_DIVISOR:
            return None
        head = self._landmark_estimator.predict_with_augmentation(image, head)
        score = compute_head_score(candidate.score, head.probabilities["head"])
        box = (candidate.box + 2 * head.box) / 3  # the landmarks tend to miss the tips of long ears
        return self._validate_head(image, _DogTrack(None, score, box, head))

    def _validate_head(self, image: np.ndarray, track: _DogTrack) -> _DogTrack | None:
        """Return `track` if its score, position and size are acceptable, or else None."""
        center = compute_centers(track.box)
        is_in_image = (center >= 0).all() and (center < get_image_size(image)).all()
        is_large_enough = max(compute_sizes(track.box)) >= MIN_HEAD_SIZE_PX
        return track if track.score >= self._min_score and is_in_image and is_large_enough else None

    def _is_separate_body(self, box: np.ndarray) -> bool:
        if not _can_add_box(box, self._tracks + self._body_tracks, DUPLICATE_BODY_IOS):
            return False
        return not any(_is_attached(box, track.box) for track in self._tracks)

    def _verify_body(self, image: np.ndarray, candidate: Candidate) -> _DogTrack | None:
        min_score = self._min_score
        if any(compute_ios(candidate.box, box) > KNOWN_BODY_IOS for box in self._previous_boxes):
            min_score *= KNOWN_BODY_SCORE_FRACTION  # a tracked dog may just have turned away
        if compute_body_score(candidate.score, 1) < min_score:  # no output of the dog net would suffice
            return None
        body_probability = self._landmark_estimator.predict_body_probability(image, candidate.box)
        score = compute_body_score(candidate.score, body_probability)
        return _DogTrack(None, score, candidate.box, None) if score >= min_score else None

    def _assign_ids(self, time_s: float) -> list[_DogTrack]:
        """Give each new track an ID, and return the head tracks followed by the body tracks."""
        tracks = self._tracks + self._body_tracks
        boxes = [track.box for track in tracks]
        track_ids = self._id_assigner.assign_ids(boxes, time_s, [track.track_id for track in tracks])
        tracks = [track._replace(track_id=track_id) for track, track_id in zip(tracks, track_ids, strict=True)]
        self._tracks = [track for track in tracks if track.head is not None]
        self._body_tracks = [track for track in tracks if track.head is None]
        self._previous_boxes = boxes
        return tracks

    def _create_dog(self, image: np.ndarray, track: _DogTrack) -> Dog:
        assert track.track_id is not None
        image_size_wh = get_image_size(image)
        box = track.box.clip(0, np.tile(image_size_wh, 2) - 1).tolist()
        if track.head is None:
            return Dog(track.score, box, dict.fromkeys(POINT_NAMES), "dog", track.track_id, "away", None, 0)
        if self._point_estimator is None:
            points = LANDMARKS_TO_POINTS @ track.head.landmarks
        else:
            points = self._point_estimator(image, track.box)
        overshoots_px = np.maximum(-points, points + 1 - image_size_wh).max(axis=1)
        points_by_name = {
            name: point if overshoot_px <= 0 else None
            for name, point, overshoot_px in zip(POINT_NAMES, points.tolist(), overshoots_px, strict=True)
        }
        ear_tolerance_px = EAR_TOLERANCE * compute_sizes(track.box)[0]
        # The first three points are the eyes and the muzzle, and the last two are the ears.
        is_in_frame = overshoots_px[:3].max() <= 0 and overshoots_px[3:].max() <= ear_tolerance_px
        probabilities = track.head.probabilities
        turn = estimate_turn(points, probabilities)
        pose = classify_pose(turn, self._get_tolerance(), probabilities, is_in_frame=is_in_frame)
        return Dog(track.score, box, points_by_name, "dog", track.track_id, pose, turn, probabilities["eyes_open"])


class DogTrackerFactory:
    """The `ProcessorFactory` of a `DogTracker`.

    Attributes:
        tolerance: The maximum `Dog.turn` of a facing dog. It may be changed while a tracker runs.
    """

    def __init__(
        self,
        min_score: float = DEFAULT_MIN_SCORE,
        tolerance: float = DEFAULT_TOLERANCE,
        landmarks: str = DEFAULT_LANDMARK_METHOD,
        *,
        engine: str = DEFAULT_ENGINE,
        scan_tiles_while_facing: bool = False,
    ) -> None:
        """Validate the options, and open no network yet.

        With `scan_tiles_while_facing`, a tile is searched in every frame in which all dogs face the lens, so that a
        small dog is found before a photo is taken.
        """
        if landmarks not in LANDMARK_METHODS:
            raise ValueError(f"landmarks must be one of {', '.join(LANDMARK_METHODS)}; got {landmarks!r}.")
        self.tolerance = tolerance
        self._min_score = min_score
        self._engine_name = engine
        self._scan_tiles_while_facing = scan_tiles_while_facing
        self._point_estimator: PointEstimator | None = None
        if landmarks == "cascade":
            from .cascade import CascadeLandmarkEstimator  # imports dlib

            self._point_estimator = CascadeLandmarkEstimator()

    @contextmanager
    def __call__(self) -> Iterator[DogTracker]:
        with (
            open_engine(DOG_DETECTOR_MODEL, self._engine_name) as detector_net,
            open_engine(DOG_NET_MODEL, self._engine_name) as dog_net,
        ):
            yield DogTracker(
                TiledDogDetector(Detector.from_model(DOG_DETECTOR_MODEL, detector_net)),
                DogLandmarkEstimator(dog_net),
                min_score=self._min_score,
                get_tolerance=lambda: self.tolerance,
                point_estimator=self._point_estimator,
                scan_tiles_while_facing=self._scan_tiles_while_facing,
            )

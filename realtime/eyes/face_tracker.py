"""Face tracking with two networks: a detector finds each face, and a small landmark network follows it."""

import math
from functools import partial
from typing import override

import numpy as np

from ...engines import Engine
from ..detection.activations import compute_sigmoid
from ..detection.detector import Detector
from ..frames import Detection
from ..tracking.refinement import refine_until_converged
from .base_tracker import MAX_FACE_COUNT, BaseFaceTracker
from .landmarks import FacePose, compute_face_pose, compute_pose_distance, create_face_crop
from .types import FaceTrack

MIN_INTEROCULAR_PX = 10
MAX_ITERATIONS = 3
MIN_NEW_FACE_ITERATIONS = 2
CONVERGENCE_THRESHOLD = 0.12  # of `compute_pose_distance`
MIN_FACE_SEPARATION_IOD = 0.8
_EARLY_EXIT_SCORE_DIVISOR = 10  # of `min_score`: a prediction below the quotient is not refined further
_BOX_WIDTH_PLUS_HEIGHT_IOD = 5  # of the detector's box around an average face


def estimate_initial_pose(detection: Detection) -> FacePose:
    """Return the pose of a face from the box and the two eye points of the detector's `detection`."""
    (x0, y0), (x1, y1) = (point or (0, 0) for point in detection.points.values())
    left, top, right, bottom = detection.box
    interocular_px = (right - left + bottom - top) / _BOX_WIDTH_PLUS_HEIGHT_IOD
    return FacePose((x0 + x1) / 2, (y0 + y1) / 2, interocular_px, math.atan2(y1 - y0, x1 - x0))


def _is_same_face(pose_a: FacePose, pose_b: FacePose) -> bool:
    offset_px = math.hypot(pose_a.x - pose_b.x, pose_a.y - pose_b.y)
    return offset_px <= MIN_FACE_SEPARATION_IOD * min(pose_a.interocular_px, pose_b.interocular_px)


def _is_converged(pose: FacePose, next_pose: FacePose) -> bool:
    return compute_pose_distance(pose, next_pose) < CONVERGENCE_THRESHOLD


class FaceTracker(BaseFaceTracker):
    """The face tracker of the `network` and `four-box` methods."""

    def __init__(self, detector: Detector, landmark_net: Engine, min_score: float) -> None:
        super().__init__(min_score)
        self._detector = detector
        self._landmark_net = landmark_net

    @override
    def _follow_track(self, image: np.ndarray, track: FaceTrack) -> FaceTrack | None:
        return self._refine_track(image, track.track_id, track.pose)

    @override
    def _detect_new_tracks(self, image: np.ndarray) -> None:
        for detection in self._detector(image, self._min_score)[:MAX_FACE_COUNT]:
            pose = estimate_initial_pose(detection)
            if any(_is_same_face(pose, track.pose) for track in self._tracks):
                continue
            track = self._refine_track(image, next(self._id_counter), pose, MIN_NEW_FACE_ITERATIONS)
            if track is None:
                continue
            joint_score = track.score * detection.score  # both networks must accept a new face
            if joint_score >= self._min_score:
                self._add_track(track._replace(score=joint_score))

    @override
    def _is_duplicate(self, track: FaceTrack, other: FaceTrack) -> bool:
        return _is_same_face(track.pose, other.pose)

    def _refine_track(
        self, image: np.ndarray, track_id: int, pose: FacePose, min_iterations: int = 1
    ) -> FaceTrack | None:
        """Return the face near `pose`, re-centering the crop on each prediction, or None if there is none."""
        predict = partial(self._predict_track, image, track_id)
        track = refine_until_converged(predict, pose, _is_converged, MAX_ITERATIONS, min_iterations)
        return track if track is not None and track.score >= self._min_score else None

    def _predict_track(
        self, image: np.ndarray, track_id: int, pose: FacePose
    ) -> tuple[FaceTrack, FacePose] | tuple[None, None]:
        """Run the landmark network once at `pose`. Return (None, None) if the prediction is implausible."""
        crop = create_face_crop(pose)
        pixels = crop.extract_pixels(image).astype(np.float32)[None, None]
        crop_points, crop_direction, logit = self._landmark_net.run(pixels)
        points = crop.to_image(crop_points[0])
        head_direction = crop.rotate_to_image(*crop_direction[0].tolist())
        score = compute_sigmoid(logit.astype(float)).item()
        pose = compute_face_pose(points, head_direction)
        is_in_image = 0 <= pose.x < image.shape[1] and 0 <= pose.y < image.shape[0]
        has_valid_size = MIN_INTEROCULAR_PX <= pose.interocular_px < max(image.shape)
        if not is_in_image or not has_valid_size or score < self._min_score / _EARLY_EXIT_SCORE_DIVISOR:
            return None, None
        return FaceTrack(track_id, score, points, head_direction, pose), pose

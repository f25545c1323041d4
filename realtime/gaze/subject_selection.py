"""Selection of the tracked person among the detected faces."""

from collections.abc import Sequence

from ..eyes.landmarks import FacePose, compute_pose_distance
from ..eyes.types import Face
from ..frames import Frame, compute_elapsed_s

MAX_MATCH_DISTANCE_IOD = 1.2  # in interocular distances
REACQUISITION_WINDOW_S = 1.5  # for this long after the subject is lost, only a face near their last pose matches
CONFIRMATION_DURATION_S = 2.5  # without a reference pose, a face that is tracked for this long is confirmed
_OFF_CENTER_PENALTY = 4


class SubjectSelector:
    """A selector that stays with one person.

    A face that appears together with the subject is a bystander, and is not selected when the subject leaves.
    """

    def __init__(self) -> None:
        self._track_id: int | None = None
        self._last_pose: FacePose | None = None
        self._selected_at_s = 0.0
        self._last_seen_at_s = 0.0
        self._is_confirmed = False
        self._was_only_face = False  # in the previous frame
        self._bystander_ids: set[int] = set()

    def select_face(self, faces: Sequence[Face], frame: Frame, reference_pose: FacePose | None) -> Face | None:
        """Return the subject's face among `faces`, or None if the subject is absent.

        `reference_pose` is the face's pose during calibration. Without it, a large, central face is preferred.
        """
        if frame.is_still:
            return _select_best_face(faces, frame, reference_pose)
        subject = self._find_tracked_face(faces, frame, reference_pose)
        if subject is None:
            subject = _select_best_face(self._get_candidates(faces, frame), frame, reference_pose or self._last_pose)
        if subject:
            self._update_subject(subject, frame.timestamp_s, reference_pose)
            self._bystander_ids = {face.track.track_id for face in faces if face is not subject}
        self._was_only_face = subject is not None and len(faces) == 1
        return subject

    def _find_tracked_face(self, faces: Sequence[Face], frame: Frame, reference_pose: FacePose | None) -> Face | None:
        tracked_face = next((face for face in faces if face.track.track_id == self._track_id), None)
        if tracked_face and reference_pose and not self._is_confirmed:
            # A bystander may have been selected before the subject sat down.
            nearest_face = _select_best_face(faces, frame, reference_pose)
            if nearest_face and _is_near(nearest_face.track.pose, reference_pose):
                return nearest_face
        return tracked_face

    def _get_candidates(self, faces: Sequence[Face], frame: Frame) -> Sequence[Face]:
        """Return the faces that may be the subject's after its track was lost."""
        candidates = [face for face in faces if face.track.track_id not in self._bystander_ids]
        # A single face that replaces the subject's between two frames is the subject's, after fast motion or a cut.
        is_direct_replacement = self._was_only_face and len(faces) == 1
        is_recently_lost = compute_elapsed_s(self._last_seen_at_s, frame.timestamp_s) < REACQUISITION_WINDOW_S
        if self._last_pose and is_recently_lost and not is_direct_replacement:
            return [face for face in candidates if _is_near(face.track.pose, self._last_pose)]
        return candidates if self._is_confirmed else faces

    def _update_subject(self, subject: Face, time_s: float, reference_pose: FacePose | None) -> None:
        if subject.track.track_id != self._track_id:
            self._track_id = subject.track.track_id
            self._selected_at_s = time_s
            self._is_confirmed = False
        self._last_pose = subject.track.pose
        self._last_seen_at_s = time_s
        if reference_pose:
            self._is_confirmed |= _is_near(subject.track.pose, reference_pose)
        else:
            self._is_confirmed |= compute_elapsed_s(self._selected_at_s, time_s) > CONFIRMATION_DURATION_S


def _is_near(pose: FacePose, other_pose: FacePose) -> bool:
    return compute_pose_distance(pose, other_pose) < MAX_MATCH_DISTANCE_IOD


def _select_best_face(faces: Sequence[Face], frame: Frame, expected_pose: FacePose | None) -> Face | None:
    """Return the face nearest to `expected_pose`; without one, the best by size, centrality and score."""

    def compute_cost(face: Face) -> float:
        pose = face.track.pose
        if expected_pose:
            return compute_pose_distance(pose, expected_pose)
        center_offset = abs(pose.x / frame.size_wh[0] - 0.5)
        return (1 + _OFF_CENTER_PENALTY * center_offset) / pose.interocular_px / face.score**2

    return min(faces, key=compute_cost, default=None)

"""The detection schedule and the track IDs that all face trackers share."""

import itertools
from typing import override

from ..frames import Frame
from ..tracking.detect_then_track import DetectThenTrack
from .motion_gate import MotionGate
from .types import FaceTrack

MAX_FACE_COUNT = 10
DETECTION_INTERVAL_S = 0.5  # between searches for further faces, while one is tracked


class BaseFaceTracker(DetectThenTrack[FaceTrack, list[FaceTrack]]):
    """A tracker for grayscale frames. Track IDs are never reused, even after a reset.

    The detector runs while there is no track, when a track is lost, and on schedule if the motion gate allows it.
    """

    def __init__(self, min_score: float) -> None:
        super().__init__(DETECTION_INTERVAL_S, MAX_FACE_COUNT)
        self._min_score = min_score
        self._id_counter = itertools.count()
        self._motion_gate = MotionGate()

    @override
    def _process_frame(self, frame: Frame) -> list[FaceTrack]:
        self._update_tracks(frame, frame.grey)
        return self._tracks

    @override
    def _should_detect(self, frame: Frame, *, is_track_lost: bool) -> bool:
        force = is_track_lost or not self._tracks  # true after a reset, which thus renews the gate's reference
        is_due = super()._should_detect(frame, is_track_lost=force)
        return is_due and self._motion_gate.admit_frame(frame, self._tracks, force=force)

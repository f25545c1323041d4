"""The detect-then-track loop: a cheap local model follows each track, and a detector adds new tracks on a schedule."""

from abc import abstractmethod
from typing import override

import numpy as np

from ..frames import Frame
from .base import Tracker
from .scheduler import DetectionScheduler


class DetectThenTrack[T, R](Tracker[R]):
    """A tracker with tracks of type `T` and results of type `R`. Its `_process_frame` calls `_update_tracks`."""

    def __init__(self, detection_interval_s: float, max_track_count: int) -> None:
        self._scheduler = DetectionScheduler(detection_interval_s)
        self._max_track_count = max_track_count
        self._tracks: list[T] = []

    @override
    def reset(self) -> None:
        self._scheduler.reset()
        self._tracks = []

    def _update_tracks(self, frame: Frame, image: np.ndarray) -> bool:
        """Follow the tracks into `image`, the pixels of `frame`, and return whether the detector ran as well."""
        previous_tracks = self._tracks
        self._tracks = []
        for track in previous_tracks:
            self._add_track(self._follow_track(image, track))
        if not self._should_detect(frame, is_track_lost=len(self._tracks) < len(previous_tracks)):
            return False
        self._detect_new_tracks(image)
        return True

    def _add_track(self, track: T | None) -> None:
        """Append `track`, unless it is None, exceeds the maximum count, or duplicates an earlier track."""
        if track is None or len(self._tracks) >= self._max_track_count:
            return
        if not any(self._is_duplicate(track, other) for other in self._tracks):
            self._tracks.append(track)

    def _should_detect(self, frame: Frame, *, is_track_lost: bool) -> bool:
        """Return whether the detector runs on `frame`."""
        return self._scheduler.try_start_run(frame.timestamp_s, force=is_track_lost)

    @abstractmethod
    def _follow_track(self, image: np.ndarray, track: T) -> T | None:
        """Return `track` of the previous frame at its position in `image`, or None if it is lost."""

    @abstractmethod
    def _detect_new_tracks(self, image: np.ndarray) -> None:
        """Run the detector on `image`, and pass each new track to `_add_track`."""

    @abstractmethod
    def _is_duplicate(self, track: T, other: T) -> bool:
        """Return whether `track` and `other` cover the same object."""

"""Frame differencing that skips scheduled face detection while nothing but the tracked heads has changed."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..frames import Frame, compute_elapsed_s
from ..geometry.boxes import compute_bounding_box
from .types import FaceTrack

MAX_STATIC_INTERVAL_S = 2.0  # between detector runs in a static scene
THUMBNAIL_SIZE_WH = (48, 36)
CHANGE_THRESHOLD = 0.08  # of the mean brightness
_SAMPLES_PER_THUMBNAIL_PIXEL = 4  # along each axis
_HEAD_MARGINS_IOD = np.array([[-0.4, -0.9], [0.4, 0.6]])  # around the face, for the hair and the neck


class MotionGate:
    """A comparison of each frame with the one on which the detector last ran."""

    def __init__(self) -> None:
        self._reference: np.ndarray | None = None
        self._reference_time_s = 0.0

    def admit_frame(self, frame: Frame, tracks: Sequence[FaceTrack], *, force: bool) -> bool:
        """Return whether the detector should run on `frame`. If so, `frame` becomes the reference."""
        stride = max(1, len(frame.grey) // (_SAMPLES_PER_THUMBNAIL_PIXEL * THUMBNAIL_SIZE_WH[1]))
        thumbnail = cv2.resize(frame.grey[::stride, ::stride], THUMBNAIL_SIZE_WH, interpolation=cv2.INTER_AREA)
        if not force and self._is_static(thumbnail, frame, tracks):
            return False
        self._reference = thumbnail
        self._reference_time_s = frame.timestamp_s
        return True

    def _is_static(self, thumbnail: np.ndarray, frame: Frame, tracks: Sequence[FaceTrack]) -> bool:
        reference_age_s = compute_elapsed_s(self._reference_time_s, frame.timestamp_s)
        if self._reference is None or not 0 <= reference_age_s < MAX_STATIC_INTERVAL_S:
            return False
        difference = cv2.absdiff(thumbnail, self._reference)
        for track in tracks:
            corners = compute_bounding_box(track.points).reshape(2, 2) + _HEAD_MARGINS_IOD * track.pose.interocular_px
            top_left, bottom_right = (corners / frame.size_wh * THUMBNAIL_SIZE_WH + [[-1], [1]]).astype(int).tolist()
            cv2.rectangle(difference, top_left, bottom_right, (0,), cv2.FILLED)
        return bool(difference.max() < CHANGE_THRESHOLD * thumbnail.mean())

"""Face tracking with OpenCV's Haar cascades (Viola and Jones, 2001), for the `hough` method.

A cascade's individual windows jump by several pixels, so every position is the mean of all the accepted windows.
"""

from pathlib import Path
from typing import override

import cv2
import numpy as np

from ..geometry.crop import Crop
from .base_tracker import MAX_FACE_COUNT, BaseFaceTracker
from .landmarks import FacePose, compute_pose_distance
from .types import FaceTrack

DETECTION_SIZE_PX = 400  # the frame's longer side during detection
MIN_WINDOW_PX = 30  # at that size
DETECTION_SCALE_FACTOR = 1.15
TRACKING_WINDOW_PX = 64  # a face's box in the crop in which it is followed
TRACKING_SCALE_FACTOR = 1.07
HALF_SCORE_WINDOW_COUNT = 6  # a face with this many accepted windows scores 0.5
MIN_POSE_DISTANCE = 1.2  # between two faces
# The eyes in the cascade's box, as fractions of its side: their distance, and their height above its center.
INTEROCULAR_FRACTION = 0.375
EYE_HEIGHT_FRACTION = 0.112
_TRACKING_CROP_SIZE_WH = (TRACKING_WINDOW_PX * 3 // 2, TRACKING_WINDOW_PX * 3 // 2)
_TRACKING_WINDOW_RANGE_PX = (TRACKING_WINDOW_PX * 3 // 4, TRACKING_WINDOW_PX * 4 // 3)


def load_haar_cascade(name: str) -> cv2.CascadeClassifier:
    """Load the cascade `name` from OpenCV's data. It is parsed from memory, as OpenCV rejects some Windows paths."""
    xml = (Path(cv2.__file__).with_name("data") / f"haarcascade_{name}.xml").read_text("utf-8")
    storage = cv2.FileStorage(xml, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade


def detect_windows(
    cascade: cv2.CascadeClassifier,
    image: np.ndarray,
    crop: Crop,
    scale_factor: float,
    window_range_px: tuple[int, int],
) -> np.ndarray:
    """Return the center x, center y and side length (n, 3) of each window that `cascade` accepts in `crop`.

    The result is in image pixels. `window_range_px` is the minimum and maximum side length in crop pixels.
    """
    min_px, max_px = window_range_px
    windows = cascade.detectMultiScale(
        crop.extract_pixels(image), scale_factor, minNeighbors=0, minSize=(min_px, min_px), maxSize=(max_px, max_px)
    )
    boxes_xywh = np.reshape(windows, (-1, 4))
    centers = crop.to_image(boxes_xywh[:, :2] + (boxes_xywh[:, 2:] - 1) / 2)
    return np.column_stack([centers, boxes_xywh[:, 2] * crop.scale])


def _convert_window_to_pose(center_x: float, center_y: float, side_px: float) -> FacePose:
    return FacePose(center_x, center_y - EYE_HEIGHT_FRACTION * side_px, INTEROCULAR_FRACTION * side_px, 0)


class HaarFaceTracker(BaseFaceTracker):
    """A face tracker that measures neither landmarks nor the head's direction."""

    def __init__(self, min_score: float) -> None:
        super().__init__(min_score)
        self._cascade = load_haar_cascade("frontalface_alt2")

    @override
    def _follow_track(self, image: np.ndarray, track: FaceTrack) -> FaceTrack | None:
        return self._refine_track(image, track.track_id, track.pose)

    @override
    def _detect_new_tracks(self, image: np.ndarray) -> None:
        scale = max(1, max(image.shape) / DETECTION_SIZE_PX)
        if min(image.shape) < MIN_WINDOW_PX * scale:
            return
        resized = cv2.resize(image, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
        windows = self._cascade.detectMultiScale(
            resized, DETECTION_SCALE_FACTOR, minNeighbors=1, minSize=(MIN_WINDOW_PX, MIN_WINDOW_PX)
        )
        boxes_xywh = (np.reshape(windows, (-1, 4)) * scale).tolist()
        boxes_xywh.sort(key=lambda box: (-box[2], box))
        for left, top, side_px, _ in boxes_xywh[: 2 * MAX_FACE_COUNT]:
            pose = _convert_window_to_pose(left + side_px / 2, top + side_px / 2, side_px)
            self._add_track(self._refine_track(image, next(self._id_counter), pose))

    @override
    def _is_duplicate(self, track: FaceTrack, other: FaceTrack) -> bool:
        return compute_pose_distance(track.pose, other.pose) <= MIN_POSE_DISTANCE

    def _refine_track(self, image: np.ndarray, track_id: int, pose: FacePose) -> FaceTrack | None:
        """Return the face near `pose`, or None if the cascade accepts too few windows there."""
        side_px = pose.interocular_px / INTEROCULAR_FRACTION
        center_y = pose.y + EYE_HEIGHT_FRACTION * side_px
        crop = Crop(pose.x, center_y, side_px / TRACKING_WINDOW_PX, 0, _TRACKING_CROP_SIZE_WH)
        windows = detect_windows(self._cascade, image, crop, TRACKING_SCALE_FACTOR, _TRACKING_WINDOW_RANGE_PX)
        score = len(windows) / (len(windows) + HALF_SCORE_WINDOW_COUNT)
        if score < self._min_score:
            return None
        x, y, side_px = windows.mean(axis=0).tolist()
        corners = np.add((x, y), [[-side_px / 2], [side_px / 2]])
        return FaceTrack(track_id, score, corners, None, _convert_window_to_pose(x, y, side_px))

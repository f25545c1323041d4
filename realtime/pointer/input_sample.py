"""The pointer's input for one frame."""

from dataclasses import dataclass
from enum import StrEnum, auto

from ..eyes.landmarks import FACE_POINTS
from ..frames import Point
from ..gaze.types import Gaze

# These landmarks are far from the neck's pivot, and speech does not move them.
_NOSE_LANDMARK_INDICES = [FACE_POINTS.index(name) for name in ("bridge", "nose")]


class EyeState(StrEnum):
    """The state of the user's eyes in a frame."""

    OPEN = auto()
    CLOSED = auto()
    NOT_DETECTED = auto()


@dataclass(frozen=True, slots=True)
class InputSample:
    """The measurements of one frame. Only `gaze_px` depends on the profile, so gaze drift does not affect the rest."""

    time_s: float
    eye_state: EyeState
    gaze_px: Point | None = None  # in screen pixels
    nose_px: Point = (0, 0)  # in frame pixels
    interocular_px: float = 1  # in frame pixels

    @classmethod
    def from_gaze(cls, result: Gaze) -> InputSample:
        """Return the sample for the subject of the gaze tracker's `result`."""
        time_s = result.frame.timestamp_s
        face = result.subject
        if face is None or not face.has_visible_eye:
            return cls(time_s, EyeState.NOT_DETECTED)
        track = face.track
        if len(track.points) == len(FACE_POINTS):
            nose_x, nose_y = track.points[_NOSE_LANDMARK_INDICES].mean(axis=0).tolist()
        else:  # the method has no nose landmarks, so use the face's position
            nose_x, nose_y = track.pose[:2]
        gaze = result.sample
        gaze_px = None if gaze.x is None or gaze.y is None else (gaze.x, gaze.y)
        eye_state = EyeState.OPEN if face.has_valid_gaze else EyeState.CLOSED
        return cls(time_s, eye_state, gaze_px, (nose_x, nose_y), track.pose.interocular_px)

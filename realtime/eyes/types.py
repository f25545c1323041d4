"""The result types of the `eyes` kind, which are the same for every method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, override

import numpy as np

from ...calibration.features import EYE_NAMES
from ..frames import Detection, Result
from ..geometry.boxes import compute_bounding_box
from .landmarks import Direction, FacePose

PUPIL_POINT_NAMES = tuple(f"{eye_name}_pupil" for eye_name in EYE_NAMES)
MAX_HEAD_ANGLE_SINE = math.sin(math.radians(50))  # from the lens; the eye net was not trained on larger angles


class FaceTrack(NamedTuple):
    """One tracked face in one frame."""

    track_id: int
    score: float
    points: np.ndarray  # `FACE_POINTS`, or two opposite corners of the face's box
    head_direction: Direction | None  # None if the method does not measure it
    pose: FacePose


class GazeEstimate(NamedTuple):
    """A gaze direction before calibration, and the standard deviations of its error."""

    x: float
    y: float
    std_x: float
    std_y: float


class Eye(NamedTuple):
    """The measurements of one eye, in image pixels."""

    points: np.ndarray  # `EYE_POINTS`; the pupil may be behind a lid
    iris_center: Sequence[float]  # reported as the pupil, since it is where an annotator would mark it
    gaze: GazeEstimate  # from this eye alone
    features: Sequence[float]  # the eye net's embedding, an input of the calibration
    is_open: bool
    is_visible: bool  # False if the eye is occluded


def average_gaze(eyes: Sequence[Eye]) -> GazeEstimate:
    """Return the binocular gaze for a method that measures each eye separately."""
    right, left = (eye.gaze for eye in eyes)
    return GazeEstimate(
        (right.x + left.x) / 2,
        (right.y + left.y) / 2,
        math.hypot(right.std_x, left.std_x) / 2,
        math.hypot(right.std_y, left.std_y) / 2,
    )


@dataclass(frozen=True, slots=True, eq=False)
class Face(Detection):
    """A `Detection` of the `eyes` kind. Its `points` are `right_pupil` and `left_pupil`, each None if occluded.

    Attributes:
        track: The track ID, the face landmarks and the head pose.
        eyes: The right eye, then the left eye.
        gaze: The uncalibrated gaze from both eyes. It is meaningless while an eye is occluded.
    """

    track: FaceTrack
    eyes: tuple[Eye, ...]
    gaze: GazeEstimate

    @classmethod
    def from_track(cls, track: FaceTrack, eyes: tuple[Eye, ...], gaze: GazeEstimate) -> Self:
        """Return the face of `track`, with its box and points derived from `track` and `eyes`."""
        pupils = {
            name: eye.iris_center if eye.is_visible else None for name, eye in zip(PUPIL_POINT_NAMES, eyes, strict=True)
        }
        return cls(track.score, compute_bounding_box(track.points).tolist(), pupils, "face", track, eyes, gaze)

    @property
    def eyes_open(self) -> bool:
        """Whether both eyes are visible and open."""
        return all(eye.is_open and eye.is_visible for eye in self.eyes)

    @property
    def has_valid_gaze(self) -> bool:
        """Whether an eye is visible, and no visible eye is closed."""
        return self.has_visible_eye and all(eye.is_open for eye in self.eyes if eye.is_visible)

    @property
    def has_visible_eye(self) -> bool:
        """Whether an eye is not occluded, and the head is within 50 degrees of the lens."""
        direction = self.track.head_direction
        is_turned_away = direction is not None and math.hypot(*direction) > MAX_HEAD_ANGLE_SINE
        return any(eye.is_visible for eye in self.eyes) and not is_turned_away

    @property
    def head_deg(self) -> dict[str, float | None]:
        """The head's angles in degrees: `yaw` toward the image's right, `pitch` upward and `roll` clockwise.

        Yaw and pitch are 0 when the head faces the lens. All are None if the method does not measure them.
        """
        direction = self.track.head_direction
        if direction is None:
            return dict.fromkeys(("yaw", "pitch", "roll"))
        yaw_deg, downward_deg = (math.degrees(math.asin(min(1, max(-1, component)))) for component in direction)
        return {"yaw": yaw_deg, "pitch": -downward_deg, "roll": math.degrees(self.track.pose.roll_rad)}

    @override
    def to_json(self) -> dict[str, Any]:
        """Return the keys of `Detection.to_json`, and `eyes_open`, `id` and `head_deg`."""
        head_deg = {name: None if angle is None else round(angle, 1) for name, angle in self.head_deg.items()}
        return {**Detection.to_json(self), "eyes_open": self.eyes_open, "id": self.track.track_id, "head_deg": head_deg}


@dataclass(frozen=True, slots=True, eq=False)
class Faces(Result):
    """The `Result` of the `eyes` kind for one frame."""

    objects: Sequence[Face]

"""Result types of the gaze tracker."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...calibration import Profile
from ..eyes.types import Face, Faces

GazeStatus = Literal["ok", "no_signal", "no_face", "eyes_hidden", "eyes_shut", "uncalibrated"]


@dataclass(frozen=True, slots=True)
class GazeSample:
    """The gaze point of one frame, in screen pixels. It may lie outside the screen.

    Attributes:
        frame: The index of the frame in its source.
        time_s: The frame's time in seconds from the start of the source, or None for a still image.
        status: "ok", or the reason why there is no gaze point.
        x: The unsmoothed horizontal position. None unless `valid`.
        y: The unsmoothed vertical position. None unless `valid`.
        smooth_x: The horizontal position averaged over the current fixation. None unless `valid`.
        smooth_y: The vertical position averaged over the current fixation. None unless `valid`.
        in_range: Whether the head pose is within the profile's calibrated range. None unless `valid`.
        confidence: A score from 0 to 1 that rises as the expected error falls. It is not a probability.
    """

    frame: int
    time_s: float | None
    status: GazeStatus
    x: float | None = None
    y: float | None = None
    smooth_x: float | None = None
    smooth_y: float | None = None
    in_range: bool | None = None
    confidence: float = 0

    @property
    def valid(self) -> bool:
        """Whether the sample has a gaze point."""
        return self.status == "ok"

    @property
    def blink(self) -> bool:
        """Whether the eyes are visible but closed."""
        return self.status == "eyes_shut"


@dataclass(frozen=True, slots=True, eq=False)
class Gaze(Faces):
    """The gaze tracker's result for one frame.

    Attributes:
        frame: The frame that was processed.
        objects: Every detected face.
        subject: The face of the tracked person, or None if they are not in the frame.
        features: The subject's feature row, which is the input of the gaze model. None unless an eye is visible
            and open.
        sample: The gaze point and its status.
        profile: The profile that produced `sample`, or None if the tracker is uncalibrated.
        is_after_restart: Whether this is the first result since the tracker was restarted.
        way_back: An instruction for returning to the calibrated head-pose range, or None while inside it.
    """

    subject: Face | None
    features: np.ndarray | None
    sample: GazeSample
    profile: Profile | None
    is_after_restart: bool
    way_back: str | None


def get_head_angles_deg(result: Gaze) -> list[float | None]:
    """Return the subject's yaw, pitch and roll in degrees, with None for each unknown angle."""
    if result.subject is None:
        return [None, None, None]
    return list(result.subject.head_deg.values())

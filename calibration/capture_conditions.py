"""Statistics of a calibration's frames that its stored features do not contain."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CaptureConditions:
    """The capture statistics of one calibration.

    Attributes:
        lost_frame_fraction: The fraction of the frames with a target that yielded no feature row.
        face_brightness: The median over frames of the face box's mean gray level, from 0 to 255.
    """

    lost_frame_fraction: float
    face_brightness: float

    def __post_init__(self) -> None:
        if not 0 <= self.lost_frame_fraction <= 1:
            raise ValueError(f"lost_frame_fraction must be from 0 to 1; got {self.lost_frame_fraction}")
        if not 0 <= self.face_brightness <= 255:
            raise ValueError(f"face_brightness must be from 0 to 255; got {self.face_brightness}")

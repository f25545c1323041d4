"""The configuration of a gaze session."""

from dataclasses import dataclass, field

from ..defaults import DEFAULT_ENGINE
from ..sources.factory import SourceLike
from .profile_location import ProfileLocation


@dataclass(frozen=True, kw_only=True)
class TrackerConfig:
    """The source, profile and models with which a `GazeSession` tracks.

    Attributes:
        profile_location: Where the profile is loaded from and saved to.
        source: A source or its name. None is the profile's camera, or else the default camera.
        camera_size_wh: The frame size to request from a camera. None is the profile's.
        engine: The name of the inference engine.
        method: The eye detection method. None is the profile's.
        trainer: The optimizer that fits the gaze model. None is the profile's.
        distance_mm: The measured distance from the eyes to the screen, if known.
    """

    profile_location: ProfileLocation = field(default_factory=ProfileLocation)
    source: SourceLike = None
    camera_size_wh: tuple[int, int] | None = None
    engine: str = DEFAULT_ENGINE
    method: str | None = None
    trainer: str | None = None
    distance_mm: float | None = None

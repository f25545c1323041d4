"""The result types of the `dogs` kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, override

from ..frames import Detection, Result

DogPose = Literal["facing", "turned", "away", "head_down", "eyes_shut", "cut_off", "unclear"]


@dataclass(frozen=True, slots=True, eq=False)
class Dog(Detection):
    """A `Detection` of the `dogs` kind.

    `box` contains the head, and `points` are `left_eye`, `right_eye`, `muzzle`, `left_ear` and `right_ear`, each None
    if it is outside the frame. If `pose` is "away", `box` contains the body and all points are None.

    Attributes:
        identity: The track ID, which stays the same across the frames of a video.
        pose: "facing", or the reason why the dog does not face the lens.
        turn: The face's asymmetry, which is 0 for a frontal face; None if `pose` is "away".
        eyes_open_probability: The probability that the eyes are open.
    """

    identity: int
    pose: DogPose
    turn: float | None
    eyes_open_probability: float

    @property
    def facing(self) -> bool:
        """Whether the dog faces the lens."""
        return self.pose == "facing"

    @override
    def to_json(self) -> dict[str, Any]:
        """Return the keys of `Detection.to_json`, and `facing`, `pose`, `turn` and `id`."""
        turn = None if self.turn is None else round(self.turn, 3)
        return {**Detection.to_json(self), "facing": self.facing, "pose": self.pose, "turn": turn, "id": self.identity}


@dataclass(frozen=True, slots=True, eq=False)
class Dogs(Result):
    """The `Result` of the `dogs` kind for one frame.

    Attributes:
        objects: The detected dogs.
        missing: The number of dogs whose tracks were lost in the last two seconds, and which may still be present.
    """

    objects: Sequence[Dog]
    missing: int = 0

    @property
    def all_facing(self) -> bool:
        """Whether there is at least one dog, none is missing, and all face the lens."""
        return bool(self.objects) and not self.missing and all(dog.facing for dog in self.objects)

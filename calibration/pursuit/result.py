"""The result of a calibration's smooth-pursuit step."""

from dataclasses import dataclass
from typing import Literal, override

from ..target_samples import Dot

type PursuitStatus = Literal["used", "eyes_not_visible", "not_followed", "inconsistent", "no_improvement"]

_REJECTION_REASONS: dict[PursuitStatus, str] = {
    "eyes_not_visible": "open eyes were seen in too few of its frames",
    "not_followed": "the eyes did not follow it",
    "inconsistent": "the gaze on it was offset from the gaze on the other dots",
    "no_improvement": "it did not lower the error on the other dots",
}


@dataclass(frozen=True, eq=False)
class Pursuit:
    """The result of a smooth-pursuit step. `str()` returns a summary for the user.

    Attributes:
        status: "used", or the reason for rejecting the step: "eyes_not_visible", "not_followed", "inconsistent"
            or "no_improvement".
        lag_s: The sum of the eye's latency and the camera and display delays, or None unless the eyes followed
            the target.
        segments: The observations that were added to the gaze model. It is empty unless `status` is "used".
    """

    status: PursuitStatus
    lag_s: float | None = None
    segments: tuple[Dot, ...] = ()

    @override
    def __str__(self) -> str:
        lag = "" if self.lag_s is None else f" The gaze lagged it by {round(1000 * self.lag_s)} ms."
        if self.status == "used":
            return f"The moving dot added {len(self.segments)} positions.{lag}"
        return f"The moving dot was left out: {_REJECTION_REASONS[self.status]}.{lag}"

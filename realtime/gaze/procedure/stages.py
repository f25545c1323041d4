"""Immutable snapshots of a calibration procedure, which describe what to draw."""

from dataclasses import dataclass

import numpy as np

from ....calibration import Profile, Target
from ....calibration.pursuit.path import PursuitPath
from ...frames import Point


@dataclass(frozen=True)
class PositioningStage:
    """The stage before the targets, in which the subject adjusts their position.

    Attributes:
        hint: What the subject should change, or None if nothing needs to change.
        progress: From 0 to 1. The targets start at 1.
    """

    hint: str | None = "Waiting for the camera."
    progress: float = 0


@dataclass(frozen=True)
class TargetStage:
    """The presentation of one target. Timestamps are on the clock of `Frame.captured_at`.

    Attributes:
        previous_px: The position from which the target moves in.
        shown_at: When the target appeared.
        sampling_starts_at: When sampling starts. It is infinite while a self-paced target waits for the subject.
        duration_s: How long the target is sampled.
        path: The path of a pursuit target, which starts to move at `sampling_starts_at`.
    """

    target: Target
    previous_px: Point
    shown_at: float
    sampling_starts_at: float
    duration_s: float
    path: PursuitPath | None = None

    def locate_target(self, timestamp: float) -> Target:
        """Return the target with its position at `timestamp`."""
        if self.path is None:
            return self.target
        return self.target._replace(position_px=self.path.get_position(max(0, timestamp - self.sampling_starts_at)))


@dataclass(frozen=True, eq=False)
class ReviewStage:
    """The outcome of a procedure: either a profile or a failure message.

    Attributes:
        gaze_px: The held-out mean gaze on each of `targets`, of shape (n, 2). It is NaN where there is none.
        rejected_indices: The indices of the `targets` that should be repeated.
    """

    profile: Profile | None
    failure: str | None
    targets: list[Target]
    gaze_px: np.ndarray
    rejected_indices: list[int]

    @property
    def missed_pursuit(self) -> bool:
        """Whether a pursuit target was shown and the gaze did not follow it."""
        return bool(self.profile and self.profile.pursuit and self.profile.pursuit.lag_s is None)


Stage = PositioningStage | TargetStage | ReviewStage

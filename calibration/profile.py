"""The profile: the record of one person's calibration."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import numpy as np

from .blink_detection import compute_min_eye_openings
from .capture_conditions import CaptureConditions
from .evaluation.cross_validation import Quality
from .evaluation.data_quality import Validation
from .features import FeatureBatch
from .model.gaze_model import GazeModel
from .model.head_pose_range import HeadPoseRange
from .pursuit.result import Pursuit
from .screen import Screen
from .target_samples import Dot


@dataclass(frozen=True)
class Setup:
    """The capture configuration of a calibration. Features from different setups are not comparable.

    Attributes:
        method: The eye detection method: "network", "four-box" or "hough".
        models: The fingerprint of each network that the method uses, by model name.
        frame_size_wh: The (width, height) of the frames in pixels.
        camera: The name of the camera, or None if it is unknown.
    """

    method: str
    models: dict[str, str]
    frame_size_wh: tuple[int, int]
    camera: str | None = None


@dataclass(frozen=True, eq=False)
class Profile:
    """One person's calibration, with the samples that are needed to fit it again.

    Attributes:
        name: The name of the profile or participant.
        created: The time of the calibration, in ISO 8601.
        setup: The capture configuration.
        dots: The calibration and validation targets, with their samples.
        gaze_model: The fitted function from feature rows to screen pixels.
        quality: The error of `gaze_model` on held-out targets.
        drift: The target of the latest drift correction, which `gaze_model` includes, or None.
        validation: The latest validation, or None.
        pursuit: The result of the smooth-pursuit step, or None if the calibration had none.
        conditions: The capture statistics, or None if they were not recorded.
    """

    name: str
    created: str
    setup: Setup
    dots: tuple[Dot, ...]
    gaze_model: GazeModel
    quality: Quality
    drift: Dot | None = None
    validation: Validation | None = None
    pursuit: Pursuit | None = None
    conditions: CaptureConditions | None = None

    @property
    def screen(self) -> Screen:
        """Return the screen that the profile was calibrated on."""
        return self.gaze_model.screen

    @property
    def pursuit_segments(self) -> tuple[Dot, ...]:
        """Return the observations that `gaze_model` was fitted to in addition to `dots`."""
        return self.pursuit.segments if self.pursuit else ()

    @property
    def reference_head_position(self) -> np.ndarray:
        """Return the median `FeatureBatch.head_position` (3,) of the drift correction, or else of the calibration."""
        dots = [self.drift] if self.drift else self.dots
        rows = np.vstack([dot.rows for dot in dots])
        return np.median(FeatureBatch(rows).head_position, axis=0)

    @cached_property
    def head_pose_range(self) -> HeadPoseRange:
        """Return the range of head poses in which the profile is valid."""
        dots = (*self.dots, self.drift) if self.drift else self.dots
        return HeadPoseRange.from_pose_groups([rows for dot in dots for rows in dot.pose_groups])

    @cached_property
    def min_eye_openings(self) -> list[float]:
        """Return the smallest opening of each eye during the calibration, for blink detection."""
        return compute_min_eye_openings(self.dots)


def create_timestamp() -> str:
    """Return the current UTC time in the format of `Profile.created` and `Validation.created`."""
    return datetime.now(UTC).isoformat(timespec="seconds")

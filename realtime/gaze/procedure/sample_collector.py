"""Grouping of frames by target, and fitting of a profile. Live and offline calibrations both use it."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ....calibration import CalibrationError, Dot, Profile, Target
from ....calibration.aspect_ratio import has_same_aspect_ratio
from ....calibration.capture_conditions import CaptureConditions
from ....calibration.profile_validation import validate_profile
from ....calibration.pursuit.segments import PursuitFrame
from ....calibration.pursuit_refinement import refine_with_pursuit
from ....calibration.target_samples import TargetPresentation
from ..positioning import describe_tracking_failure, measure_face_brightness
from ..types import Gaze

# If tracking failed in a larger fraction of the frames, a calibration error names the most common cause.
_REPORTED_FAILURE_FRACTION = 0.25


class _Observation(NamedTuple):
    time_s: float | None
    features: np.ndarray | None
    tracking_failure: str | None
    frame_size_wh: tuple[int, int]
    face_brightness: float | None


class SampleCollector:
    """The measurements of a calibration's frames, by frame index. It stores no images.

    Each `targets` argument maps a frame index to the target that was shown. Indices that were never added, such as
    those of undecodable frames, are ignored.
    """

    def __init__(self) -> None:
        self._observations: dict[int, _Observation] = {}

    def add_result(self, frame_index: int, result: Gaze) -> None:
        self._observations[frame_index] = _Observation(
            result.frame.time_s,
            result.features,
            describe_tracking_failure(result),
            result.frame.size_wh,
            measure_face_brightness(result),
        )

    def get_target_samples(self, targets: Mapping[int, Target]) -> list[Dot]:
        """Return the samples of each presentation of a static target, in frame order."""
        return [
            Dot.from_frames(*presentation, validation=target.validation, moving=target.moving)
            for target, presentation in self._iter_presentations(targets)
        ]

    def fit_profile(self, targets: Mapping[int, Target], fit: Callable[[list[Dot]], Profile]) -> Profile:
        """Return the profile that `fit` makes of the static targets, refined with any pursuit and validated.

        Raises:
            CalibrationError: No profile can be fitted. The message includes a frequent cause of lost tracking.
        """
        observations = [self._observations[index] for index in self._get_frame_indices(targets)]
        _check_aspect_ratios(observations)
        pursuit_frames = self._get_pursuit_frames(targets)
        validation_presentations = [
            presentation for target, presentation in self._iter_presentations(targets) if target.validation
        ]
        try:
            target_samples = self.get_target_samples(targets)
            profile = fit(target_samples)
            if any(dot in profile.dots for dot in target_samples):  # false for a drift correction or a revalidation
                profile = dataclasses.replace(profile, conditions=_measure_conditions(observations))
            if pursuit_frames:
                profile = refine_with_pursuit(profile, target_samples, pursuit_frames)
            return validate_profile(profile, validation_presentations)
        except CalibrationError as error:
            cause = _find_frequent_failure(observations)
            if cause:
                error.args = (f"{error} {cause}",)
            raise

    def _get_frame_indices(self, targets: Mapping[int, Target]) -> list[int]:
        return sorted(targets.keys() & self._observations)

    def _iter_presentations(self, targets: Mapping[int, Target]) -> Iterator[tuple[Target, TargetPresentation]]:
        """Yield one presentation for each run of consecutive frames with the same static target."""
        for target, indices in itertools.groupby(self._get_frame_indices(targets), targets.__getitem__):
            if target.pursuit:
                continue
            observations = [self._observations[index] for index in indices]
            times_s = [observation.time_s for observation in observations]
            rows = [observation.features for observation in observations]
            yield target, (target.position_px, times_s, rows)

    def _get_pursuit_frames(self, targets: Mapping[int, Target]) -> list[PursuitFrame]:
        frames = []
        for index in self._get_frame_indices(targets):
            if not targets[index].pursuit:
                continue
            observation = self._observations[index]
            if observation.time_s is None:
                raise CalibrationError(
                    f"Frame {index} has the role 'pursuit', but it is an image, which has no capture time. "
                    "Give a video, or remove the pursuit rows from the targets."
                )
            frames.append(PursuitFrame(observation.time_s, targets[index].position_px, observation.features))
        return frames


def _check_aspect_ratios(observations: list[_Observation]) -> None:
    sizes_wh = sorted({observation.frame_size_wh for observation in observations}, key=lambda size: size[0] / size[1])
    if sizes_wh and not has_same_aspect_ratio(sizes_wh[-1], sizes_wh[0]):
        narrowest = "{}x{}".format(*sizes_wh[0])
        widest = "{}x{}".format(*sizes_wh[-1])
        raise CalibrationError(
            f"The frames differ in aspect ratio ({narrowest} and {widest}), so their fields of view differ. "
            "Use frames of one size."
        )


def _measure_conditions(observations: list[_Observation]) -> CaptureConditions:
    lost_frame_count = sum(observation.features is None for observation in observations)
    brightness_values = [
        observation.face_brightness for observation in observations if observation.face_brightness is not None
    ]
    return CaptureConditions(lost_frame_count / len(observations), float(np.median(brightness_values or [0])))


def _find_frequent_failure(observations: list[_Observation]) -> str | None:
    failures = Counter(observation.tracking_failure for observation in observations if observation.tracking_failure)
    if failures.total() <= _REPORTED_FAILURE_FRACTION * len(observations):
        return None
    return failures.most_common(1)[0][0]

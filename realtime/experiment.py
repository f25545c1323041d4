"""Gaze tracking for an experiment script that owns the screen, draws the targets itself and sends markers."""

import dataclasses
import logging
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from ..calibration import Participant, Profile, ProfileError, Screen, Target, Validation
from ..calibration.drift import compute_drift_px
from ..calibration.profile_checks import check_screen, check_setup
from ..calibration.profile_fitting import replace_viewing_distance
from ..calibration.target_patterns import calibration_targets, get_screen_center, validation_targets
from .defaults import DEFAULT_ENGINE, DEFAULT_TARGET_COUNT, DEFAULT_TARGET_DURATION_S
from .errors import OutputError
from .frames import Frame, Point
from .gaze.blocking_session import BlockingGazeSession, DrawTarget
from .gaze.config import TrackerConfig
from .gaze.lsl import LslOutlets
from .gaze.positioning import get_positioning_hint
from .gaze.procedure.config import ProcedurePlan
from .gaze.profile_location import ProfileLocation
from .gaze.recording import Box, Recording
from .gaze.types import GazeSample
from .sources.factory import SourceLike
from .sources.profile_source import open_source_for_profile

log = logging.getLogger(__name__)


class Experiment:
    """A gaze tracker for one participant of a study. Use it in a `with` block, from one thread.

    It uses the participant's saved profile if that matches the screen and the camera. If the source fails or ends,
    the next call, or else the end of the `with` block, raises that error.

    Args:
        participant: The participant's name or number.
        screen: The screen of the experiment. Its `size_mm` is required.
        study: The directory of all participants. The default is `eyecontact/participants` in the user's documents.
        source: The camera or stream. None is the profile's camera, or else the default camera.
        lsl: Whether to stream the gaze and the markers on Lab Streaming Layer.
        engine: The name of the inference engine.

    Raises:
        ValueError: `screen.size_mm` is None.
        ProfileError: `participant` is not a valid name.
        SourceError: The source cannot be opened.
        OutputError: `lsl` is set and pylsl is not installed.

    Attributes:
        participant: The `Participant`.
        screen: The screen of the experiment.
    """

    def __init__(
        self,
        participant: str | int,
        screen: Screen,
        *,
        study: str | os.PathLike[str] | None = None,
        source: SourceLike = None,
        lsl: bool = False,
        engine: str = DEFAULT_ENGINE,
    ) -> None:
        if not screen.size_mm:
            raise ValueError(
                "screen.size_mm is required to compute degrees; got None. Example: Screen((1920, 1080), (530, 300))."
            )
        self.participant = Participant.from_name(participant, study)
        self.screen = screen
        self._profile_location = ProfileLocation.from_participant(self.participant)
        self._saved_profile = self._load_saved_profile()
        opened_source = open_source_for_profile(source, self._saved_profile)
        self._session = BlockingGazeSession(
            TrackerConfig(profile_location=self._profile_location, source=opened_source, engine=engine),
            outlets=LslOutlets() if lsl else None,
            not_started_error=RuntimeError("Use an Experiment inside a `with` block."),
        )

    def __enter__(self) -> Self:
        self._session.start()
        try:
            first_result = self._session.wait_for_result()
            if self._saved_profile:
                self._use_saved_profile(self._saved_profile, first_result.frame)
        except ProfileError as error:
            log.warning("%s", error)
        except BaseException:
            self._session.stop()
            raise
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        error = self._session.error  # read first, because stopping also ends the source
        self._session.stop()
        self._session.outlets = None
        if error and not exception_type:
            raise error

    @property
    def profile(self) -> Profile | None:
        """The profile in use, or None until the participant has calibrated."""
        return self._session.profile

    @property
    def latest(self) -> GazeSample | None:
        """The newest gaze sample."""
        self._session.raise_if_stopped()
        result = self._session.latest_result
        return result.sample if result else None

    @property
    def hint(self) -> str | None:
        """What the participant should change about their position or lighting, or None. It waits for one frame."""
        return get_positioning_hint(self._session.wait_for_result())

    def calibrate(
        self,
        show: DrawTarget,
        dots: int | Sequence[Point] = DEFAULT_TARGET_COUNT,
        *,
        dot_s: float = DEFAULT_TARGET_DURATION_S,
        pursuit: bool = False,
    ) -> Profile:
        """Calibrate, and save the profile. A running recording continues in a new file.

        Args:
            show: A function that draws the target at the screen pixel (x, y). It is called for every frame.
            dots: 4 or 9 for a standard pattern, or the target positions in screen pixels.
            dot_s: How long each target is sampled, in seconds.
            pursuit: Whether to add a smooth-pursuit target.

        Returns:
            The new profile.

        Raises:
            CalibrationError: The calibration failed. The previous profile stays in use.
        """
        targets = self._create_targets(dots, validation=False)
        if pursuit:
            targets.append(Target(get_screen_center(self.screen), pursuit=True))
        plan = ProcedurePlan.create_calibration(self.participant.name, self.screen, targets, target_duration_s=dot_s)
        self._session.tracker.restart_tracking(None)  # the face tracked so far may be the experimenter's
        profile = self._run_procedure(plan, show)
        if profile.pursuit and not profile.pursuit_segments:
            log.warning("%s", profile.pursuit)
        was_recording = self._session.recording is not None
        self._session.set_profile(profile, same_person=True)
        self._session.wait_for_current_profile()
        if was_recording:
            self.record()
        return profile

    def validate(
        self, show: DrawTarget, dots: int | Sequence[Point] | None = None, *, dot_s: float = DEFAULT_TARGET_DURATION_S
    ) -> Validation:
        """Measure the profile's accuracy, precision and data loss, and save them with the profile.

        Args:
            show: As in `calibrate`.
            dots: As in `calibrate`. None is the four standard validation targets.
            dot_s: As in `calibrate`.

        Returns:
            The metrics for each target, and their mean.

        Raises:
            ProfileError: There is no profile.
        """
        profile = self._require_profile()
        targets = self._create_targets(validation_targets(self.screen) if dots is None else dots, validation=True)
        validated_profile = self._run_procedure(ProcedurePlan(self.screen, targets, lambda *_: profile, dot_s), show)
        self._update_profile(validated_profile)
        assert validated_profile.validation is not None
        return validated_profile.validation

    def correct_drift(self, show: DrawTarget, at: Point | None = None) -> float:
        """Correct the profile's drift with one target, and save the profile.

        Args:
            show: As in `calibrate`.
            at: The target's position in screen pixels. None is the screen's center.

        Returns:
            The drift in pixels.

        Raises:
            ProfileError: There is no profile.
            CalibrationError: The correction was refused. The profile is unchanged.
        """
        profile = self._require_profile()
        targets = self._create_targets([get_screen_center(self.screen) if at is None else at], validation=False)
        plan = dataclasses.replace(ProcedurePlan.create_drift_correction(profile), targets=targets)
        corrected_profile = self._run_procedure(plan, show)
        self._update_profile(corrected_profile)
        return compute_drift_px(profile, corrected_profile)

    def record(self) -> Path:
        """Start a new recording in the participant's directory. It ends with the `with` block.

        Returns:
            The path of the recording, which has its first row by then.

        Raises:
            ProfileError: There is no profile.
            OutputError: The file cannot be written.
        """
        self._require_profile()
        recording = self._session.start_recording()
        while not recording.row_count:
            self._session.wait_for_result()
        return recording.path

    def mark(self, text: object) -> float:
        """Write a marker with the current time.

        Args:
            text: The marker's content, which is converted with `str`.

        Returns:
            The marker's time in seconds, on the clock of the samples' `time_s`.

        Raises:
            OutputError: `record` has not been called, or the file cannot be written.
        """
        timestamp = time.perf_counter()
        time_s = self._require_recording().mark(str(text), timestamp)
        self._stream_marker(str(text), timestamp)
        return time_s

    @contextmanager
    def trial(
        self,
        name: object,
        stimulus: str | os.PathLike[str] | None = None,
        box: Box | None = None,
        areas: Mapping[str, Box] | None = None,
    ) -> Iterator[None]:
        """Mark a trial for the duration of a `with` block. Enter it when the stimulus appears.

        Args:
            name: The trial's name, which is converted with `str`.
            stimulus: The path of the image that is shown.
            box: Where that image is drawn, as (left, top, right, bottom) in screen pixels. None is centered,
                at its own size.
            areas: The areas of interest by name, each in the format of `box`.

        Raises:
            ValueError: A box is invalid.
            OutputError: `record` has not been called, or a file cannot be written.
        """
        start_timestamp = time.perf_counter()
        recording = self._require_recording()
        recording.start_trial(str(name), stimulus, box, areas, start_timestamp)
        self._stream_marker(f"start {name}", start_timestamp)
        try:
            yield
        finally:
            end_timestamp = time.perf_counter()
            if recording is self._session.recording:
                recording.end_trial(end_timestamp)
            self._stream_marker(f"end {name}", end_timestamp)

    def _load_saved_profile(self) -> Profile | None:
        try:
            return self._profile_location.load() if self._profile_location.has_profile() else None
        except ProfileError as error:
            log.warning("%s", error)
            return None

    def _use_saved_profile(self, profile: Profile, frame: Frame) -> None:
        check_setup(profile, self._session.tracker.get_setup(frame))
        check_screen(profile, self.screen)
        if profile.screen.size_mm != self.screen.size_mm:
            raise ProfileError(
                f"The profile of {profile.name} is for another screen: its size_mm is {profile.screen.size_mm}, "
                f"not {self.screen.size_mm}. Calibrate again."
            )
        self._update_profile(replace_viewing_distance(profile, self.screen.distance_mm))

    def _update_profile(self, profile: Profile) -> None:
        self._session.update_profile(profile)
        self._session.wait_for_current_profile()

    def _require_profile(self) -> Profile:
        if not self.profile:
            raise ProfileError(f"The participant {self.participant.name} has no profile to use. Calibrate first.")
        return self.profile

    def _require_recording(self) -> Recording:
        self._session.raise_if_stopped()
        if not self._session.recording:
            raise OutputError("Markers and trials belong to a recording. Call record() first.")
        return self._session.recording

    def _stream_marker(self, text: str, timestamp: float) -> None:
        if self._session.outlets:
            self._session.outlets.mark(text, timestamp)

    def _create_targets(self, dots: int | Sequence[Point], *, validation: bool) -> list[Target]:
        positions_px = calibration_targets(dots, self.screen) if isinstance(dots, int) else dots
        for position_px in positions_px:
            self.screen.check_contains(position_px)
        return [Target((float(x), float(y)), validation) for x, y in positions_px]

    def _run_procedure(self, plan: ProcedurePlan, draw_target: DrawTarget) -> Profile:
        """Show the plan's targets, then save and return the resulting profile. A failure changes no profile."""
        profile = self._session.run_procedure(plan, draw_target)
        self._profile_location.save(profile)
        return profile

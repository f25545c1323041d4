"""The gaze session: a tracker with its profile, recording and calibration procedure."""

import dataclasses
import threading
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial

from ...calibration import Profile, Screen
from ...calibration.profile_fitting import refit_profile, replace_viewing_distance
from ...calibration.storage.profile_files import check_replaceable
from ..defaults import DEFAULT_TRAINER
from ..eyes.methods import METHODS
from ..pipeline import run_pipeline
from ..session import LiveSession
from ..sources.base import Source
from ..sources.profile_source import get_camera_name, open_source_for_profile
from .config import TrackerConfig
from .lsl import LslOutlets
from .procedure.config import CalibrationConfig, ProcedurePlan
from .procedure.state_machine import CalibrationProcedure
from .recording import Recording
from .tracker import GazeTracker
from .types import Gaze, GazeSample

HISTORY_LENGTH = 1024


def _do_nothing(*_: object) -> None:
    pass


class GazeSession:
    """A restartable gaze tracker, shared by the gaze window, the pointer, `Experiment` and headless tracking.

    It enforces that a recording describes exactly one calibration:

    - The `recording` argument stays pending until there is a profile.
    - A recording pauses while a calibration procedure runs.
    - It continues after `update_profile`, and ends with `set_profile` or `stop`.
    - It replaces an existing recording only if the run has not failed, and a recorded source was read to its end.

    Control the session from one thread. `on_result` and `on_end` are called on the pipeline's output thread.
    `on_recording_saved` is called on the controlling thread, when a recording with at least one row has ended.

    Attributes:
        source: The open source, or None while stopped.
        live_session: The running pipeline's state, or None unless started with `start`.
        history: The latest samples, each with its `Frame.captured_at`.
    """

    def __init__(
        self,
        config: TrackerConfig,
        on_result: Callable[[], None] = _do_nothing,
        on_end: Callable[[BaseException | None], None] = _do_nothing,
        *,
        recording: Recording | None = None,
        outlets: LslOutlets | None = None,
        on_recording_saved: Callable[[Recording], None] = _do_nothing,
    ) -> None:
        self.config = config
        self.outlets = outlets
        self.profile: Profile | None = None
        self.source: Source | None = None
        self.tracker = GazeTracker(method=config.method)
        self.live_session: LiveSession[Gaze] | None = None
        self.procedure: CalibrationProcedure | None = None
        self.recording: Recording | None = None
        self.history: deque[tuple[float, GazeSample]] = deque(maxlen=HISTORY_LENGTH)
        self._pending_recording = recording
        self._is_run_successful = False  # whether the run counts as a success if it ends now
        self._on_result = on_result
        self._on_end = on_end
        self._on_recording_saved = on_recording_saved
        self._output_lock = threading.Lock()  # guards `procedure` and `recording` against the output thread

    @property
    def is_running(self) -> bool:
        return self.live_session is not None

    @property
    def latest_result(self) -> Gaze | None:
        return self.live_session.latest_result if self.live_session else None

    @property
    def dropped_count(self) -> int:
        return self.live_session.dropped_count if self.live_session else 0

    def load_profile(self) -> Profile:
        """Load the saved profile, apply the configured optimizer and distance, and use it. May raise ProfileError."""
        profile = refit_profile(self.config.profile_location.load(), self.config.trainer)
        profile = replace_viewing_distance(profile, self.config.distance_mm)
        self.set_profile(profile)
        return profile

    def set_profile(self, profile: Profile | None, *, same_person: bool = False) -> None:
        """Track with another calibration. This ends the current recording, and starts the pending one."""
        self._replace_recording(None)
        self.profile = profile
        self.tracker.restart_tracking(profile, same_person=same_person)
        if self.source:
            self._start_pending_recording()

    def update_profile(self, profile: Profile) -> None:
        """Track with a drift-corrected or revalidated version of the current profile. A recording continues."""
        self.profile = profile
        self.tracker.restart_tracking(profile, same_person=True)

    def open_source(self) -> Source:
        """Return the source, opening it and creating its tracker if necessary. May raise SourceError."""
        if self.source is None:
            source = open_source_for_profile(self.config.source, self.profile, self.config.camera_size_wh)
            self.tracker = GazeTracker(self.profile, get_camera_name(source), self.config.method)
            self.source = source
        return self.source

    def start(self) -> None:
        """Start tracking in the background. A recorded source plays at its own frame rate."""
        if self.is_running:
            return
        source = self.open_source()
        self._is_run_successful = not source.is_recording
        self._start_pending_recording()
        self.history.clear()
        processor_factory = partial(self.tracker.open, self.config.engine)
        self.live_session = LiveSession(
            source, processor_factory, self._on_result, self._handle_end, result_handler=self._handle_live_result
        )
        self.live_session.start()

    def stop(self) -> None:
        """Release the source, and complete the recording and the calibration video."""
        live_session = self.live_session
        self.live_session = None
        self.source = None
        if live_session:
            live_session.stop()
        try:
            self._replace_recording(None)
        finally:
            self.stop_procedure()

    def iter_results(self) -> Generator[Gaze]:
        """Yield every result after writing it to the outputs. Use this instead of `start`.

        A recorded source is read as fast as possible. The session stops when the generator ends or is closed.
        """
        source = self.open_source()
        self._is_run_successful = not source.is_recording
        self._start_pending_recording()
        results = run_pipeline(source, partial(self.tracker.open, self.config.engine), keep_all=True)
        try:
            with closing(results):
                for result in results:
                    self._write_outputs(result)
                    yield result
            self._is_run_successful = True
        except Exception:
            self._is_run_successful = False
            raise
        finally:
            self.stop()

    def start_recording(self) -> Recording:
        """Start a recording in a new file, in place of the current one. May raise OutputError."""
        recording = self.config.profile_location.create_recording()
        self._replace_recording(recording)
        return recording

    def stop_recording(self) -> None:
        """End the current recording, and cancel the pending one."""
        self._replace_recording(None)
        self._pending_recording = None

    def create_calibration_plan(self, screen: Screen, calibration_config: CalibrationConfig) -> ProcedurePlan:
        """Return the plan of a new calibration on `screen`.

        Raises:
            CalibrationError: The target list is invalid, or the profile's file may not be replaced.
        """
        location = self.config.profile_location
        if location.path:
            check_replaceable(location.path)
        size_mm = calibration_config.screen_mm or screen.size_mm
        screen = dataclasses.replace(screen, size_mm=size_mm, distance_mm=self.config.distance_mm)
        method = METHODS[self.tracker.method]
        targets = [target for target in calibration_config.create_targets(screen) if method.supports_target(target)]
        default_trainer = self.profile.gaze_model.optimizer_name if self.profile else DEFAULT_TRAINER
        return ProcedurePlan.create_calibration(
            location.name,
            screen,
            targets,
            self.config.trainer or default_trainer,
            calibration_config.target_duration_s,
            self_paced=calibration_config.self_paced,
        )

    def start_procedure(self, procedure: CalibrationProcedure) -> None:
        """Send the results to `procedure` instead of the recording, until `stop_procedure`."""
        self.stop_procedure()
        with self._output_lock:
            self.procedure = procedure
        procedure.start()

    def stop_procedure(self) -> None:
        """Close the procedure, if any, and resume tracking. Raise OutputError if its video cannot be saved."""
        with self._output_lock:
            procedure = self.procedure
            self.procedure = None
        if procedure:
            self.tracker.restart_tracking(self.profile, same_person=procedure.plan.targets_only)
            procedure.close()

    def _start_pending_recording(self) -> None:
        if self.profile and self._pending_recording and not self.recording:
            self._replace_recording(self._pending_recording)

    def _replace_recording(self, recording: Recording | None) -> None:
        with self._output_lock:
            previous_recording = self.recording
            self.recording = recording
        if previous_recording is None:
            return
        # A pending recording without rows has no file yet, and can start again.
        if previous_recording.row_count and previous_recording is self._pending_recording:
            self._pending_recording = None
        previous_recording.close(is_complete=self._is_run_successful)
        if previous_recording.row_count:
            self._on_recording_saved(previous_recording)

    def _handle_end(self, error: BaseException | None) -> None:
        if error:
            self._is_run_successful = False
        elif self.is_running:  # the source has ended, since `stop` was not called
            self._is_run_successful = True
        self._on_end(error)

    def _handle_live_result(self, result: Gaze) -> None:
        self._write_outputs(result)
        self.history.append((result.frame.captured_at, result.sample))

    def _write_outputs(self, result: Gaze) -> None:
        with self._output_lock:
            if self.procedure:
                self.procedure.process_result(result)
            elif self.recording and result.profile and result.profile is self.profile:
                self.recording.write(result)
        if self.outlets:
            self.outlets.write(result)

"""The user's commands to a gaze session, and the resulting notices. The gaze window and the pointer share them."""

import dataclasses
import logging
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication, QScreen

from ....calibration import CalibrationError, Profile, ProfileError, ProfileStore, assess_calibration
from ....calibration.drift import format_drift_correction
from ....calibration.errors import OutdatedProfileError
from ...errors import OutputError, SourceError
from ...gaze.config import TrackerConfig
from ...gaze.lsl import LslOutlets
from ...gaze.procedure.config import CalibrationConfig, ProcedureKind, ProcedurePlan
from ...gaze.procedure.video_recorder import CalibrationVideoRecorder
from ...gaze.profile_location import ProfileLocation
from ...gaze.recording import Recording
from ...gaze.session import GazeSession
from ...gaze.types import Gaze
from ...sources.base import Source
from ..monitors import get_screen
from ..session_bridge import SessionBridge
from .calibration_window import CalibrationWindow
from .monitor_selection import MonitorSelection
from .procedure_runner import ProcedureRunner

log = logging.getLogger(__name__)


class GazeController(QObject):
    """The owner of a `GazeSession` on Qt's thread.

    Args:
        tracker_config: The session's configuration.
        calibration_config: The settings of the next calibration.
        initial_procedure: A procedure to run at once, even if the profile exists.
        recording: A recording that starts as soon as there is a profile.
        outlets: The LSL outlets, if the gaze is streamed.
        video_recorder: A recorder for the first calibration.

    Attributes:
        changed: Emitted when any state other than the latest result may have changed.
        result_ready: Emitted with the newest result, after the calibration window has received it.
        notice: The latest message for the user, or None.
        has_saved_profile: Whether a calibration or a drift correction has been saved.
    """

    changed = Signal()
    result_ready = Signal(object)

    def __init__(
        self,
        tracker_config: TrackerConfig,
        calibration_config: CalibrationConfig | None = None,
        *,
        initial_procedure: ProcedureKind | None = None,
        recording: Recording | None = None,
        outlets: LslOutlets | None = None,
        video_recorder: CalibrationVideoRecorder | None = None,
    ) -> None:
        super().__init__()
        self.calibration_config = calibration_config or CalibrationConfig()
        self.monitors = MonitorSelection(self.calibration_config.monitor)
        self.notice: str | None = None
        self.has_saved_profile = False
        self._initial_procedure = initial_procedure
        self._pending_procedure = initial_procedure
        self._is_source_live = False
        create_session = partial(
            GazeSession, tracker_config, recording=recording, outlets=outlets, on_recording_saved=self._report_recording
        )
        self.bridge: SessionBridge[GazeSession] = SessionBridge(create_session)
        self.session = self.bridge.session
        self.bridge.result_ready.connect(self._handle_result)
        self.bridge.finished.connect(self._handle_finished)
        self.procedure_runner = ProcedureRunner(self.session, video_recorder)
        self.procedure_runner.accepted.connect(self._accept_profile)
        self.procedure_runner.finished.connect(self._handle_procedure_finished)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenRemoved.connect(self._handle_monitor_removed)

    @property
    def profile(self) -> Profile | None:
        return self.session.profile

    @property
    def profile_location(self) -> ProfileLocation:
        return self.session.config.profile_location

    @property
    def error(self) -> BaseException | None:
        """Why the session stopped, or None."""
        return self.bridge.error

    @property
    def is_running(self) -> bool:
        return self.bridge.is_running

    @property
    def can_calibrate(self) -> bool:
        return self.is_running and self._is_source_live

    @property
    def calibration_window(self) -> CalibrationWindow | None:
        return self.procedure_runner.window

    def load_profile_and_start(self) -> None:
        """Restart with the saved profile. If its file does not exist, a calibration starts with the first frame."""
        self.stop()
        self.notice = None
        self.session.set_profile(None)
        if self.profile_location.has_profile():
            try:
                self.session.load_profile()
                self._mark_profile_as_last_used()
            except ProfileError as error:
                self.notice = str(error)
        else:
            self._pending_procedure = ProcedureKind.CALIBRATION
        self.start()

    def switch_profile(self, path: Path) -> None:
        """Restart with the profile at `path`, which need not exist yet."""
        self._pending_procedure = None
        self.session.config = dataclasses.replace(self.session.config, profile_location=ProfileLocation(path))
        self.load_profile_and_start()

    def start_demo(self, source: Source) -> None:
        """Restart with `source`, without a saved profile and without the requested outputs."""
        self.stop()
        self.session.stop_recording()
        self.session.outlets = None
        self.session.config = dataclasses.replace(
            self.session.config, source=source, profile_location=ProfileLocation()
        )
        self.procedure_runner.video_recorder = None
        self.load_profile_and_start()

    def start(self) -> None:
        """Start tracking. If the source cannot be opened, `error` is set."""
        try:
            self._is_source_live = not self.session.open_source().is_recording
        except SourceError as error:
            self.bridge.error = error
        else:
            self.set_profile(self.profile)
            self.bridge.start()
        self.changed.emit()

    def stop(self) -> None:
        """Cancel any calibration, release the source and complete any recording."""
        self.procedure_runner.close_window()
        self.bridge.stop()
        self.changed.emit()

    def show_notice(self, notice: str) -> None:
        self.notice = notice
        self.changed.emit()

    def set_profile(self, profile: Profile | None) -> None:
        """Track with `profile`, which ends any recording. A profile whose monitor is missing is rejected."""
        if profile and not self._initial_procedure:  # a calibration was pending only because there was no profile
            self._pending_procedure = None
        error = self._update_monitors(profile)
        self.monitors.calibration_monitor = self.monitors.active_monitor  # recalibrate on the profile's monitor
        self.session.set_profile(None if error else profile)
        if error:
            self.show_notice(str(error))

    def check_monitors(self) -> None:
        """Stop using the profile if its monitor was unplugged or reconfigured, which can happen at any time."""
        error = self._update_monitors(self.profile)
        if error:
            self.session.set_profile(None)
            self.show_notice(str(error))

    def toggle_recording(self) -> None:
        if self.session.recording:
            self.session.stop_recording()
        elif self.is_running and self.profile:
            try:
                self.session.start_recording()
                self.notice = None
            except OutputError as error:
                self.notice = str(error)
        self.changed.emit()

    def start_calibration(self) -> None:
        monitor = self.monitors.calibration_monitor
        try:
            plan = self.session.create_calibration_plan(get_screen(monitor), self.calibration_config)
        except CalibrationError as error:
            self.show_notice(str(error))
        else:
            self._start_procedure(plan, monitor)

    def start_drift_correction(self) -> None:
        if self.profile and self.monitors.profile_monitor:
            plan = ProcedurePlan.create_drift_correction(self.profile, self_paced=self.calibration_config.self_paced)
            self._start_procedure(plan, self.monitors.profile_monitor)

    def _handle_result(self, result: Gaze) -> None:
        try:
            self._start_pending_procedure()
            if self.calibration_window:
                self.calibration_window.show_result(result)
        except Exception as error:  # Qt would print the error and continue in an unknown state
            self.bridge.error = error
            self.stop()
        else:
            self.result_ready.emit(result)

    def _start_pending_procedure(self) -> None:
        """Start the pending procedure. It waits for a frame, so that a busy camera never causes a blank full screen."""
        procedure_kind = self._pending_procedure
        if procedure_kind is None or not self.can_calibrate:
            return
        self._pending_procedure = None
        if procedure_kind is ProcedureKind.CALIBRATION:
            self.start_calibration()
        else:
            self.start_drift_correction()

    def _handle_finished(self) -> None:
        self.procedure_runner.close_window()
        error = self.error
        if not isinstance(error, ProfileError) or not self._is_source_live:
            self.changed.emit()
            return
        # The tracker rejected the profile but the camera works, so continue without it. Its file is not changed.
        self.session.set_profile(None)
        self.notice = str(error)
        if isinstance(error, OutdatedProfileError):
            self._pending_procedure = ProcedureKind.CALIBRATION
        self.start()

    def _update_monitors(self, profile: Profile | None) -> ProfileError | None:
        """Find the monitor of `profile`, and return an error if live tracking is impossible without it."""
        try:
            self.monitors.update_monitors(profile.screen if profile and self.session.source else None)
        except ProfileError as error:
            if self._is_source_live:  # the gaze in a recorded video does not depend on today's monitors
                return error
        return None

    def _handle_monitor_removed(self, monitor: QScreen) -> None:
        if self.calibration_window and monitor is self.calibration_window.monitor:
            self.procedure_runner.close_window()
            self.show_notice("The monitor was unplugged, so the calibration was canceled.")
        self.check_monitors()

    def _start_procedure(self, plan: ProcedurePlan, monitor: QScreen) -> None:
        if self.can_calibrate and not self.calibration_window:
            self._pending_procedure = None
            self.procedure_runner.open_window(plan, monitor, self.calibration_config.background_color)
            self.changed.emit()

    def _accept_profile(self, profile: Profile) -> None:
        window = self.calibration_window
        assert window is not None
        if window.procedure.plan.targets_only and self.profile:
            self.notice = format_drift_correction(self.profile, profile)
            self.session.update_profile(profile)
        else:
            self.notice = None
            self.set_profile(profile)
        if self.profile_location.path:
            self._save_profile(profile)
        window.close()

    def _save_profile(self, profile: Profile) -> None:
        try:
            self.profile_location.save(profile)
        except ProfileError as error:
            self.notice = f"{error} The calibration is in use until you quit."
            return
        self.has_saved_profile = True
        self._mark_profile_as_last_used()
        path = self.profile_location.path
        log.info("Saved the profile %s as %s. Its error is %s.", profile.name, path, profile.quality)
        if not profile.drift:
            log.info("%s", assess_calibration(profile))
            if profile.validation:
                log.info("%s", profile.validation)

    def _mark_profile_as_last_used(self) -> None:
        try:
            self.profile_location.mark_as_last_used()
        except OSError as error:
            self.notice = f"{ProfileStore().directory} cannot be written ({error.strerror}). Give --profile next time."

    def _handle_procedure_finished(self, failure_message: str | None) -> None:
        self.notice = failure_message or self.notice
        self.changed.emit()

    def _report_recording(self, recording: Recording) -> None:
        self.notice = f"Saved {recording.row_count} samples in {recording.path}"
        log.info("%s", self.notice)

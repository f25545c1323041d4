"""Connect the gaze controller, the pointer's state machine and its overlay, on Qt's thread."""

import logging
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from ....calibration import Profile, ProfileError
from ....engines.common.parameters import replace_parameters_with_flags
from ...errors import SourceError
from ...gaze.types import Gaze
from ...pointer.actions import Action, Command, Request
from ...pointer.input_sample import InputSample
from ...pointer.mouse import Mouse
from ...pointer.settings import PointerSettings, save_settings
from ...pointer.state_machine import PointerStateMachine
from ...pointer.timers import EyeClosureDetector
from ..gaze.calibration_window import CalibrationWindow
from ..gaze.controller import GazeController
from ..monitors import find_matching_monitor, get_screen
from .overlay import PointerOverlay

log = logging.getLogger(__name__)

CANCEL_EYE_CLOSURE_S = 3.0  # closing the eyes for this long cancels a calibration
DEVICE_CHECK_INTERVAL_MS = 500
CAMERA_LOST_NOTICE = "Waiting for the camera. Check its cable."


class PointerController(QObject):
    """Runs the pointer. It has a window's `show` and `close` methods, so that `run_until_closed` can run it.

    Attributes:
        error: The exception that closed the controller, if any.
    """

    hotkey_pressed = Signal()  # may be emitted from any thread
    closed = Signal()

    def __init__(
        self, gaze_controller: GazeController, mouse: Mouse, settings: PointerSettings, settings_path: Path
    ) -> None:
        super().__init__()
        self.gaze_controller = gaze_controller
        screen = get_screen(gaze_controller.monitors.calibration_monitor)
        self.state_machine = PointerStateMachine(mouse, screen, settings, self._handle_request)
        self.overlay = PointerOverlay(self.state_machine)
        self.error: BaseException | None = None
        self._settings_path = settings_path
        self._cancel_detector = EyeClosureDetector(CANCEL_EYE_CLOSURE_S)
        self._applied_profile: Profile | None = None  # the one that the state machine is configured for
        self._suspended_profile: Profile | None = None  # its monitor is disconnected, but may return
        self._needs_reconfiguration = True
        self._has_received_result = False
        self._is_open = False

        self._timer = QTimer(self, interval=DEVICE_CHECK_INTERVAL_MS)
        self._timer.timeout.connect(self._on_timeout)
        self.hotkey_pressed.connect(self._on_hotkey, Qt.ConnectionType.QueuedConnection)
        self.overlay.tile_view.tile_clicked.connect(self._on_tile_clicked)
        gaze_controller.result_ready.connect(self._on_result)
        gaze_controller.procedure_runner.started.connect(self._on_calibration_started)

    def show(self) -> None:
        """Start tracking. The overlay appears with the first result."""
        self._is_open = True
        self._timer.start()
        self._run_handler(self.gaze_controller.load_profile_and_start)

    def close(self) -> None:
        """Hide the overlay, release the camera and emit `closed`."""
        if not self._is_open:
            return
        self._is_open = False
        self._timer.stop()
        self.overlay.hide_windows()
        self.gaze_controller.stop()
        self.closed.emit()

    def _on_timeout(self) -> None:
        self._run_handler(self._check_devices)

    def _on_hotkey(self) -> None:
        self._run_handler(self._cancel_or_toggle_pause)

    def _on_tile_clicked(self, action: Action) -> None:
        self._run_handler(lambda: self.state_machine.perform_action(action))

    def _on_result(self, result: Gaze) -> None:
        self._run_handler(lambda: self._process_result(result))

    def _on_calibration_started(self, window: CalibrationWindow) -> None:
        self._needs_reconfiguration = True
        window.enable_hands_free(accept_poor=self.gaze_controller.profile is None)

    def _run_handler(self, handler: Callable[[], object]) -> None:
        """Call `handler`, update the overlay, and close on any exception.

        Qt would only print the exception and continue, with the pointer in an unknown state.
        """
        try:
            if self._is_open:
                handler()
            if self._is_open:  # the handler may have closed the controller
                self._update_overlay()
        except Exception as error:
            self.error = error
            self.close()

    def _update_overlay(self) -> None:
        if self.gaze_controller.calibration_window or not self._has_received_result:
            self.overlay.hide_windows()
        else:
            self.overlay.show_state(self.gaze_controller.monitors.active_monitor.geometry())

    def _process_result(self, result: Gaze) -> None:
        self._has_received_result = True
        sample = InputSample.from_gaze(result)
        profile = self.gaze_controller.profile
        calibration_window = self.gaze_controller.calibration_window
        if calibration_window:
            if self._cancel_detector.process_sample(sample):
                calibration_window.close()
        elif self._needs_reconfiguration or profile is not self._applied_profile:
            self._reconfigure_state_machine(profile)
        elif result.profile is profile:  # otherwise the result was computed with the previous profile
            self.state_machine.process_sample(sample)

    def _reconfigure_state_machine(self, profile: Profile | None) -> None:
        """Start pointing if `profile` is new. Otherwise an operation has failed, so open the menu with its notice."""
        gaze_controller = self.gaze_controller
        notice = gaze_controller.notice and replace_parameters_with_flags(gaze_controller.notice)
        error_px = profile.quality.error_px if profile else None
        self.state_machine.configure_screen(get_screen(gaze_controller.monitors.active_monitor), error_px)
        if profile and profile is not self._applied_profile:
            self.state_machine.perform_action(Command.RESUME)
        else:
            self.state_machine.open_menu(notice)
        if profile:
            self._suspended_profile = None
        elif self._applied_profile and not _has_matching_monitor(self._applied_profile):
            self._suspended_profile = self._applied_profile
        if notice:
            log.info("%s", notice)
        gaze_controller.notice = None
        self._applied_profile = profile
        self._needs_reconfiguration = False

    def _cancel_or_toggle_pause(self) -> None:
        calibration_window = self.gaze_controller.calibration_window
        if calibration_window:
            calibration_window.close()
        else:
            self.state_machine.toggle_pause()

    def _handle_request(self, request: Request) -> None:
        match request:
            case Request.SAVE_SETTINGS:
                save_settings(self.state_machine.settings, self._settings_path)
            case Request.QUIT:
                self.close()
            case Request.CALIBRATE:
                self._needs_reconfiguration = True
                self.gaze_controller.start_calibration()
            case Request.CORRECT_DRIFT:
                self._needs_reconfiguration = True
                self.gaze_controller.start_drift_correction()

    def _check_devices(self) -> None:
        """Reconnect a lost camera, restore the profile of a reconnected monitor, and raise any other error."""
        gaze_controller = self.gaze_controller
        error = gaze_controller.error
        if isinstance(error, SourceError) and self._has_received_result:
            # A camera that has worked is retried without a timeout, because the user may be unable to restart.
            if self.state_machine.notice != CAMERA_LOST_NOTICE:  # only once, so that the user can pause or quit
                self.state_machine.open_menu(CAMERA_LOST_NOTICE)
            gaze_controller.start()
            self._needs_reconfiguration = True
        elif error:
            raise error
        elif gaze_controller.is_running and not gaze_controller.calibration_window:
            self._restore_suspended_profile()
        gaze_controller.check_monitors()
        self.overlay.raise_windows()

    def _restore_suspended_profile(self) -> None:
        profile = self._suspended_profile
        if profile and _has_matching_monitor(profile):
            self._applied_profile = profile  # it is not new, so the menu opens and pointing does not start by itself
            self._suspended_profile = None
            self._needs_reconfiguration = True
            self.gaze_controller.set_profile(self.gaze_controller.profile or profile)


def _has_matching_monitor(profile: Profile) -> bool:
    try:
        find_matching_monitor(profile.screen, QGuiApplication.screens())
    except ProfileError:
        return False
    return True

"""The gaze tracker's main window. It shows a `GazeController`'s state, and forwards buttons and keys to it."""

import dataclasses
import time
from typing import override

from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QInputDialog

from ....calibration import ProfileError, ProfileStore
from ...errors import NoCameraError
from ...eyes.methods import METHODS
from ...gaze.positioning import describe_tracking_failure
from ...gaze.session import GazeSession
from ...gaze.types import Gaze
from ...simulation.participant import SimulatedParticipant
from .. import theme
from ..live_window import LiveWindow
from ..monitors import get_screen
from .controller import GazeController
from .demo import GazeDemo
from .face_overlay import draw_faces
from .gaze_overlay import GazeOverlay
from .gaze_page import GazePage

WINDOW_SIZE_WH = (1120, 740)
REFRESH_INTERVAL_MS = 250
OVERLAY_TIMEOUT_S = 0.3  # without gaze, the overlay stays for this long, which covers a blink
FRAME_TIMEOUT_S = 1.0
RANGE_WARNING_DELAY_S = 0.7  # a brief turn of the head causes no warning
NO_CAMERA_TEXT = "No camera was found.\nPlug one in and press Start, or watch a simulated person being tracked."


class GazeWindow(LiveWindow[GazeSession, Gaze]):
    """The main window. It does not start the controller."""

    def __init__(self, controller: GazeController) -> None:
        super().__init__(controller.bridge, REFRESH_INTERVAL_MS)
        self.controller = controller
        self.gaze_overlay = GazeOverlay()
        # A visible overlay would attract a study participant's gaze.
        self._is_overlay_enabled = not controller.profile_location.participant
        self._overlay_updated_at = 0.0
        self._out_of_range_since: float | None = None
        self._demo: GazeDemo | None = None

        self.start_button = theme.create_button("", self._toggle_running)
        self.calibrate_button = theme.create_button("Calibrate (C)", controller.start_calibration)
        self.drift_button = theme.create_button("Correct drift (D)", controller.start_drift_correction)
        self.record_button = theme.create_button("", controller.toggle_recording)
        self.record_button.setCheckable(True)
        self.overlay_button = theme.create_button("", self._toggle_overlay)
        self.demo_button = theme.create_button("Run the demo (Enter)", self.start_demo, "primary")
        buttons = [self.start_button, self.calibrate_button, self.drift_button, self.record_button, self.overlay_button]
        self.page = GazePage(buttons, [self.demo_button])
        self.set_page(self.page, "eyecontact", WINDOW_SIZE_WH)
        self.resize(self.size().boundedTo(controller.monitors.calibration_monitor.availableSize()))

        shortcuts = {
            "Space": self.start_button.click,
            "C": self.calibrate_button.click,
            "D": self.drift_button.click,
            "R": self.record_button.click,
            "G": self.overlay_button.click,
            "Return": self.demo_button.click,
            "Enter": self.demo_button.click,
            "Q": self.close,
        }
        theme.bind_shortcuts(self, shortcuts)
        self.page.profile_menu.activated.connect(self._select_profile)
        self.page.target_menu.activated.connect(self._select_targets)
        self.page.monitor_menu.activated.connect(self._select_monitor)
        controller.changed.connect(self._show_controller_state)

    def start_demo(self, participant: SimulatedParticipant | None = None) -> None:
        """Calibrate and track `participant`, or the default simulated participant."""
        participant = participant or SimulatedParticipant(get_screen(self.controller.monitors.calibration_monitor))
        self._demo = GazeDemo(self.controller, participant)
        self.page.side_panel.map_caption.setText("Tracked gaze (ring) and true gaze (dot)")
        self.controller.start_demo(self._demo.camera)

    @override
    def show_result(self, result: Gaze) -> None:
        controller = self.controller
        if controller.calibration_window or not controller.is_running:
            return
        sample = result.sample
        screen = result.profile.screen if result.profile else None
        gaze_px = None if sample.smooth_x is None or sample.smooth_y is None else (sample.smooth_x, sample.smooth_y)
        monitor = controller.monitors.profile_monitor
        if gaze_px and screen and monitor and self._is_overlay_enabled:
            self._overlay_updated_at = time.perf_counter()
            self.gaze_overlay.show_point(gaze_px, screen, monitor.geometry())
        else:
            self._hide_stale_overlay()
        true_gaze_px = self._demo.true_gaze_px if self._demo else None
        self.page.side_panel.screen_map.show_gaze(screen, gaze_px, true_gaze_px)
        self.page.show_video()
        draw_faces(self.page.video_view, result)
        self.page.gaze_plot.show_history(self.session.history.copy(), screen)

    @override
    def refresh_status(self) -> None:
        self.controller.check_monitors()
        if self.page.monitor_menu.count() != len(QGuiApplication.screens()):
            self.page.show_monitors(self.controller.monitors.calibration_monitor)
        self._hide_stale_overlay()

        side_panel = self.page.side_panel
        live_session = self.session.live_session
        result = self.session.latest_result
        if result is None:
            side_panel.screen_map.show_gaze(None, None, None)
            if live_session:
                self.page.idle_label.setText(live_session.startup_text)
        side_panel.status_label.setText(self._format_status(result) if result else "")
        self._update_range_warning(result)
        timing = live_session.frame_rate_meter.compute_statistics() if live_session else None
        side_panel.show_metrics(timing, self.session.dropped_count, self.controller.profile)

    @override
    def stop_session(self) -> None:
        self.controller.stop()

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.gaze_overlay.close()

    def _toggle_running(self) -> None:
        if self.controller.is_running:
            self.controller.stop()
        else:
            self.controller.start()

    def _toggle_overlay(self) -> None:
        self._is_overlay_enabled = not self._is_overlay_enabled
        self._show_controller_state()

    def _select_targets(self) -> None:
        target_count, head_step, pursuit = self.page.target_menu.currentData()
        self.controller.calibration_config = dataclasses.replace(
            self.controller.calibration_config, target_count=target_count, head_step=head_step, pursuit=pursuit
        )

    def _select_monitor(self, index: int) -> None:
        monitors = QGuiApplication.screens()
        self.controller.monitors.calibration_monitor = monitors[min(index, len(monitors) - 1)]

    def _select_profile(self) -> None:
        path = self.page.profile_menu.currentData()
        if path is None:
            name, is_accepted = QInputDialog.getText(self, "New profile", "Whose eyes?")
            try:
                path = ProfileStore().resolve_path(name.strip()) if is_accepted else None
            except ProfileError as error:
                self.controller.show_notice(str(error))
        if path is not None and path != self.controller.profile_location.path:
            self.controller.switch_profile(path)
        self._show_controller_state()

    def _show_controller_state(self) -> None:
        controller = self.controller
        page = self.page
        self._update_buttons()
        self.setWindowTitle(f"eyecontact: {controller.profile.name}" if controller.profile else "eyecontact")
        page.show_notice(controller.notice)
        page.source_label.setText(self.session.source.name if self.session.source else "")
        supports_head_step = METHODS[self.session.tracker.method].measures_head_direction
        page.show_target_choices(controller.calibration_config, supports_head_step=supports_head_step)
        page.show_profiles(controller.profile_location)
        page.show_monitors(controller.monitors.calibration_monitor)
        if not controller.is_running or controller.calibration_window or not self._is_overlay_enabled:
            self.gaze_overlay.hide()
        if isinstance(controller.error, NoCameraError):
            page.show_idle(NO_CAMERA_TEXT)
        elif self.session.live_session is None:
            page.show_idle(str(controller.error or "Stopped"))
        elif self.session.latest_result is None:
            page.show_idle(self.session.live_session.startup_text)

    def _update_buttons(self) -> None:
        controller = self.controller
        has_profile = controller.profile is not None
        is_recording = self.session.recording is not None
        is_demo_available = isinstance(controller.error, NoCameraError)
        self.start_button.setText("Stop (Space)" if controller.is_running else "Start (Space)")
        self.calibrate_button.setEnabled(controller.can_calibrate)
        self.drift_button.setEnabled(controller.can_calibrate and has_profile)
        self.record_button.setText("Recording (R)" if is_recording else "Record (R)")
        self.record_button.setChecked(is_recording)
        self.record_button.setEnabled(controller.is_running and has_profile)
        self.overlay_button.setText("Hide gaze point (G)" if self._is_overlay_enabled else "Show gaze point (G)")
        self.demo_button.setVisible(is_demo_available)
        self.demo_button.setEnabled(is_demo_available)

    def _hide_stale_overlay(self) -> None:
        if time.perf_counter() - self._overlay_updated_at > OVERLAY_TIMEOUT_S:
            self.gaze_overlay.hide()

    def _format_status(self, result: Gaze) -> str:
        if time.perf_counter() - result.frame.captured_at > FRAME_TIMEOUT_S:
            return "Waiting for the camera."
        tracking_text = "Tracking." if self.controller.profile else "Eyes found. Calibrate to see the gaze."
        return describe_tracking_failure(result) or tracking_text

    def _update_range_warning(self, result: Gaze | None) -> None:
        if result and result.subject and not result.sample.valid:
            return  # a blink does not change the warning
        now = time.perf_counter()
        hint = None
        if result and result.way_back:
            self._out_of_range_since = self._out_of_range_since or now
            if now - self._out_of_range_since > RANGE_WARNING_DELAY_S:
                hint = result.way_back
        else:
            self._out_of_range_since = None
        self.page.side_panel.show_range_warning(hint if self.controller.can_calibrate else None)
        self.gaze_overlay.set_color(theme.SECONDARY if hint else theme.ACCENT)

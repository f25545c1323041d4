"""The entry point of the hands-free pointer."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer

from ....calibration.target_patterns import get_screen_center
from ...gaze.config import TrackerConfig
from ...gaze.procedure.config import CalibrationConfig
from ...pointer.hotkey import register_hotkey
from ...pointer.mouse import SystemMouse
from ...pointer.settings import PointerSettings
from ..application import run_until_closed, start_application
from ..gaze.controller import GazeController
from ..monitors import get_screen, map_to_system_coordinates
from .controller import PointerController


def run_pointer(
    tracker_config: TrackerConfig, calibration_config: CalibrationConfig, settings: PointerSettings, settings_path: Path
) -> None:
    """Run the pointer until the user quits, and raise any error that stopped it.

    Changes that the user makes to `settings` are saved to `settings_path`.
    """
    application = start_application()
    gaze_controller = GazeController(tracker_config, calibration_config)
    monitors = gaze_controller.monitors
    screen = get_screen(monitors.calibration_monitor)
    calibration_config.create_targets(screen)  # rejects an invalid target list before the calibration starts
    with SystemMouse(lambda point_px: map_to_system_coordinates(point_px, monitors.active_monitor)) as mouse:
        mouse.verify_movement(get_screen_center(screen))
        controller = PointerController(gaze_controller, mouse, settings, settings_path)
        controller.closed.connect(partial(QTimer.singleShot, 0, application.exit))
        application.setQuitOnLastWindowClosed(False)  # otherwise closing the calibration window would quit
        try:
            with register_hotkey(settings.pause_key, controller.hotkey_pressed.emit):
                run_until_closed(controller)
        finally:
            application.setQuitOnLastWindowClosed(True)
    if controller.error:
        raise controller.error

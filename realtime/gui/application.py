"""Startup of Qt, with an explanation if it fails, and the event loop of a window."""

import os
import signal
import sys
from typing import Protocol

from ..errors import OutputError

_INSTALL_HINT = (
    "On Debian or Ubuntu, Qt needs: sudo apt install libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
# With the default of 5 ms, each inference call could wait that long for a redraw to release the interpreter lock.
_THREAD_SWITCH_INTERVAL_S = 0.0005

try:
    from PySide6 import QtCore, QtWidgets

    from . import theme
except ImportError as error:
    raise OutputError(f"The window cannot be opened ({error}). {_INSTALL_HINT}") from error


class Window(Protocol):
    """An object that `run_until_closed` can run."""

    def show(self) -> object: ...
    def close(self) -> object: ...


def start_application() -> QtWidgets.QApplication:
    """Return the styled QApplication, creating it if necessary. Raise OutputError if there is no display."""
    application = QtWidgets.QApplication.instance()
    if not isinstance(application, QtWidgets.QApplication):
        _select_platform_plugin()
        QtCore.qInstallMessageHandler(_handle_startup_message)
        application = QtWidgets.QApplication(["eyecontact"])
        QtCore.qInstallMessageHandler(None)  # pyright: ignore[reportArgumentType]
    application.setStyle("Fusion")
    application.setStyleSheet(theme.STYLE_SHEET)
    return application


def run_until_closed(window: Window) -> None:
    """Show `window` and run the event loop. SIGINT and SIGTERM close the window as its close button does."""
    application = start_application()
    previous_switch_interval_s = sys.getswitchinterval()
    previous_handlers = {
        signal_number: signal.signal(signal_number, lambda *_: QtCore.QTimer.singleShot(0, window.close))
        for signal_number in (signal.SIGINT, signal.SIGTERM)
    }
    sys.setswitchinterval(_THREAD_SWITCH_INTERVAL_S)
    try:
        window.show()
        application.exec()
    finally:
        window.close()
        sys.setswitchinterval(previous_switch_interval_s)
        for signal_number, handler in previous_handlers.items():
            signal.signal(signal_number, handler)


def _select_platform_plugin() -> None:
    if sys.platform != "linux" or "QT_QPA_PLATFORM" in os.environ:
        return
    if not os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
        raise OutputError(
            "There is no display to open a window on. Use --headless, where a command has it; "
            "`eyecontact demo --headless` needs neither a display nor a camera."
        )
    os.environ["QT_QPA_PLATFORM"] = "xcb;wayland"  # Wayland does not let a program position the gaze overlay


def _handle_startup_message(message_type: QtCore.QtMsgType, _context: object, _message: str) -> None:
    if message_type == QtCore.QtMsgType.QtFatalMsg:  # Qt aborts as soon as this handler returns
        message = f"Error: The window cannot be opened. Check the display, or use --headless. {_INSTALL_HINT}"
        print(message, file=sys.stderr)
        os._exit(1)

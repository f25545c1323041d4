"""Import pynput after checking that the desktop allows synthetic pointer input."""

import importlib
import importlib.util
import os
import sys
from types import ModuleType

from ..errors import OutputError

_WAYLAND_MESSAGE = (
    "The pointer cannot be moved on Wayland, which does not allow applications to do so. Log out, and choose an X11 "
    'session on the login screen (such as "GNOME on Xorg" or "Plasma (X11)").'
)
_MACOS_PERMISSION_MESSAGE = (
    "macOS does not allow this program to move the pointer. In System Settings, under Privacy & Security, add your "
    "terminal to Accessibility, and to Input Monitoring for the pause key. Then restart the program."
)


def load_pynput() -> ModuleType:
    """Return the `pynput` module, or raise `OutputError` if it is missing or cannot control this desktop.

    The checks are explicit because pynput raises nothing on Wayland or without the macOS permission, although its
    events then reach few windows or none.
    """
    if importlib.util.find_spec("pynput") is None:
        raise OutputError("The pointer requires pynput. Install it with: pip install 'eyecontact[pointer]'")
    if sys.platform == "linux":
        _check_x11_session()
    try:
        if sys.platform == "darwin" and not importlib.import_module("HIServices").AXIsProcessTrusted():
            raise OutputError(_MACOS_PERMISSION_MESSAGE)
        return importlib.import_module("pynput")
    except ImportError as error:
        reason = str(error).partition("\n")[0]
        raise OutputError(f"pynput cannot be loaded ({reason}). Check that you have access to this display.") from error


def _check_x11_session() -> None:
    session_type = os.environ.get("XDG_SESSION_TYPE")
    if session_type == "wayland" or (os.environ.get("WAYLAND_DISPLAY") and session_type != "x11"):
        raise OutputError(_WAYLAND_MESSAGE)
    if not os.environ.get("DISPLAY"):
        raise OutputError("DISPLAY is not set, so there is no desktop to control. Run the pointer in an X11 session.")

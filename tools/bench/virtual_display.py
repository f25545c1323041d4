"""Start a private X server, so that the pointer benchmark never clicks on a real desktop."""

import os
import shutil
import subprocess

from ...calibration import Screen
from ...engines.common.errors import MissingDependencyError
from ...realtime.errors import OutputError
from ...realtime.gui.application import start_application


def start_virtual_display(screen: Screen) -> None:
    """Start Xvfb at the size of `screen`, and start Qt on it. The server exits when its last client does."""
    if not shutil.which("Xvfb"):
        raise MissingDependencyError("This benchmark needs Xvfb. On Debian or Ubuntu: sudo apt install xvfb")
    width, height = screen.size_px
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{width}x{height}x24", "-nolisten", "tcp", "-terminate"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    assert server.stdout is not None
    display_number = server.stdout.readline().strip()
    if not display_number:
        raise OutputError("Xvfb did not start.")
    os.environ.pop("WAYLAND_DISPLAY", None)
    os.environ |= {
        "DISPLAY": f":{display_number}",
        "QT_QPA_PLATFORM": "xcb",
        "XDG_SESSION_TYPE": "x11",
        "QT_SCALE_FACTOR": "1",
    }
    start_application()

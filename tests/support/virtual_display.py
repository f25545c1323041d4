"""A private X server, so that tests never open windows on the developer's screen."""

import os
import shutil
import subprocess
import sys

XVFB_COMMAND = "Xvfb -displayfd 1 -screen 0 1600x900x24 -dpi 118 -nolisten tcp -noreset"


def configure_display():
    """Direct Qt to a new Xvfb server if Xvfb is installed, and to the offscreen platform otherwise."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        return
    server = subprocess.Popen(XVFB_COMMAND.split(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    os.environ |= {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
    # Qt aborts the process if its display closes first, so the server is stopped after this process has exited.
    cleanup_script = f"while kill -0 {os.getpid()} 2>/dev/null; do sleep 1; done; kill {server.pid}"
    subprocess.Popen(["sh", "-c", cleanup_script], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

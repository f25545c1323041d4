import subprocess
import sys

import pytest
from support.cli import run_cli, run_cli_expecting_error


def test_demo_headless_prints_accuracy():
    assert "unseen targets" in run_cli("demo", "--headless", "--points", "4", "--camera-size", "640x480").stdout


def test_demo_rejects_head_step_with_hough_method():
    message = run_cli_expecting_error("demo", "--headless", "--method", "hough", "--head-step")
    assert "does not measure the head" in message


def test_demo_headless_rejects_distance():
    assert "--distance-mm has no effect" in run_cli_expecting_error("demo", "--headless", "--distance-mm", 600)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("qt_platform", [None, "missing"])
def test_demo_without_display_prints_one_line_error(monkeypatch, qt_platform):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    if qt_platform:
        monkeypatch.setenv("QT_QPA_PLATFORM", qt_platform)
    process = subprocess.run([sys.executable, "-m", "eyecontact.tools.cli", "demo"], capture_output=True, text=True)
    assert process.returncode == 1
    assert process.stderr.count("\n") == 1
    assert "--headless" in process.stderr

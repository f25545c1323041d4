"""The errors of `eyecontact pointer` where the cursor cannot be controlled."""

import sys
from types import SimpleNamespace

import pytest
from eyecontact.realtime.pointer import platform_support
from support.cli import run_cli_expecting_error


@pytest.mark.parametrize(
    ("platform", "environment", "expected_message"),
    [
        ("linux", {"XDG_SESSION_TYPE": "wayland"}, "choose an X11 session"),
        ("linux", {"XDG_SESSION_TYPE": "tty", "WAYLAND_DISPLAY": "wayland-0"}, "choose an X11 session"),
        ("linux", {"XDG_SESSION_TYPE": "x11", "DISPLAY": ""}, "no desktop"),
        ("darwin", {}, "Accessibility"),
    ],
)
def test_load_pynput_reports_unsupported_desktop(monkeypatch, platform, environment, expected_message):
    monkeypatch.setattr(platform_support, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setitem(sys.modules, "HIServices", SimpleNamespace(AXIsProcessTrusted=lambda: False))
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert expected_message in run_cli_expecting_error("pointer")


def test_load_pynput_names_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pynput", None)
    assert "eyecontact[pointer]" in run_cli_expecting_error("pointer")

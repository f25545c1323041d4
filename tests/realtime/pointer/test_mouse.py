"""`SystemMouse` and its watchdog, on the virtual display."""

import os
import signal
import subprocess
import sys
from typing import override

import pytest
from eyecontact.realtime import OutputError
from eyecontact.realtime.pointer.mouse import MouseButton, SystemMouse
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QWidget
from support.fake_pointer import requires_xvfb

pytestmark = requires_xvfb

SLOW_DRAG_SCRIPT = """
from eyecontact.realtime.pointer import mouse
mouse.DRAG_HOLD_S = 60
with mouse.SystemMouse(lambda position_px: position_px) as system_mouse:
    system_mouse.drag_cursor((100, 100), (200, 200))
"""
BUTTON_EVENT_NAMES = {
    QEvent.Type.MouseButtonPress: "Press",
    QEvent.Type.MouseButtonDblClick: "DblClick",
    QEvent.Type.MouseButtonRelease: "Release",
}


class EventRecorder(QWidget):
    """A window that records the mouse events that it receives."""

    def __init__(self):
        super().__init__(None, Qt.WindowType.FramelessWindowHint)
        self.events = []

    @override
    def event(self, event):
        if event.type() in BUTTON_EVENT_NAMES:
            position_px = event.position().toPoint().toTuple()
            self.events.append((BUTTON_EVENT_NAMES[event.type()], event.button().name, position_px))
        elif event.type() == QEvent.Type.Wheel:
            self.events.append(("Wheel", event.angleDelta().y()))
        return super().event(event)


@pytest.fixture(autouse=True)
def x11_session(monkeypatch):
    monkeypatch.setenv("XDG_SESSION_TYPE", "x11")


@pytest.fixture
def recorder(qtbot):
    window = EventRecorder()
    qtbot.addWidget(window)
    window.setGeometry(0, 0, 600, 600)
    with qtbot.waitExposed(window):
        window.show()
    return window


@pytest.fixture
def mouse():
    with SystemMouse(lambda position_px: position_px) as system_mouse:
        yield system_mouse


def is_left_button_down():
    from Xlib import X, display

    connection = display.Display()
    try:
        return bool(connection.screen().root.query_pointer().mask & X.Button1Mask)
    finally:
        connection.close()


def test_system_mouse_delivers_events_to_window(qtbot, recorder, mouse):
    mouse.verify_movement((300, 300))
    mouse.click_button((50, 60), MouseButton.RIGHT, 1)
    mouse.click_button((150, 60), MouseButton.LEFT, 2)
    mouse.drag_cursor((300, 100), (400, 500))
    mouse.scroll_wheel((200, 200), 1)
    qtbot.waitUntil(lambda: len(recorder.events) >= 9)
    assert recorder.events == [
        *((name, "RightButton", (50, 60)) for name in ("Press", "Release")),
        *((name, "LeftButton", (150, 60)) for name in ("Press", "Release", "DblClick", "Release")),
        ("Press", "LeftButton", (300, 100)),
        ("Release", "LeftButton", (400, 500)),
        ("Wheel", -120),
    ]


def test_drag_releases_button_on_exception():
    def fail_after_start(position_px):
        if position_px != (100, 100):
            assert is_left_button_down()
            raise RuntimeError
        return position_px

    with SystemMouse(fail_after_start) as mouse:
        with pytest.raises(RuntimeError):
            mouse.drag_cursor((100, 100), (200, 200))
        assert not is_left_button_down()


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_drag_releases_button_on_signal(qtbot, signal_name):
    command = [sys.executable, "-c", SLOW_DRAG_SCRIPT]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as process:
        try:
            qtbot.waitUntil(is_left_button_down, timeout=60_000)
        finally:
            os.killpg(process.pid, getattr(signal, signal_name))
    qtbot.waitUntil(lambda: not is_left_button_down(), timeout=60_000)


def test_verify_movement_raises_if_cursor_does_not_move(mouse, monkeypatch):
    monkeypatch.setattr(SystemMouse, "move_cursor", lambda *_: None)
    with pytest.raises(OutputError, match="does not let the pointer be moved"):
        mouse.verify_movement((777, 333))


def test_verify_movement_raises_without_xtest_extension(mouse, monkeypatch):
    monkeypatch.delitem(mouse._controller._display.display.extension_major_opcodes, "XTEST")
    with pytest.raises(OutputError, match="XTEST"):
        mouse.verify_movement((777, 333))

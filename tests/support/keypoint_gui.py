"""Simulated keyboard and mouse input for the keypoint windows."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

TASK_TIMEOUT_MS = 60_000


def press_keys(window, *keys):
    """Activate `window`, and send it the key sequences."""
    QTest.qWait(50)
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    for key in keys:
        QTest.keySequence(window, key)


def click_canvas(canvas, position, button=Qt.MouseButton.LeftButton):
    QTest.mouseClick(canvas.viewport(), button, pos=canvas.map_to_viewport(position).toPoint())


def drag_on_canvas(canvas, start, end):
    QTest.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=canvas.map_to_viewport(start).toPoint())
    QTest.mouseMove(canvas.viewport(), canvas.map_to_viewport(end).toPoint())
    QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=canvas.map_to_viewport(end).toPoint())


def submit_dialog(dialog, *values):
    """Enter `values` into the first fields of `dialog`, and accept it."""
    for field, value in zip(dialog.fields.values(), values, strict=False):
        if isinstance(value, int):
            field.setValue(value)
        else:
            field.setText(str(value))
    dialog.accept()

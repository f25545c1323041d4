"""The pointer's overlay on a scaled monitor at negative desktop coordinates."""

import pytest
from eyecontact.realtime.gui.application import start_application
from eyecontact.realtime.gui.pointer.overlay import PointerOverlay
from eyecontact.realtime.gui.theme import ACCENT
from eyecontact.realtime.pointer.actions import Tool
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor
from support.fake_pointer import ScriptedUser

MONITOR_GEOMETRY = QRect(-800, 100, 800, 450)  # half the size of the test screen


@pytest.fixture
def overlay(qapp):
    """An overlay whose user is halfway through a dwell at (400, 300)."""
    start_application()
    user = ScriptedUser()
    pointer_overlay = PointerOverlay(user.state_machine)
    user.fixate_point((400, 300), 0.75)
    pointer_overlay.show_state(MONITOR_GEOMETRY)
    yield pointer_overlay
    pointer_overlay.hide_windows()


def test_dwell_indicator_is_centered_on_cursor(overlay):
    assert overlay.dwell_indicator.geometry().topLeft() + QPoint(28, 28) == QPoint(-600, 250)


def test_dwell_indicator_fills_clockwise(overlay):
    image = overlay.dwell_indicator.grab().toImage()
    assert image.pixelColor(52, 28) == QColor(ACCENT)
    assert image.pixelColor(4, 28) != QColor(ACCENT)


def test_palette_is_at_right_edge_of_monitor(overlay):
    palette_geometry = overlay.tile_view.geometry()
    assert MONITOR_GEOMETRY.contains(palette_geometry)
    assert palette_geometry.right() == MONITOR_GEOMETRY.right()


def test_tile_view_emits_action_of_clicked_tile(qtbot, overlay):
    with qtbot.waitSignal(overlay.tile_view.tile_clicked) as blocker:
        qtbot.mouseClick(overlay.tile_view, Qt.MouseButton.LeftButton, pos=QPoint(20, 15))
    assert blocker.args[0] is Tool.CLICK

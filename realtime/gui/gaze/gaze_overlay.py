"""The ring that shows the gaze point on top of all other windows."""

from typing import override

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QWidget

from ....calibration import Screen
from ...frames import Point
from .. import theme
from ..monitors import map_to_qt_coordinates

RING_DIAMETER_PX = 56
RING_WIDTH_PX = 8
_OUTLINE_COLOR = QColor(0, 0, 0, 150)
_WINDOW_FLAGS = (
    Qt.WindowType.Tool
    | Qt.WindowType.FramelessWindowHint
    | Qt.WindowType.WindowStaysOnTopHint
    | Qt.WindowType.X11BypassWindowManagerHint
    | Qt.WindowType.WindowTransparentForInput
    | Qt.WindowType.WindowDoesNotAcceptFocus
    | Qt.WindowType.NoDropShadowWindowHint
)


class GazeOverlay(QWidget):
    """A small click-through window. It is masked to a ring, so its center is transparent without a compositor."""

    def __init__(self) -> None:
        super().__init__(None, _WINDOW_FLAGS)
        self.color = theme.ACCENT
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self.setWindowTitle("eyecontact gaze point")
        self.setFixedSize(RING_DIAMETER_PX, RING_DIAMETER_PX)
        inner_rect = self.rect().adjusted(RING_WIDTH_PX, RING_WIDTH_PX, -RING_WIDTH_PX, -RING_WIDTH_PX)
        self.setMask(QRegion(self.rect(), QRegion.RegionType.Ellipse) - QRegion(inner_rect, QRegion.RegionType.Ellipse))

    def set_color(self, color: str) -> None:
        if color != self.color:
            self.color = color
            self.update()

    def show_point(self, point_px: Point, screen: Screen, area: QRect) -> None:
        """Center the ring on the pixel `point_px` of `screen`, clamped to `area`, which is that screen's geometry."""
        position = map_to_qt_coordinates(point_px, screen, area)
        x = min(max(position.x(), area.left()), area.right())
        y = min(max(position.y(), area.top()), area.bottom())
        self.move(QPoint(round(x) - RING_DIAMETER_PX // 2, round(y) - RING_DIAMETER_PX // 2))
        if not self.isVisible():
            self.show()
            self.raise_()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        diameter = RING_DIAMETER_PX - RING_WIDTH_PX
        ring_rect = QRectF(RING_WIDTH_PX / 2, RING_WIDTH_PX / 2, diameter, diameter)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(_OUTLINE_COLOR, RING_WIDTH_PX - 1))
            painter.drawEllipse(ring_rect)
            painter.setPen(QPen(QColor(self.color), RING_WIDTH_PX - 4))
            painter.drawEllipse(ring_rect)

"""The ring around the cursor that shows the progress of a dwell."""

from typing import override

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from .. import theme
from ..gaze.gaze_overlay import RING_DIAMETER_PX, RING_WIDTH_PX, GazeOverlay

# Qt measures arcs in sixteenths of a degree, counterclockwise from the positive x axis.
_FULL_CIRCLE = 360 * 16
_TOP_ANGLE = 90 * 16


class DwellIndicator(GazeOverlay):
    """A ring in `color`, which fills clockwise from the top."""

    def __init__(self, color: str = theme.MUTED) -> None:
        super().__init__()
        self.color = color
        self._progress = 0.0

    def set_progress(self, progress: float) -> None:
        """Set the filled fraction, from 0 to 1."""
        if progress != self._progress:
            self._progress = progress
            self.update()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        arc_diameter_px = RING_DIAMETER_PX - RING_WIDTH_PX
        arc_rect = QRectF(RING_WIDTH_PX / 2, RING_WIDTH_PX / 2, arc_diameter_px, arc_diameter_px)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.ACCENT), RING_WIDTH_PX - 1, c=Qt.PenCapStyle.FlatCap))
            painter.drawArc(arc_rect, _TOP_ANGLE, round(-_FULL_CIRCLE * self._progress))

"""The panel beside the video: the photo counter, a facing meter per dog, and the settings."""

from collections.abc import Sequence
from typing import override

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QVBoxLayout, QWidget

from ...defaults import MAX_DOG_COUNT
from ...dogs.trigger import CaptureSettings
from ...dogs.types import Dog
from .. import theme

POSE_LABELS = {
    "facing": "facing",
    "turned": "turned",
    "away": "turned away",
    "head_down": "nose down",
    "eyes_shut": "eyes shut",
    "cut_off": "partly out of view",
    "unclear": "hard to make out",
}
EMPTY_METER_TURN = 0.7  # the `Dog.turn` at which a meter is empty
PANEL_WIDTH_PX = 270
MAX_ROW_HEIGHT_PX = 42
# Fractions of the row height.
BAR_TOP = 0.55
BAR_HEIGHT = 0.2
TEXT_GAP = 0.15


class FacingMeters(QWidget):
    """One bar per dog, which grows as the dog turns toward the camera and passes a mark at the tolerance."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.dogs: list[Dog] = []
        self._tolerance = 0.0

    def show_dogs(self, dogs: Sequence[Dog], tolerance: float) -> None:
        self.dogs = sorted(dogs, key=lambda dog: dog.identity)
        self._tolerance = tolerance
        self.update()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        row_height = min(MAX_ROW_HEIGHT_PX, self.height() / max(len(self.dogs), 1))
        bar_height = BAR_HEIGHT * row_height
        mark_x = self._compute_bar_width(self._tolerance)
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.TEXT))
            for index, dog in enumerate(self.dogs):
                top = (index + BAR_TOP) * row_height
                bar_width = 0 if dog.turn is None else self._compute_bar_width(dog.turn)
                bar_color = theme.ACCENT if dog.facing else theme.SECONDARY
                painter.drawText(0, round(top - TEXT_GAP * row_height), f"Dog {index + 1}: {POSE_LABELS[dog.pose]}")
                painter.fillRect(QRectF(0, top, self.width(), bar_height), QColor(theme.BORDER))
                painter.fillRect(QRectF(0, top, bar_width, bar_height), QColor(bar_color))
                painter.fillRect(QRectF(mark_x - 1, top - 2, 2, bar_height + 4), QColor(theme.TEXT))

    def _compute_bar_width(self, turn: float) -> float:
        return max(0, 1 - turn / EMPTY_METER_TURN) * self.width()


class DogSidePanel(QFrame):
    """The panel's widgets, initialized from `settings`. The window updates and connects them."""

    def __init__(self, settings: CaptureSettings) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setFixedWidth(PANEL_WIDTH_PX)
        self.counter_label = theme.create_label(role="metric")
        self.status_label = theme.create_label(wrap=True)
        self.meters = FacingMeters()
        self.frame_rate_label = theme.create_label(role="caption")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 12, 16, 12)
        for widget in (self.counter_label, self.status_label, self.meters):
            layout.addWidget(widget)
        self.tolerance_slider = theme.add_slider(layout, "Tolerance: {}%", 5, 60, 100 * settings.tolerance)
        self.dog_count_slider = theme.add_slider(layout, "Dogs to wait for: {}", 1, MAX_DOG_COUNT, settings.dogs)
        self.interval_slider = theme.add_slider(layout, "Between photos: {} s", 0, 60, settings.between_s)
        layout.addWidget(self.frame_rate_label)

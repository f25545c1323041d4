"""The gaze window's side panel: a map of the screen, the tracking status and the metrics."""

from typing import override

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QVBoxLayout, QWidget

from ....calibration import Profile, Screen
from ...frame_rate import FrameRateStatistics
from ...frames import Point
from .. import theme
from ..monitors import map_to_qt_coordinates

_PLACEHOLDER_SCREEN = Screen((1920, 1080))  # shown until there is a profile
_BORDER_WIDTH_PX = 2
_GAZE_RADIUS_PX = 7
_TRUE_GAZE_RADIUS_PX = 1.5
_METRIC_COLUMN_COUNT = 2
_MISSING_VALUE = "-"


class ScreenMap(QWidget):
    """A miniature of the screen with the tracked gaze and, in the demo, the true gaze."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(150)
        self._screen = _PLACEHOLDER_SCREEN
        self._gaze_px: Point | None = None
        self._true_gaze_px: Point | None = None

    def show_gaze(self, screen: Screen | None, gaze_px: Point | None, true_gaze_px: Point | None) -> None:
        """Replace the points. If `screen` is None, the previous screen is kept."""
        self._screen = screen or self._screen
        self._gaze_px = gaze_px
        self._true_gaze_px = true_gaze_px
        self.update()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = self._screen.size_px
        scale = min((self.width() - _BORDER_WIDTH_PX) / width, (self.height() - _BORDER_WIDTH_PX) / height)
        area = QRect(0, 0, round(width * scale), round(height * scale))
        area.moveCenter(self.rect().center())
        markers = (
            (self._true_gaze_px, theme.TEXT, _TRUE_GAZE_RADIUS_PX),
            (self._gaze_px, theme.ACCENT, _GAZE_RADIUS_PX),
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.BORDER), _BORDER_WIDTH_PX))
            painter.setBrush(QColor(theme.BACKGROUND))
            painter.drawRoundedRect(area, 6, 6)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for point_px, color, radius in markers:
                if point_px:
                    painter.setPen(QPen(QColor(color), 3))
                    painter.drawEllipse(map_to_qt_coordinates(point_px, self._screen, area), radius, radius)


class SidePanel(QFrame):
    """The panel to the right of the video."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setFixedWidth(290)
        self.screen_map = ScreenMap()
        self.map_caption = theme.create_label("Gaze on the screen", "caption", wrap=True)
        self.status_label = theme.create_label(wrap=True)
        self.range_warning_label = theme.create_label(role="notice", wrap=True)
        self.range_warning_label.hide()
        self._profile_label = theme.create_label(role="caption", wrap=True)

        metric_grid = QGridLayout()
        metric_grid.setVerticalSpacing(0)
        self.frame_rate_label = _add_metric(metric_grid, 0, "frames per second")
        self.latency_label = _add_metric(metric_grid, 1, "latency")
        self.dropped_label = _add_metric(metric_grid, 2, "dropped")
        self.error_label = _add_metric(metric_grid, 3, "error")

        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 12, 16, 12)
        layout.addWidget(self.map_caption)
        layout.addWidget(self.screen_map)
        layout.addWidget(self.status_label)
        layout.addWidget(self.range_warning_label)
        layout.addStretch()
        layout.addLayout(metric_grid)
        layout.addWidget(self._profile_label)

    def show_range_warning(self, hint: str | None) -> None:
        """Show how to return to the calibrated head-pose range, or hide the warning if `hint` is None."""
        self.range_warning_label.setText(f"Out of the profile's range. {hint}, or press D.")
        self.range_warning_label.setVisible(hint is not None)

    def show_metrics(self, timing: FrameRateStatistics | None, dropped_count: int, profile: Profile | None) -> None:
        if timing:
            self.frame_rate_label.setText(f"{timing.frame_rate_hz:.0f}")
            self.latency_label.setText(f"{1000 * timing.latency_p95_s:.0f} ms")
        else:
            self.frame_rate_label.setText(_MISSING_VALUE)
            self.latency_label.setText(_MISSING_VALUE)
        self.dropped_label.setText(str(dropped_count))
        if profile:
            date = profile.created[: len("YYYY-MM-DD")]
            self.error_label.setText(f"{profile.quality.error_percent:.1f}%")
            self._profile_label.setText(f"Calibrated {date}: {profile.quality}")
        else:
            self.error_label.setText(_MISSING_VALUE)
            self._profile_label.setText("Not calibrated")


def _add_metric(grid: QGridLayout, index: int, caption: str) -> QLabel:
    """Add a value with `caption` below it to `grid`, and return the value's label."""
    row, column = divmod(index, _METRIC_COLUMN_COUNT)
    value_label = theme.create_label(_MISSING_VALUE, "metric")
    caption_label = theme.create_label(caption, "caption")
    caption_label.setContentsMargins(0, 0, 0, 9)
    grid.addWidget(value_label, 2 * row, column)
    grid.addWidget(caption_label, 2 * row + 1, column)
    return value_label

"""The always-on-top window that shows the tiles of the palette or the menu."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, override

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ....calibration import Screen
from ...pointer.actions import Action, Tool
from ...pointer.tile_layout import TileLayout
from .. import theme
from ..monitors import map_to_qt_coordinates

WINDOW_FLAGS = (
    Qt.WindowType.Tool
    | Qt.WindowType.FramelessWindowHint
    | Qt.WindowType.WindowStaysOnTopHint
    | Qt.WindowType.X11BypassWindowManagerHint
    | Qt.WindowType.WindowDoesNotAcceptFocus
)
TEXT_FLAGS = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
TILE_MARGIN_PX = 3
TILE_CORNER_RADIUS_PX = 8
MIN_FONT_SIZE_PX = 9
FOOTER_MARGIN_PX = 12
FOOTER_FONT_SCALE = 0.18  # of the footer's height
CAPTION_FONT_SCALE = 0.72  # of the title's font size
# Fractions of the tile height. The two offsets apply to a tile that has a caption.
FOOTER_HEIGHT = 0.6
TITLE_OFFSET = -0.2
CAPTION_OFFSET = 0.18


class TileLabel(NamedTuple):
    title: str
    caption: str = ""


@dataclass(frozen=True)
class TileViewContent:
    """Everything that a `TileView` displays."""

    layout: TileLayout
    labels: Mapping[Action, TileLabel]
    selected_tool: Tool | None = None
    hovered_action: Action | None = None
    footer_text: str = ""


class TileView(QWidget):
    """A window of tiles that never takes the keyboard focus. A physical mouse can click the tiles too."""

    tile_clicked = Signal(object)  # the tile's `Action`

    def __init__(self) -> None:
        super().__init__(None, WINDOW_FLAGS)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self.setWindowTitle("eyecontact pointer")
        self._content: TileViewContent | None = None
        self._tile_rects: dict[Action, QRectF] = {}
        self._footer_rect = QRectF()

    def show_content(self, content: TileViewContent, screen: Screen, monitor_geometry: QRect) -> None:
        """Show `content` on the monitor that `screen` describes. Nothing is repainted if nothing has changed."""
        layout = content.layout
        top_left = map_to_qt_coordinates(layout.top_left_px, screen, monitor_geometry)
        grid_rect = QRectF(top_left, map_to_qt_coordinates(layout.bottom_right_px, screen, monitor_geometry))
        tile_rect = QRectF(top_left, map_to_qt_coordinates(layout.compute_position(1, 1), screen, monitor_geometry))
        footer_height = FOOTER_HEIGHT * tile_rect.height() if content.footer_text else 0
        self._footer_rect = QRectF(0, grid_rect.height(), grid_rect.width(), footer_height)
        geometry = grid_rect.adjusted(0, 0, 0, footer_height).toRect()
        if content == self._content and geometry == self.geometry() and self.isVisible():
            return
        self._content = content
        self._tile_rects = {}
        tile_rect.adjust(TILE_MARGIN_PX, TILE_MARGIN_PX, -TILE_MARGIN_PX, -TILE_MARGIN_PX)
        for action, center_px in layout.tile_centers_px.items():
            tile_rect.moveCenter(map_to_qt_coordinates(center_px, screen, monitor_geometry) - top_left)
            self._tile_rects[action] = QRectF(tile_rect)
        self.setGeometry(geometry)
        self.show()
        self.update()

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        for action, tile_rect in self._tile_rects.items():
            if tile_rect.contains(event.position()):
                self.tile_clicked.emit(action)
                return

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        if self._content is None:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(theme.BACKGROUND))
            for action, tile_rect in self._tile_rects.items():
                _draw_tile(painter, tile_rect, action, self._content)
            text_rect = self._footer_rect.adjusted(FOOTER_MARGIN_PX, 0, -FOOTER_MARGIN_PX, 0)
            font_size_px = FOOTER_FONT_SCALE * self._footer_rect.height()
            _draw_text(painter, text_rect, self._content.footer_text, font_size_px, theme.TEXT)


def _draw_tile(painter: QPainter, tile_rect: QRectF, action: Action, content: TileViewContent) -> None:
    is_hovered = action == content.hovered_action
    if action == content.selected_tool:
        fill_color = theme.ACCENT
        title_color = theme.BACKGROUND
        caption_color = theme.PANEL
    else:
        fill_color = theme.BORDER if is_hovered else theme.PANEL
        title_color = theme.TEXT
        caption_color = theme.MUTED
    painter.setPen(QColor(theme.ACCENT if is_hovered else theme.BORDER))
    painter.setBrush(QColor(fill_color))
    painter.drawRoundedRect(tile_rect, TILE_CORNER_RADIUS_PX, TILE_CORNER_RADIUS_PX)

    title, caption = content.labels[action]
    font_size_px = min(0.2 * tile_rect.height(), 0.1 * tile_rect.width() + 4)  # so that the longest title fits
    title_offset_px = TITLE_OFFSET * tile_rect.height() if caption else 0
    caption_rect = tile_rect.translated(0, CAPTION_OFFSET * tile_rect.height())
    _draw_text(painter, tile_rect.translated(0, title_offset_px), title, font_size_px, title_color)
    _draw_text(painter, caption_rect, caption, CAPTION_FONT_SCALE * font_size_px, caption_color)


def _draw_text(painter: QPainter, text_rect: QRectF, text: str, font_size_px: float, color: str) -> None:
    font = painter.font()
    font.setPixelSize(max(MIN_FONT_SIZE_PX, round(font_size_px)))
    painter.setFont(font)
    painter.setPen(QColor(color))
    painter.drawText(text_rect, TEXT_FLAGS, text)

"""A zoomable image with handles that can be clicked and dragged."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, override

import cv2
import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from ....realtime.frames import Point
from ....realtime.gui import theme
from ....realtime.gui.video_view import VideoView

# These are in screen pixels, so they do not depend on the zoom.
_HIT_RADIUS_PX = 9
_DRAG_THRESHOLD_PX = 3
_PAN_THRESHOLD_PX = 10


class Handle(NamedTuple):
    """A draggable marker at `position`, in image pixels."""

    name: str
    position: Point
    color: str
    is_proposal: bool = False


class _MousePress(NamedTuple):
    viewport_position: QPointF
    image_position: Point
    handle: Handle | None


def _get_handle_style(handle: Handle) -> dict[str, Any]:
    """Return a hollow diamond for a proposal, and a filled circle for a label."""
    if handle.is_proposal:
        return {"size": 14, "symbol": "d", "pen": pg.mkPen(handle.color, width=2), "brush": pg.mkBrush(None)}
    return {"size": 9, "symbol": "o", "pen": pg.mkPen(theme.BACKGROUND, width=1), "brush": pg.mkBrush(handle.color)}


class Canvas(VideoView):
    """An image view in which the wheel zooms, and dragging the background pans. Positions are in image pixels."""

    clicked = Signal(object, object)  # the position, and the name of the handle there or None
    handle_moved = Signal(str, object)  # the handle's name, and its new position
    handle_removed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.view_box.setMouseEnabled(True, True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._scatter_item = pg.ScatterPlotItem(antialias=True)
        self._scatter_item.setZValue(1)
        self.view_box.addItem(self._scatter_item, ignoreBounds=True)
        self.handles: list[Handle] = []
        self._selected_name: str | None = None
        self._image_bounds = QRectF()
        self._press: _MousePress | None = None
        self._is_dragging = False

    def show_image(self, image: np.ndarray) -> None:
        """Show the BGR `image`. The zoom is kept if it has the size of the previous image."""
        bounds = QRectF(-0.5, -0.5, image.shape[1], image.shape[0])
        self.image_item.setImage(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), autoLevels=False, levels=None)
        self.image_item.setRect(bounds)
        self._press = None
        if bounds != self._image_bounds:
            self._image_bounds = bounds
            self.reset_zoom()

    def show_handles(self, handles: Sequence[Handle], selected_name: str | None = None) -> None:
        """Replace the handles, and draw a ring around the one named `selected_name`."""
        self.handles = list(handles)
        self._selected_name = selected_name
        ring_style = {"size": 22, "symbol": "o", "pen": pg.mkPen(theme.TEXT, width=1.5), "brush": pg.mkBrush(None)}
        markers = [{"pos": handle.position, **_get_handle_style(handle)} for handle in handles]
        markers += [{"pos": handle.position, **ring_style} for handle in handles if handle.name == selected_name]
        self._scatter_item.setData(markers)

    def reset_zoom(self) -> None:
        """Show the full image."""
        self.view_box.setRange(self._image_bounds, padding=0.01)

    def zoom_view(self, factor: float, center: Point | None = None) -> None:
        """Magnify by `factor` around `center`, or around the center of the view."""
        self.view_box.scaleBy((1 / factor, 1 / factor), None if center is None else QPointF(*center))

    def scroll_to_handles(self) -> None:
        """Pan to the centroid of the handles if none of them is visible."""
        visible_bounds = self.view_box.viewRect()
        if self.handles and not any(visible_bounds.contains(*handle.position) for handle in self.handles):
            centroid = QPointF(*np.mean([handle.position for handle in self.handles], axis=0))
            self.view_box.translateBy(centroid - visible_bounds.center())

    def clamp_to_image(self, position: Point) -> Point:
        """Return the nearest position inside the image, rounded to 0.01 px."""
        bounds = self._image_bounds
        x, y = np.clip(position, (bounds.left(), bounds.top()), (bounds.right(), bounds.bottom())).round(2).tolist()
        return x, y

    def map_to_image(self, viewport_position: QPointF) -> Point:
        """Convert a position in the viewport to image pixels."""
        position = self.view_box.mapSceneToView(self.viewportTransform().inverted()[0].map(viewport_position))
        return position.x(), position.y()

    def map_to_viewport(self, position: Point) -> QPointF:
        """Convert image pixels to a position in the viewport."""
        return self.viewportTransform().map(self.view_box.mapViewToScene(QPointF(*position)))

    def _find_handle(self, position: Point) -> Handle | None:
        """Return the handle under `position`. Of several, prefer the selected one, and then the nearest."""
        radius = _HIT_RADIUS_PX * self.view_box.viewPixelSize()[0]
        return min(
            (handle for handle in self.handles if math.dist(handle.position, position) <= radius),
            key=lambda handle: (handle.name != self._selected_name, math.dist(handle.position, position)),
            default=None,
        )

    @override
    def mousePressEvent(self, ev: QMouseEvent) -> None:
        position = self.map_to_image(ev.position())
        handle = self._find_handle(position)
        if ev.button() == Qt.MouseButton.RightButton and handle:
            self.handle_removed.emit(handle.name)
        elif ev.button() == Qt.MouseButton.LeftButton:
            self._press = _MousePress(ev.position(), position, handle)
            self._is_dragging = False

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second press, which would label the next keypoint at the same position."""

    @override
    def mouseMoveEvent(self, ev: QMouseEvent) -> None:
        press = self._press
        if press is None:
            return
        threshold_px = _DRAG_THRESHOLD_PX if press.handle else _PAN_THRESHOLD_PX
        self._is_dragging |= (ev.position() - press.viewport_position).manhattanLength() > threshold_px
        if not self._is_dragging:
            return
        position = self.map_to_image(ev.position())
        if press.handle is None:
            self.view_box.translateBy(x=press.image_position[0] - position[0], y=press.image_position[1] - position[1])
            return
        handles = [
            handle._replace(position=self.clamp_to_image(position)) if handle.name == press.handle.name else handle
            for handle in self.handles
        ]
        self.show_handles(handles, press.handle.name)

    @override
    def mouseReleaseEvent(self, ev: QMouseEvent) -> None:
        if self._press is None or ev.button() != Qt.MouseButton.LeftButton:
            return
        handle = self._press.handle
        self._press = None
        position = self.map_to_image(ev.position())
        if self._is_dragging and handle:
            self.handle_moved.emit(handle.name, self.clamp_to_image(position))
        elif not self._is_dragging and self._image_bounds.contains(*position):
            self.clicked.emit(self.clamp_to_image(position), handle.name if handle else None)

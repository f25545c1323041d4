"""A widget that shows a video frame with vector overlays."""

from collections.abc import Sequence

import cv2
import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from ..frames import Frame
from . import theme

_LINE_WIDTH_PX = 1.5
_PATH_SEPARATOR = np.full((1, 2), np.nan)  # pyqtgraph does not connect points across a NaN


class VideoView(pg.GraphicsView):
    """A view of a frame. Overlays take pixel coordinates of the unmirrored frame, even if the view is mirrored."""

    def __init__(self, background: str = theme.PANEL) -> None:
        super().__init__(background=background)
        self.view_box = pg.ViewBox(lockAspect=True, invertY=True, enableMouse=False, enableMenu=False)
        self.setCentralItem(self.view_box)
        self.image_item = pg.ImageItem(axisOrder="row-major")
        self.view_box.addItem(self.image_item)
        self._curves_by_color: dict[str, pg.PlotCurveItem] = {}
        self._text_items: list[pg.TextItem] = []
        self._frame_rect = QRectF()

    def show_frame(self, frame: Frame, *, mirrored: bool) -> None:
        """Replace the image with `frame`, scaled to fit the widget."""
        width, height = frame.size_wh
        image = frame.bgr()
        scale = min(self.width() / width, self.height() / height) * self.devicePixelRatioF()
        if scale < 1:  # OpenCV downscales faster than Qt, and more smoothly
            image = cv2.resize(image, (max(1, round(width * scale)), max(1, round(height * scale))))
        # The conversion allocates a new array, so Qt never draws from memory that another thread holds.
        self.image_item.setImage(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), autoLevels=False, levels=None)
        frame_rect = QRectF(-0.5, -0.5, width, height)  # integer coordinates are pixel centers
        self.image_item.setRect(frame_rect)
        if frame_rect != self._frame_rect or mirrored != self.view_box.xInverted():
            self._frame_rect = frame_rect
            self.view_box.invertX(mirrored)
            self.view_box.setRange(frame_rect, padding=0)

    def show_labels(self, labels: Sequence[tuple[str, Sequence[float]]]) -> None:
        """Replace all text overlays with `labels`. Each is a text and the box above which it is drawn."""
        while len(self._text_items) < len(labels):
            item = pg.TextItem("", theme.TEXT, fill=theme.BACKGROUND, anchor=(0, 1))
            self.view_box.addItem(item, ignoreBounds=True)
            self._text_items.append(item)
        for index, item in enumerate(self._text_items):
            item.setVisible(index < len(labels))
        for item, (text, box) in zip(self._text_items, labels, strict=False):
            item.setPlainText(text)
            text_height = item.boundingRect().height() * self.view_box.viewPixelSize()[1]
            left_edge = box[2] if self.view_box.xInverted() else box[0]
            item.setPos(left_edge, max(box[1], text_height))

    def show_paths(self, color: str, paths: Sequence[np.ndarray]) -> None:
        """Replace all polylines of `color` with `paths`, each of shape (n, 2)."""
        if color not in self._curves_by_color:
            curve = pg.PlotCurveItem(pen=pg.mkPen(color, width=_LINE_WIDTH_PX), antialias=True, connect="finite")
            self.view_box.addItem(curve, ignoreBounds=True)
            self._curves_by_color[color] = curve
        segments = [segment for path in paths for segment in (path, _PATH_SEPARATOR)]
        points = np.vstack(segments) if segments else np.zeros((0, 2))
        self._curves_by_color[color].setData(points[:, 0], points[:, 1])

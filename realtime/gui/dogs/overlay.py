"""Draw the dogs over the video, and flash when a photo is taken."""

import pyqtgraph as pg
from PySide6.QtCore import QPropertyAnimation
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGraphicsRectItem

from ...dogs.types import Dogs
from .. import theme
from ..shapes import create_circle_path, create_corner_paths
from ..video_view import VideoView

FLASH_DURATION_MS = 350
FLASH_OPACITY = 0.8
FLASH_SIZE_PX = 1e5  # larger than any view
FLASH_Z_VALUE = 1000  # above all other items
LANDMARK_RADIUS_FRACTION = 0.025  # of the box width


class DogOverlay:
    """Draws results into a `VideoView`, and covers it with a white layer for the flash."""

    def __init__(self, video_view: VideoView) -> None:
        self._video_view = video_view
        self.flash_layer = pg.GraphicsWidget()  # unlike the rectangle, a widget has an opacity that can be animated
        rectangle = QGraphicsRectItem(0, 0, FLASH_SIZE_PX, FLASH_SIZE_PX, self.flash_layer)
        rectangle.setBrush(QColor("white"))
        self.flash_layer.setOpacity(0)
        self.flash_layer.setZValue(FLASH_Z_VALUE)
        video_view.addItem(self.flash_layer)
        self._flash_animation = QPropertyAnimation(self.flash_layer, b"opacity", video_view)
        self._flash_animation.setDuration(FLASH_DURATION_MS)
        self._flash_animation.setStartValue(FLASH_OPACITY)
        self._flash_animation.setEndValue(0.0)

    def start_flash(self) -> None:
        self._flash_animation.stop()
        self._flash_animation.start()

    def show_result(self, result: Dogs) -> None:
        """Show the frame unmirrored, like the photo, and label each dog with the number of its facing meter."""
        dogs = sorted(result.objects, key=lambda dog: dog.identity)
        facing_paths = []
        other_paths = []
        for dog in dogs:
            radius_px = LANDMARK_RADIUS_FRACTION * (dog.box[2] - dog.box[0])
            paths = facing_paths if dog.facing else other_paths
            paths.extend(create_corner_paths(dog.box))
            paths.extend(create_circle_path(point, radius_px) for point in dog.points.values() if point)
        self._video_view.show_frame(result.frame, mirrored=False)
        self._video_view.show_paths(theme.ACCENT, facing_paths)
        self._video_view.show_paths(theme.SECONDARY, other_paths)
        self._video_view.show_labels([(str(number), dog.box) for number, dog in enumerate(dogs, 1)])

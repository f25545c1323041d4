"""The strip of photo thumbnails."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QImageReader, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from ...dogs.photo_store import Photo, ReviewStatus
from .. import theme

THUMBNAIL_SIZE = QSize(144, 90)
CELL_SIZE = THUMBNAIL_SIZE + QSize(14, 32)  # with the label and the spacing
ITEM_SIZE = CELL_SIZE - QSize(4, 4)
GALLERY_HEIGHT_PX = THUMBNAIL_SIZE.height() + 52  # with the scroll bar
# The suffix and the color of a thumbnail's label.
LABEL_STYLES = {
    ReviewStatus.UNREVIEWED: ("", theme.MUTED),
    ReviewStatus.KEPT: ("  kept", theme.ACCENT),
    ReviewStatus.DISCARDED: ("  discarded", theme.ALERT),
}


def load_pixmap(photo: Photo, size: QSize) -> QPixmap:
    """Return `photo` scaled to fit `size`. Scaling in the JPEG decoder is several times faster than afterward."""
    reader = QImageReader(str(photo.path))
    reader.setScaledSize(reader.size().scaled(size, Qt.AspectRatioMode.KeepAspectRatio))
    return QPixmap.fromImage(reader.read())


class Gallery(QListWidget):
    """A horizontal list of the photos, of which at most one is selected."""

    def __init__(self) -> None:
        super().__init__()
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setWrapping(False)
        self.setIconSize(THUMBNAIL_SIZE)
        self.setGridSize(CELL_SIZE)
        self.setFixedHeight(GALLERY_HEIGHT_PX)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._photos: list[Photo] = []

    @property
    def selected_photo(self) -> Photo | None:
        return self._photos[self.currentRow()] if self.currentRow() >= 0 else None

    def show_photos(self, photos: Sequence[Photo]) -> None:
        """Update the list to `photos`. If the selected photo was replaced, select its replacement."""
        selected_photo = self.selected_photo
        for removed_photo in [photo for photo in self._photos if photo not in photos]:
            self.takeItem(self._photos.index(removed_photo))
            self._photos.remove(removed_photo)
        for new_photo in photos[len(self._photos) :]:
            self._append_photo(new_photo)
        if selected_photo and selected_photo not in photos:
            self.setCurrentRow(self.count() - 1)

    def move_selection(self, offset: int) -> None:
        """Move the selection by `offset` photos. Without a selection, select the newest photo."""
        last_row = self.count() - 1
        row = min(max(self.currentRow() + offset, 0), last_row) if self.selected_photo else last_row
        self.setCurrentRow(row)

    def deselect_photo(self) -> None:
        self.setCurrentRow(-1)

    def update_selected_label(self) -> None:
        """Show the current review status of the selected photo."""
        photo = self.selected_photo
        if photo:
            _set_item_label(self.currentItem(), photo)

    def _append_photo(self, photo: Photo) -> None:
        self._photos.append(photo)
        pixmap = load_pixmap(photo, THUMBNAIL_SIZE * 2)  # for high-DPI monitors
        icon = QIcon(pixmap)
        icon.addPixmap(pixmap, QIcon.Mode.Selected)  # otherwise Qt tints the selected thumbnail
        item = QListWidgetItem(icon, "")
        item.setSizeHint(ITEM_SIZE)
        _set_item_label(item, photo)
        self.addItem(item)
        self.scrollToItem(item)


def _set_item_label(item: QListWidgetItem, photo: Photo) -> None:
    suffix, color = LABEL_STYLES[photo.review_status]
    item.setText(f"{photo.taken:%H:%M:%S}{suffix}")
    item.setForeground(QColor(color))

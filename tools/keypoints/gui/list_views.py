"""The lists of frames and of keypoints, on either side of the canvas."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QListWidget

from ..project import Project, ProjectFrame
from ..project_store import FRAMES_DIRECTORY

_COMPLETE_SYMBOL = "\N{CHECK MARK}"
_SWATCH_SIZE_PX = 12


class _ListView(QListWidget):
    """A fixed-width list that leaves the keyboard to the window's shortcuts."""

    def __init__(self, width_px: int, on_row_pressed: Callable[[int], None]) -> None:
        super().__init__()
        self.setFixedWidth(width_px)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.itemPressed.connect(lambda item: on_row_pressed(self.row(item)))

    def _set_row_count(self, row_count: int, current_row: int) -> None:
        """Reuse the existing items, which preserves the scroll position."""
        while self.count() > row_count:
            self.takeItem(row_count)
        self.addItems([""] * (row_count - self.count()))
        self.setCurrentRow(current_row)


def _get_frame_status(project: Project, frame: ProjectFrame) -> str:
    if not project.is_incomplete(frame):
        return _COMPLETE_SYMBOL
    if frame.proposals:
        return "\N{WHITE DIAMOND}"
    return str(len(frame.labels)) if frame.labels else "\N{MIDDLE DOT}"


def _get_keypoint_status(frame: ProjectFrame, name: str) -> str:
    label = frame.labels.get(name)
    if isinstance(label, str):
        return label
    if label is not None:
        return _COMPLETE_SYMBOL
    return "proposed" if name in frame.proposals else ""


class FrameList(_ListView):
    """The project's frames, each with its labeling status."""

    def show_frames(self, project: Project, current_row: int) -> None:
        """Update the rows from `project`."""
        self._set_row_count(len(project.frames), current_row)
        for row, frame in enumerate(project.frames):
            name = frame.image_path.removeprefix(f"{FRAMES_DIRECTORY}/").removesuffix(".png")
            self.item(row).setText(f"{_get_frame_status(project, frame)}  {name}")


class KeypointList(_ListView):
    """The keypoints, each with its color and its status in one frame."""

    def show_keypoints(self, frame: ProjectFrame, colors: Mapping[str, QColor], current_row: int) -> None:
        """Show one row per keypoint name in `colors`."""
        self._set_row_count(len(colors), current_row)
        for row, (name, color) in enumerate(colors.items()):
            swatch = QPixmap(_SWATCH_SIZE_PX, _SWATCH_SIZE_PX)
            swatch.fill(color)
            self.item(row).setIcon(QIcon(swatch))
            self.item(row).setText(f"{name}   {_get_keypoint_status(frame, name)}")

"""The layout that all live windows share: a header, a notice, the video and a side panel."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QStackedWidget, QVBoxLayout, QWidget

from ...engines.common.parameters import replace_parameters_with_flags
from . import theme
from .video_view import VideoView


def create_row(*widgets: QWidget | None) -> QHBoxLayout:
    """Return a horizontal layout of `widgets`, in which None adds a stretch."""
    layout = QHBoxLayout()
    layout.setSpacing(10)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return layout


class LivePage(QWidget):
    """The central widget of a live window. Further rows can be added to `main_layout`.

    `stack` shows either `video_view` or `idle_panel`, which explains why there is no video and holds `idle_buttons`.
    """

    def __init__(self, header_widgets: list[QWidget], side_panel: QWidget, idle_buttons: list[QPushButton]) -> None:
        super().__init__()
        self.video_view = VideoView()
        self.source_label = theme.create_label(role="caption")
        self.notice_label = theme.create_label(role="notice", wrap=True)
        self.notice_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.notice_label.hide()
        self.idle_label = theme.create_label(role="title", wrap=True)
        self.idle_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.idle_panel = _create_idle_panel(self.idle_label, idle_buttons)
        self.stack = QStackedWidget()
        self.stack.addWidget(self.idle_panel)
        self.stack.addWidget(self.video_view)

        title_label = theme.create_label("eyecontact", "title")
        self.main_layout = QVBoxLayout(self)
        self.main_layout.setContentsMargins(16, 12, 16, 14)
        self.main_layout.setSpacing(10)
        self.main_layout.addLayout(create_row(title_label, self.source_label, None, *header_widgets))
        self.main_layout.addWidget(self.notice_label)
        self.main_layout.addLayout(create_row(self.stack, side_panel), stretch=1)

    def show_notice(self, text: str | None) -> None:
        """Show `text` above the video, or hide the notice if it is None."""
        self.notice_label.setText(replace_parameters_with_flags(text or ""))
        self.notice_label.setVisible(bool(text))

    def show_idle(self, text: str) -> None:
        """Show `text` in place of the video."""
        self.idle_label.setText(replace_parameters_with_flags(text))
        self.stack.setCurrentWidget(self.idle_panel)

    def show_video(self) -> None:
        self.stack.setCurrentWidget(self.video_view)


def _create_idle_panel(label: QWidget, buttons: list[QPushButton]) -> QFrame:
    panel = theme.create_panel()
    layout = QVBoxLayout(panel)
    layout.setContentsMargins(50, 0, 50, 0)
    layout.addStretch()
    layout.addWidget(label)
    layout.addSpacing(16)
    layout.addLayout(create_row(None, *buttons, None))
    layout.addStretch()
    return panel

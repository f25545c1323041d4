"""The base class of the windows that show a running session."""

from typing import override

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow

from ..frames import Result
from .live_page import LivePage
from .session_bridge import Session, SessionBridge

DEFAULT_REFRESH_INTERVAL_MS = 200


class LiveWindow[S: Session, R: Result](QMainWindow):
    """A window that draws a session's newest result, refreshes its status on a timer, and stops it on closing.

    A subclass calls `set_page` and overrides `show_result` and `refresh_status`. The base does not start the session.
    """

    def __init__(self, bridge: SessionBridge[S], refresh_interval_ms: int = DEFAULT_REFRESH_INTERVAL_MS) -> None:
        super().__init__()
        self.bridge = bridge
        bridge.result_ready.connect(self.show_result)
        bridge.finished.connect(self.handle_finished)
        self._refresh_timer = QTimer(self, interval=refresh_interval_ms)
        self._refresh_timer.timeout.connect(self.refresh_status)
        self._refresh_timer.start()

    @property
    def session(self) -> S:
        return self.bridge.session

    @property
    def error(self) -> BaseException | None:
        """Why the session stopped, or None."""
        return self.bridge.error

    def set_page(self, page: LivePage, title: str, size_wh: tuple[int, int]) -> None:
        """Set the window's content, title and size. The size is limited to that of the screen."""
        self.setCentralWidget(page)
        self.setWindowTitle(title)
        # PySide invalidates the shared QScreen wrapper that `self.screen()` returns when this window is destroyed.
        self.resize(QGuiApplication.primaryScreen().availableSize().boundedTo(QSize(*size_wh)))

    def show_result(self, result: R) -> None:
        """Draw the session's newest result."""
        raise NotImplementedError

    def refresh_status(self) -> None:
        """Update the widgets that change with time, such as the frame rate."""
        raise NotImplementedError

    def handle_finished(self) -> None:
        """React to the end of the source, or to `error`. The session is already stopped."""

    def stop_session(self) -> None:
        """Stop the session. It is called when the window closes."""
        self.bridge.stop()

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        self._refresh_timer.stop()
        self.stop_session()

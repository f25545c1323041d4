"""Delivery of a background session's results to Qt's thread."""

from collections.abc import Callable
from typing import Protocol

from PySide6.QtCore import QObject, Qt, Signal

from ..errors import OutputError
from ..frames import Result

type ResultCallback = Callable[[], None]
type EndCallback = Callable[[BaseException | None], None]


class Session(Protocol):
    """A restartable pipeline, such as a `LiveSession`. No callback may run after `stop` has returned."""

    @property
    def latest_result(self) -> Result | None: ...
    def start(self) -> None: ...
    def stop(self) -> None: ...


class SessionBridge[S: Session](QObject):
    """The owner of a session, which turns the callbacks of its output thread into signals on Qt's thread.

    Attributes:
        result_ready: Emitted with the newest result. Older results that were not yet delivered are skipped.
        finished: Emitted when the source has ended or the pipeline has failed, after the session was stopped.
        result_produced: Emitted on the output thread for every result.
        error: Why the session stopped, or None. `start` clears it.
    """

    result_ready = Signal(object)
    finished = Signal()
    result_produced = Signal()
    _run_ended = Signal(int, object)

    def __init__(self, create_session: Callable[[ResultCallback, EndCallback], S]) -> None:
        """Create the session with `create_session(on_result, on_end)`, without starting it."""
        super().__init__()
        self.is_running = False
        self.error: BaseException | None = None
        self._run_id = 0
        self._delivered_result: Result | None = None
        self.session = create_session(self.result_produced.emit, self._notify_end)
        self.result_produced.connect(self._deliver_latest_result, Qt.ConnectionType.QueuedConnection)
        self._run_ended.connect(self._handle_end, Qt.ConnectionType.QueuedConnection)

    def start(self) -> None:
        """Start the session, unless it is running."""
        if not self.is_running:
            self.error = None
            self.session.start()
            self.is_running = True

    def stop(self) -> None:
        """Stop the session without emitting `finished`. An OutputError is stored in `error`, unless that is set."""
        if not self.is_running:
            return
        self.is_running = False
        try:
            self.session.stop()
        except OutputError as error:
            self.error = self.error or error
        finally:
            # The output thread has exited, so any end signal that it queued carries the previous ID.
            self._run_id += 1

    def _notify_end(self, error: BaseException | None) -> None:
        self._run_ended.emit(self._run_id, error)

    def _deliver_latest_result(self) -> None:
        result = self.session.latest_result
        if result is not None and result is not self._delivered_result:
            self._delivered_result = result
            self.result_ready.emit(result)

    def _handle_end(self, run_id: int, error: BaseException | None) -> None:
        if run_id != self._run_id:
            return
        self.error = error
        self.stop()
        self.finished.emit()

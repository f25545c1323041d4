"""Run a long task in a child process, so that the window stays responsive and never imports PyTorch."""

import logging
import multiprocessing
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from multiprocessing.connection import Connection
from typing import Any, override

from PySide6.QtCore import QObject, QTimer, Signal

from ....engines.common.errors import EyecontactError

_PROGRESS_INTERVAL_S = 0.25
_POLL_INTERVAL_MS = 100
_TERMINATE_TIMEOUT_S = 5
_CRASH_MESSAGE = "The work stopped unexpectedly. The machine may be out of memory."

type ProgressReporter = Callable[[str], None]
type Task = Callable[..., Any]  # Its first argument is a ProgressReporter.


class _MessageType(Enum):
    PROGRESS = auto()
    WARNING = auto()
    RESULT = auto()
    ERROR = auto()


class _WarningForwarder(logging.Handler):
    """Sends the child's warnings to the window."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__(logging.WARNING)
        self._pipe = pipe

    @override
    def emit(self, record: logging.LogRecord) -> None:
        self._pipe.send((_MessageType.WARNING, record.getMessage()))


def _run_task(pipe: Connection, task: Task, arguments: tuple[Any, ...]) -> None:
    """Run in the child process. If the window has exited, the next progress report ends the child."""
    last_report_s = 0.0

    def report_progress(text: str) -> None:
        nonlocal last_report_s
        if time.monotonic() > last_report_s + _PROGRESS_INTERVAL_S:
            last_report_s = time.monotonic()
            pipe.send((_MessageType.PROGRESS, text))

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwind the stack, so a training saves its checkpoint.
    logging.getLogger("eyecontact").addHandler(_WarningForwarder(pipe))
    with suppress(BrokenPipeError, KeyboardInterrupt):
        try:
            pipe.send((_MessageType.RESULT, task(report_progress, *arguments)))
        except EyecontactError as error:
            pipe.send((_MessageType.ERROR, str(error)))
        except Exception as error:
            pipe.send((_MessageType.ERROR, f"{type(error).__name__}: {error}"))


class TaskRunner(QObject):
    """Runs one task at a time. `active_task` is None while it is idle."""

    progressed = Signal(str)
    warned = Signal(str)
    failed = Signal(str)
    finished = Signal(object)
    state_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.active_task: Task | None = None
        self._poll_timer = QTimer(self, interval=_POLL_INTERVAL_MS)
        self._poll_timer.timeout.connect(self._read_messages)
        self.finished.connect(lambda result: self._on_result(result))

    def start(self, task: Task, arguments: tuple[Any, ...], on_result: Callable[[Any], object]) -> None:
        """Stop any active task, and run `task` with the picklable `arguments`. `on_result` gets its return value."""
        self.stop()
        context = multiprocessing.get_context("spawn")
        self._pipe, child_pipe = context.Pipe(duplex=False)
        self._process = context.Process(target=_run_task, args=(child_pipe, task, arguments), daemon=True)
        self._process.start()
        child_pipe.close()
        self.active_task = task
        self._on_result = on_result
        self._poll_timer.start()
        self.state_changed.emit()

    def stop(self) -> None:
        """Terminate the active task, if there is one."""
        if self.active_task is None:
            return
        self.active_task = None
        self._poll_timer.stop()
        self._process.terminate()
        self._pipe.close()
        self._process.join(_TERMINATE_TIMEOUT_S)
        self._process.kill()
        self.state_changed.emit()

    def _read_messages(self) -> None:
        signals = {
            _MessageType.PROGRESS: self.progressed,
            _MessageType.WARNING: self.warned,
            _MessageType.RESULT: self.finished,
            _MessageType.ERROR: self.failed,
        }
        while self.active_task:
            try:
                if not self._pipe.poll():  # On Windows, this raises if the child has died.
                    return
                message_type, value = self._pipe.recv()
            except EOFError, OSError:
                message_type = _MessageType.ERROR
                value = _CRASH_MESSAGE
            if message_type in (_MessageType.RESULT, _MessageType.ERROR):
                self._process.kill()  # The task has ended, and PyTorch is slow to exit.
                self.stop()
            signals[message_type].emit(value)

"""The lifecycle of a calibration procedure that runs in a full-screen window."""

import logging

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QScreen

from ...errors import OutputError
from ...gaze.procedure.config import ProcedurePlan
from ...gaze.procedure.stages import ReviewStage
from ...gaze.procedure.state_machine import CalibrationProcedure
from ...gaze.procedure.video_recorder import CalibrationVideoRecorder
from ...gaze.session import GazeSession
from .calibration_window import CalibrationWindow

log = logging.getLogger(__name__)


class ProcedureRunner(QObject):
    """The owner of at most one `CalibrationWindow`, whose procedure receives the results of `session`.

    Attributes:
        started: Emitted with each new window, before it is shown.
        accepted: Emitted with the resulting profile, while the window is still open.
        finished: Emitted after the window has closed, with a failure message or None.
        window: The open window, or None.
        video_recorder: A recorder for the first calibration that shows a target, or None.
    """

    started = Signal(object)
    accepted = Signal(object)
    finished = Signal(object)

    def __init__(self, session: GazeSession, video_recorder: CalibrationVideoRecorder | None) -> None:
        super().__init__()
        self.window: CalibrationWindow | None = None
        self.video_recorder = video_recorder
        self._session = session

    def open_window(self, plan: ProcedurePlan, monitor: QScreen, background_color: str) -> None:
        """Start `plan` in a window that covers `monitor`. A drift correction is never recorded on video."""
        video_recorder = None if plan.targets_only else self.video_recorder
        procedure = CalibrationProcedure(self._session.tracker, plan, video_recorder)
        window = CalibrationWindow(procedure, monitor, background_color)
        window.accepted.connect(self.accepted)
        window.closed.connect(self._handle_window_closed)
        self.window = window
        self.started.emit(window)
        self._session.start_procedure(procedure)
        window.showFullScreen()
        window.activateWindow()

    def close_window(self) -> None:
        """Close the window, if there is one. This cancels a procedure whose profile was not accepted."""
        if self.window:
            self.window.close()

    def _handle_window_closed(self) -> None:
        window = self.window
        if window is None:
            return
        self.window = None
        failure_message = _format_failure(window.procedure)
        try:
            self._session.stop_procedure()
        except OutputError as error:
            failure_message = str(error)
        if self.video_recorder and self.video_recorder.frame_count:
            log.info("The calibration's video is in %s.", self.video_recorder.directory)
            self.video_recorder = None
        window.deleteLater()
        self.finished.emit(failure_message)


def _format_failure(procedure: CalibrationProcedure) -> str | None:
    stage = procedure.stage
    if not isinstance(stage, ReviewStage) or not stage.failure:
        return None
    procedure_name = "correction" if procedure.plan.targets_only else "calibration"
    return f"The {procedure_name} failed. {stage.failure}"

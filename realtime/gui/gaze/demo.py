"""The demo, in which a simulated participant looks at the calibration window's targets."""

from PySide6.QtCore import QObject

from ....calibration import Target
from ...frames import Point
from ...simulation.participant import SimulatedParticipant
from ...simulation.sources import SimulatedCamera
from .calibration_window import CalibrationWindow
from .controller import GazeController


class GazeDemo(QObject):
    """The connection between a controller's calibration windows and a simulated camera."""

    def __init__(self, controller: GazeController, participant: SimulatedParticipant) -> None:
        super().__init__(controller)
        self.camera = SimulatedCamera(participant)
        controller.procedure_runner.started.connect(self._connect_calibration_window)

    @property
    def true_gaze_px(self) -> Point:
        """The screen pixel at which the participant is looking."""
        return self.camera.participant.gaze_px

    def _connect_calibration_window(self, window: CalibrationWindow) -> None:
        self.camera.participant.screen = window.procedure.plan.screen
        window.target_moved.connect(self._set_target)

    def _set_target(self, target: Target | None) -> None:
        self.camera.target = target

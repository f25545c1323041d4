"""The entry points of the gaze window."""

from typing import TYPE_CHECKING

from ....calibration import CalibrationError
from ...errors import OutputError
from ...gaze.config import TrackerConfig
from ...gaze.lsl import LslOutlets
from ...gaze.procedure.config import CalibrationConfig, ProcedureKind
from ...gaze.procedure.video_recorder import CalibrationVideoRecorder
from ...gaze.recording import Recording
from ..application import run_until_closed, start_application
from ..monitors import get_screen, select_monitor

if TYPE_CHECKING:
    from .main_window import GazeWindow


def run_gaze_window(
    tracker_config: TrackerConfig,
    calibration_config: CalibrationConfig,
    *,
    initial_procedure: ProcedureKind | None = None,
    recording: Recording | None = None,
    outlets: LslOutlets | None = None,
    video_recorder: CalibrationVideoRecorder | None = None,
) -> None:
    """Run the gaze window until it is closed. The arguments are those of `GazeController`.

    Raises:
        CalibrationError: `initial_procedure` was given, and no profile was saved.
        OutputError: `recording` was given, and it has no rows.
        Exception: The error that stopped the tracker, if any.
    """
    _start_and_check_targets(calibration_config)
    # If Qt cannot start, importing pyqtgraph fails less clearly.
    from .controller import GazeController
    from .main_window import GazeWindow

    controller = GazeController(
        tracker_config,
        calibration_config,
        initial_procedure=initial_procedure,
        recording=recording,
        outlets=outlets,
        video_recorder=video_recorder,
    )
    window = GazeWindow(controller)
    controller.load_profile_and_start()
    _run_window(window)
    if initial_procedure and not controller.has_saved_profile:
        reason = controller.notice or "The calibration was not finished."
        raise CalibrationError(f"No profile was saved. {reason}")
    if recording and not recording.row_count:
        reason = controller.notice or "It needs a calibration first."
        raise OutputError(f"Nothing was recorded in {recording.path}. {reason}")


def run_demo_window(
    tracker_config: TrackerConfig, calibration_config: CalibrationConfig, *, seed: int, frame_size_wh: tuple[int, int]
) -> None:
    """Run the gaze window on the simulated participant `seed`, whose camera has frames of `frame_size_wh`."""
    _start_and_check_targets(calibration_config)
    # If Qt cannot start, importing pyqtgraph fails less clearly.
    from ...simulation.participant import SimulatedParticipant
    from .controller import GazeController
    from .main_window import GazeWindow

    controller = GazeController(tracker_config, calibration_config)
    window = GazeWindow(controller)
    window.start_demo(SimulatedParticipant(get_screen(controller.monitors.calibration_monitor), seed, frame_size_wh))
    _run_window(window)


def _start_and_check_targets(calibration_config: CalibrationConfig) -> None:
    """Start Qt, and reject an invalid target list before the subject has sat down."""
    start_application()
    calibration_config.create_targets(get_screen(select_monitor(calibration_config.monitor)))


def _run_window(window: GazeWindow) -> None:
    run_until_closed(window)
    if window.error:
        raise window.error

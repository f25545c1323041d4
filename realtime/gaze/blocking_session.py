"""A gaze session for a script without an event loop, which waits for results and draws the targets itself."""

import dataclasses
import threading
import time
from collections.abc import Callable
from typing import override

from ...calibration import CalibrationError, Profile
from ..errors import SourceError
from .config import TrackerConfig
from .lsl import LslOutlets
from .procedure.config import ProcedurePlan
from .procedure.stages import ReviewStage, TargetStage
from .procedure.state_machine import CalibrationProcedure
from .session import GazeSession
from .types import Gaze

DrawTarget = Callable[[float, float], object]
PURSUIT_REDRAW_INTERVAL_S = 1 / 120  # a moving target is drawn at the display's rate, not the camera's
_POLL_INTERVAL_S = 0.25  # on Windows, Ctrl-C does not interrupt a wait without a timeout


class BlockingGazeSession(GazeSession):
    """A `GazeSession` with methods that block the calling thread, instead of callbacks. Each of them raises `error`.

    Attributes:
        error: Why there are no results, or None while the session runs. The end of the source is an error too.
    """

    def __init__(self, config: TrackerConfig, *, outlets: LslOutlets | None, not_started_error: Exception) -> None:
        """Create a session whose `error` is `not_started_error` until `start` is called."""
        self._result_event = threading.Event()
        super().__init__(config, self._result_event.set, self._handle_end, outlets=outlets)
        self.error: BaseException | None = not_started_error
        self._source_name = ""

    @override
    def start(self) -> None:
        self._source_name = self.open_source().name
        self.error = None
        super().start()

    def raise_if_stopped(self) -> None:
        if self.error:
            raise self.error

    def wait_for_result(self) -> Gaze:
        """Return the next result."""
        self.raise_if_stopped()
        self._result_event.clear()
        while not self._result_event.wait(_POLL_INTERVAL_S):
            self.raise_if_stopped()
        self.raise_if_stopped()
        result = self.latest_result
        assert result is not None
        return result

    def wait_for_current_profile(self) -> None:
        """Skip the results that were already in the pipeline when `profile` changed."""
        while self.wait_for_result().profile is not self.profile:
            pass

    def run_procedure(self, plan: ProcedurePlan, draw_target: DrawTarget) -> Profile:
        """Show the targets of `plan` with `draw_target(x, y)`, and return the resulting profile without applying it.

        Raises:
            CalibrationError: No profile can be fitted to the samples.
        """
        procedure = CalibrationProcedure(self.tracker, dataclasses.replace(plan, targets_only=True))
        self.start_procedure(procedure)
        try:
            review = self._draw_targets(procedure, draw_target)
        finally:
            self.stop_procedure()
        if not review.profile:
            raise CalibrationError(review.failure)
        return review.profile

    def _draw_targets(self, procedure: CalibrationProcedure, draw_target: DrawTarget) -> ReviewStage:
        while True:
            stage = procedure.stage
            if isinstance(stage, ReviewStage):
                return stage
            now = time.perf_counter()
            if isinstance(stage, TargetStage):
                draw_target(*stage.locate_target(now).position_px)
            if isinstance(stage, TargetStage) and stage.target.pursuit:
                self.raise_if_stopped()
                time.sleep(max(0, now + PURSUIT_REDRAW_INTERVAL_S - time.perf_counter()))
            else:
                self.wait_for_result()

    def _handle_end(self, error: BaseException | None) -> None:
        self.error = error or SourceError(f"{self._source_name} has ended.")
        self._result_event.set()

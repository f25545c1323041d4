"""A simulated participant uses the pointer on real windows, through the real networks and pynput.

Time is that of the frames, so the results do not depend on the machine's speed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field
from typing import override

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor, QMouseEvent
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from ...calibration import Profile
from ...realtime.frames import Frame
from ...realtime.gaze.tracker import GazeTracker
from ...realtime.gaze.types import Gaze
from ...realtime.gui.application import start_application
from ...realtime.gui.monitors import map_to_system_coordinates
from ...realtime.gui.pointer.overlay import PointerOverlay
from ...realtime.pointer.actions import Command
from ...realtime.pointer.input_sample import InputSample
from ...realtime.pointer.mouse import SystemMouse
from ...realtime.pointer.pointing import PointingState
from ...realtime.pointer.settings import PointerSettings
from ...realtime.pointer.state_machine import PointerStateMachine
from ...realtime.processor import FrameProcessor
from ...realtime.simulation import ParticipantPose, SimulatedParticipant
from ...realtime.simulation.motion_model import MotionModel
from ...realtime.simulation.pointer_user import SimulatedPointerUser
from ...realtime.simulation.reading_user import SimulatedReader
from ...realtime.simulation.sources import FRAME_RATE_HZ, SOURCE_NAME
from .metrics import Metrics

BUTTON_SIZE_PX = 40
# The corners of the region in which buttons appear, as fractions of the screen. It excludes the palette.
BUTTON_REGION = (0.03, 0.03), (0.92, 0.97)
BUTTON_TIMEOUT_S = 8
PRACTICE_BUTTON_COUNT = 3  # not included in the statistics


@dataclass
class PointerStatistics:
    """The clicks that the window received during the button task and the reading task."""

    hit_times_s: list[float] = field(default_factory=list)
    miss_count: int = 0  # the first click was outside the button, or there was none
    reading_duration_s: float = 0
    reading_click_count: int = 0
    reading_interruption_count: int = 0  # the pointer paused or opened its menu, so it could not have clicked
    fixation_durations_s: list[float] = field(default_factory=list)

    def __add__(self, other: PointerStatistics) -> PointerStatistics:
        return PointerStatistics(*(left + right for left, right in zip(astuple(self), astuple(other), strict=True)))

    def compute_metrics(self) -> Metrics:
        metrics: Metrics = {}
        hit_times_s = np.array(self.hit_times_s)
        button_count = len(hit_times_s) + self.miss_count
        if button_count:
            metrics["buttons"] = button_count
            metrics["hit"] = len(hit_times_s) / button_count
            metrics["hit_in_3_s"] = (hit_times_s < 3).sum() / button_count
        if self.hit_times_s:
            metrics["median_s"] = float(np.median(hit_times_s))
            metrics["95_s"] = float(np.percentile(hit_times_s, 95))
            metrics["max_s"] = hit_times_s.max()
        if self.fixation_durations_s:
            metrics["reading_s"] = self.reading_duration_s
            metrics["fixations_over_1_s"] = sum(duration_s > 1 for duration_s in self.fixation_durations_s)
            metrics["reading_clicks"] = self.reading_click_count
            metrics["reading_stops"] = self.reading_interruption_count
        return metrics


class ButtonWindow(QWidget):
    """A frameless window with one button. `clicks` has one entry per click: whether it hit the button."""

    def __init__(self) -> None:
        super().__init__(None, Qt.WindowType.FramelessWindowHint)
        self.clicks: list[bool] = []
        self.button = QPushButton(self)
        self.button.setFixedSize(BUTTON_SIZE_PX, BUTTON_SIZE_PX)
        self.button.clicked.connect(lambda: self.clicks.append(True))

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicks.append(False)


class PointerHarness:
    """The loop from a rendered frame, through the tracker and the pointer, to the window's mouse events."""

    def __init__(
        self,
        participant: SimulatedParticipant,
        process_frame: FrameProcessor[Gaze],
        state_machine: PointerStateMachine,
        window: ButtonWindow,
    ) -> None:
        self.participant = participant
        self.state_machine = state_machine
        self.window = window
        self.overlay = PointerOverlay(state_machine)
        self._process_frame = process_frame
        self._frame_count = 0

    @property
    def time_s(self) -> float:
        return self._frame_count / FRAME_RATE_HZ

    def process_pose(self, pose: ParticipantPose) -> None:
        """Advance by one frame, in which the participant has `pose`."""
        frame = Frame.from_bgr(SOURCE_NAME, self._frame_count, self.time_s, self.participant.render_frame(pose))
        self._frame_count += 1
        self.state_machine.process_sample(InputSample.from_gaze(self._process_frame(frame)))
        self.overlay.show_state(self.window.geometry())
        _flush_events()


def _flush_events() -> None:
    """Deliver every pending event. Querying the cursor forces a round trip to the X server."""
    QCursor.pos()
    QApplication.sync()


@contextmanager
def open_pointer_harness(
    participant: SimulatedParticipant, profile: Profile, settings: PointerSettings
) -> Iterator[PointerHarness]:
    """Show a full-screen `ButtonWindow`, and yield a harness whose pointer is active."""
    monitor = start_application().primaryScreen()
    window = ButtonWindow()
    window.setGeometry(monitor.geometry())
    window.show()
    _flush_events()
    with (
        SystemMouse(lambda position_px: map_to_system_coordinates(position_px, monitor)) as mouse,
        GazeTracker(profile).open() as process_frame,
    ):
        state_machine = PointerStateMachine(mouse, participant.screen, settings, lambda _: None)
        state_machine.configure_screen(participant.screen, profile.quality.error_px)
        state_machine.perform_action(Command.RESUME)
        harness = PointerHarness(participant, process_frame, state_machine, window)
        try:
            yield harness
        finally:
            harness.overlay.hide_windows()
            window.close()


def run_button_task(harness: PointerHarness, seed: int, button_count: int, *, hasty: bool = False) -> PointerStatistics:
    """Show buttons at random positions. Each appears when the previous one is clicked, and is timed from then."""
    statistics = PointerStatistics()
    user = SimulatedPointerUser(MotionModel(harness.participant, seed), hasty=hasty)
    window = harness.window
    fractions = np.random.default_rng([seed, 1]).uniform(*BUTTON_REGION, (PRACTICE_BUTTON_COUNT + button_count, 2))
    centers_px = (fractions * harness.participant.screen.size_px).round().astype(int).tolist()
    for index, (x, y) in enumerate(centers_px):
        window.button.move(x - BUTTON_SIZE_PX // 2, y - BUTTON_SIZE_PX // 2)
        window.clicks.clear()
        start_s = harness.time_s
        user.set_target((x, y), BUTTON_SIZE_PX / 2, start_s)
        while not window.clicks and harness.time_s - start_s < BUTTON_TIMEOUT_S:
            cursor = QCursor.pos()
            harness.process_pose(user.compute_pose((cursor.x(), cursor.y()), harness.time_s))
        if index < PRACTICE_BUTTON_COUNT:
            continue
        if window.clicks == [True]:
            statistics.hit_times_s.append(harness.time_s - start_s)
        else:
            statistics.miss_count += 1
    return statistics


def run_reading_task(harness: PointerHarness, seed: int, duration_s: float) -> PointerStatistics:
    """Count the unintended clicks while the participant reads for `duration_s`."""
    reader = SimulatedReader(MotionModel(harness.participant, seed))
    start_s = harness.time_s
    interruption_count = 0
    harness.window.button.hide()
    harness.window.clicks.clear()
    while harness.time_s - start_s < duration_s:
        harness.process_pose(reader.compute_pose(harness.time_s))
        if not isinstance(harness.state_machine.state, PointingState):
            interruption_count += 1
            harness.state_machine.perform_action(Command.RESUME)
    return PointerStatistics(
        reading_duration_s=harness.time_s - start_s,
        reading_click_count=len(harness.window.clicks),
        reading_interruption_count=interruption_count,
        fixation_durations_s=reader.fixation_durations_s,
    )

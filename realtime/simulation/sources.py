"""Frame sources that render a simulated participant, either in real time or as a recording."""

import time
from collections.abc import Generator, Sequence
from threading import Event
from typing import override

import numpy as np

from ...calibration import Target
from ..frames import Frame, Point
from ..sources.base import Source
from ..sources.live import LiveSource
from .participant import SimulatedParticipant

SOURCE_NAME = "Simulated person"
FRAME_RATE_HZ = 30
IDLE_FIXATION_S = 1.3  # the duration of each random fixation while there is no target
RENDER_DELAY_S = 0.008  # after each frame, so that rendering the next one does not compete with the tracker


def _render_target_frame(participant: SimulatedParticipant, target: Target, time_s: float) -> np.ndarray:
    pose = participant.compute_pose(target.position_px, time_s, moving=target.moving, pursuit=target.pursuit)
    return participant.render_frame(pose)


class SimulatedCamera(LiveSource):
    """A real-time source. The participant fixates `target`, or random screen positions while it is None."""

    def __init__(self, participant: SimulatedParticipant) -> None:
        self.name = SOURCE_NAME
        self.participant = participant
        self.target: Target | None = None

    def render_frame(self, time_s: float) -> np.ndarray:
        """Return the BGR frame at `time_s`."""
        rng = np.random.default_rng(int(time_s / IDLE_FIXATION_S))
        idle_x, idle_y = rng.uniform(0.1, 0.9, 2) * self.participant.screen.size_px
        return _render_target_frame(self.participant, self.target or Target((idle_x, idle_y)), time_s)

    @override
    def connect(self) -> Generator[Frame]:
        start_s = time.perf_counter()
        deadline_s = start_s
        while True:
            deadline_s = max(deadline_s + 1 / FRAME_RATE_HZ, time.perf_counter())
            image = self.render_frame(deadline_s - start_s)
            time.sleep(max(0, deadline_s - time.perf_counter()))
            yield Frame.from_bgr(self.name, 0, 0, image, is_live=True)
            time.sleep(min(RENDER_DELAY_S, max(0, deadline_s + RENDER_DELAY_S - time.perf_counter())))


class SimulatedRecording(Source):
    """A recording with one frame per element of `targets`, rendered without pacing.

    Attributes:
        true_gaze_px: The ground-truth gaze position of each frame yielded so far.
    """

    is_recording = True

    def __init__(self, participant: SimulatedParticipant, targets: Sequence[Target]) -> None:
        self.name = SOURCE_NAME
        self.frame_count = len(targets)
        self.true_gaze_px: list[Point] = []
        self._participant = participant
        self._targets = targets

    @override
    def frames(self, stop: Event) -> Generator[Frame]:
        self.true_gaze_px.clear()
        for index, target in enumerate(self._targets):
            time_s = index / FRAME_RATE_HZ
            image = _render_target_frame(self._participant, target, time_s)
            self.true_gaze_px.append(self._participant.gaze_px)
            yield Frame.from_bgr(self.name, index, round(time_s, 6), image)

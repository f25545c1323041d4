"""Measure the frame rate and latency of the gaze window."""

import time

import numpy as np
from PySide6.QtCore import Qt, QTimer

from ...realtime.gaze.config import TrackerConfig
from ...realtime.gui.application import run_until_closed, start_application
from ...realtime.gui.gaze.controller import GazeController
from ...realtime.gui.gaze.main_window import GazeWindow
from ...realtime.gui.monitors import get_screen
from ...realtime.simulation import SimulatedCamera, SimulatedParticipant
from ...realtime.simulation.accuracy import calibrate_participant
from .metrics import WARM_UP_FRAME_COUNT, Metrics, compute_frame_rate, compute_percentile_ms


def measure_gaze_window(size_wh: tuple[int, int], duration_s: float) -> Metrics:
    """Return the latency from capture until the gaze is computed (`gaze_*`) and until it is drawn (`window_*`)."""
    participant = SimulatedParticipant(get_screen(start_application().primaryScreen()), size_wh=size_wh)
    profile = calibrate_participant(participant, 4)
    controller = GazeController(TrackerConfig(source=SimulatedCamera(participant)))
    window = GazeWindow(controller)
    # Each dictionary maps a frame's capture time to the time at which that stage first had it.
    computed_times: dict[float, float] = {}
    drawn_times: dict[float, float] = {}
    metrics: Metrics = {}

    def record_time(times: dict[float, float]) -> None:
        if result := controller.session.latest_result:
            times.setdefault(result.frame.captured_at, time.perf_counter())

    def close_window() -> None:
        metrics["dropped"] = controller.session.dropped_count
        window.close()

    controller.bridge.result_produced.connect(lambda: record_time(computed_times), Qt.ConnectionType.DirectConnection)
    controller.result_ready.connect(lambda _: record_time(drawn_times))
    controller.start()
    controller.set_profile(profile)
    QTimer.singleShot(round(1000 * duration_s), close_window)
    run_until_closed(window)
    for stage_name, times in (("gaze", computed_times), ("window", drawn_times)):
        capture_times, end_times = np.array(list(times.items())[WARM_UP_FRAME_COUNT:]).T
        metrics[f"{stage_name}_frames_per_second"] = compute_frame_rate(capture_times)
        for percentile in (50, 95):
            metrics[f"{stage_name}_ms_{percentile}"] = compute_percentile_ms(end_times - capture_times, percentile)
    return metrics

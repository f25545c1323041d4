"""Measure the frame rate, latency and memory of the dog camera's window."""

import tempfile
import time

import numpy as np
from PySide6.QtCore import QTimer

from ...realtime.defaults import DEFAULT_SOUND
from ...realtime.dogs.photo_store import PhotoStore
from ...realtime.dogs.sounds import load_sounds
from ...realtime.dogs.trigger import CaptureSettings
from ...realtime.dogs.types import Dogs
from ...realtime.gui.application import run_until_closed, start_application
from ...realtime.gui.dogs.main_window import DogWindow
from .metrics import WARM_UP_FRAME_COUNT, Metrics, compute_frame_rate, compute_percentile_ms, get_peak_memory_mb
from .sources import ReplayCamera


def measure_dog_window(video_path: str, size_wh: tuple[int, int], duration_s: float) -> Metrics:
    """Replay `video_path` as a camera of `size_wh`, and return the window's metrics."""
    start_application()
    rows: list[tuple[float, float, int, int]] = []
    with tempfile.TemporaryDirectory() as photo_directory:
        photo_store = PhotoStore(photo_directory)
        camera = ReplayCamera(video_path, size_wh)
        window = DogWindow(camera, photo_store, CaptureSettings(for_s=3600), "auto", load_sounds(DEFAULT_SOUND))

        def record_result(result: Dogs) -> None:
            dropped_count = window.session.dropped_count
            rows.append((result.frame.captured_at, time.perf_counter(), dropped_count, len(result.objects)))

        window.bridge.result_ready.connect(record_result)
        QTimer.singleShot(round(1000 * duration_s), window.close)
        run_until_closed(window)
    capture_times, drawn_times, dropped_counts, dog_counts = np.array(rows[WARM_UP_FRAME_COUNT:]).T
    return {
        "frames_per_second": compute_frame_rate(capture_times),
        "dropped": np.ptp(dropped_counts),
        "ms_95": compute_percentile_ms(drawn_times - capture_times, 95),
        "dogs": dog_counts.mean(),
        "photos": len(photo_store.photos),
        "peak_mb": get_peak_memory_mb(),
    }

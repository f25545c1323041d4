"""Benchmarks without a window: soak runs, CPU load, and processing time relative to decoding time."""

import itertools
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from ...calibration import Profile
from ...realtime import Recording, Result, Source, detect, open_source, photograph_dogs, track_frames
from .metrics import Metrics, compute_frame_rate, compute_percentile_ms
from .sources import FRAME_RATE_HZ, RepeatedSource

_SOAK_REPORT_COUNT = 10
_DECODING_ROUND_COUNT = 3


def _get_resource_usage() -> Metrics:
    """Return the resident memory, thread count and open file count of this process. Linux only."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return {
        "mb": int(status["VmRSS"].split()[0]) / 1024,
        "threads": int(status["Threads"]),
        "files": len(list(Path("/proc/self/fd").iterdir())),
    }


def _record_gaze(source: Source, profile: Profile) -> Iterator[Result]:
    """Yield each result after it is written to a temporary recording."""
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        Recording(Path(temporary_directory, "gaze.csv")) as recording,
        closing(track_frames(source, profile, keep_all=True)) as results,
    ):
        for result in results:
            recording.write(result)
            yield result


def run_soak_test(
    video_path: str, profile: Profile | None, frame_count: int, on_metrics: Callable[[Metrics], object]
) -> None:
    """Record gaze, or photograph dogs if `profile` is None, and call `on_metrics` after each tenth of the frames."""
    source = RepeatedSource(open_source(video_path), frame_count)
    latencies_s: list[float] = []

    def record_latency(result: Result) -> None:
        latencies_s.append(time.perf_counter() - result.frame.captured_at)
        if len(latencies_s) >= frame_count / _SOAK_REPORT_COUNT:
            percentiles = {f"ms_{rank}": compute_percentile_ms(latencies_s, rank) for rank in (50, 95)}
            on_metrics({"frames": result.frame.index + 1, **_get_resource_usage(), **percentiles})
            latencies_s.clear()

    if profile:
        for result in _record_gaze(source, profile):
            record_latency(result)
    else:
        with tempfile.TemporaryDirectory() as photo_directory:
            photos = photograph_dogs(source, photo_directory, on_frame=record_latency, for_s=86_400)
            on_metrics({"photos": len(photos)})


def measure_cpu_load(camera: Source, profile: Profile, duration_s: float) -> Metrics:
    """Return the percentage of one core that the process uses while it records gaze, after the first second."""
    results = itertools.islice(_record_gaze(camera, profile), FRAME_RATE_HZ, round((1 + duration_s) * FRAME_RATE_HZ))
    rows = [(time.perf_counter(), time.process_time(), len(result.objects)) for result in results]
    wall_times, cpu_times, face_counts = np.array(rows).T
    return {
        "percent_of_a_core": 100 * np.ptp(cpu_times) / np.ptp(wall_times),
        "frames_per_second": compute_frame_rate(wall_times),
        "faces": face_counts.mean(),
    }


def _measure_frame_time_ms(frames: Iterable[object]) -> float:
    start_time = time.perf_counter()
    frame_count = sum(1 for _ in frames)
    return 1000 * (time.perf_counter() - start_time) / frame_count


def _decode_with_opencv(video_path: str) -> Iterator[object]:
    capture = cv2.VideoCapture(video_path)
    while (image := capture.read()[1]) is not None:
        yield image
    capture.release()


def compare_with_decoding(video_path: str) -> Metrics:
    """Time `detect eyes`, including model loading, and OpenCV's decoding alone, in alternating rounds."""
    rounds_ms = [
        (_measure_frame_time_ms(_decode_with_opencv(video_path)), _measure_frame_time_ms(detect("eyes", video_path)))
        for _ in range(_DECODING_ROUND_COUNT)
    ]
    decoding_ms, detection_ms = np.median(rounds_ms, axis=0).tolist()
    return {"opencv_reading_ms": decoding_ms, "eyes_ms": detection_ms, "ratio": detection_ms / decoding_ms}

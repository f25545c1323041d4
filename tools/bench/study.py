"""Measure the cost of recording, streaming and reporting a gaze study."""

import dataclasses
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from threading import Event

import cv2
import numpy as np

from ...calibration import Profile, Target
from ...realtime.gaze.event_tables import EventTables
from ...realtime.gaze.gaze_csv import CSV_HEADER
from ...realtime.gaze.lsl import LslOutlets
from ...realtime.gaze.recording import Recording
from ...realtime.gaze.tracker import GazeTracker
from ...realtime.simulation import SimulatedParticipant
from ...realtime.simulation.sources import FRAME_RATE_HZ, SimulatedRecording
from .metrics import Metrics, get_peak_memory_mb

_RENDERED_FRAME_COUNT = 100
_TIMED_FRAME_COUNT = 3000
_FRAMES_PER_MARKER = 10

_TRIAL_DURATION_S = 5
_STIMULUS_COUNT = 40
_MIN_FIXATION_FRAMES = 6
_MAX_FIXATION_FRAMES = 17
_BLINK_PERIOD_FRAMES = 130
_BLINK_FRAMES = 6


def measure_output_costs(participant: SimulatedParticipant, profile: Profile, *, lsl: bool) -> Metrics:
    """Return the time per frame of tracking and of each output, and the largest error of a marker's timestamp."""
    frames = list(SimulatedRecording(participant, [Target((900, 500))] * _RENDERED_FRAME_COUNT).frames(Event()))
    outlets = LslOutlets() if lsl else None
    stage_durations_s = []
    marker_errors_s = []
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        GazeTracker(profile).open("cpu") as process_frame,
        Recording(Path(temporary_directory, "gaze.csv")) as recording,
    ):
        start_time = time.perf_counter()
        for index in range(_TIMED_FRAME_COUNT):
            capture_time = time.perf_counter()
            frame = dataclasses.replace(
                frames[index % len(frames)],
                index=index,
                time_s=round(capture_time - start_time, 3),
                is_live=True,
                captured_at=capture_time,
            )
            result = process_frame(frame)
            tracked_time = time.perf_counter()
            recording.write(result)
            recorded_time = time.perf_counter()
            if outlets:
                outlets.write(result)
            stage_durations_s.append(np.diff([capture_time, tracked_time, recorded_time, time.perf_counter()]))
            if index % _FRAMES_PER_MARKER == 0:
                marker_errors_s.append(abs(time.perf_counter() - start_time - recording.mark("now")))
    tracking_ms, recording_ms, streaming_ms = 1000 * np.array(stage_durations_s).mean(axis=0)
    return {
        "tracking_ms": tracking_ms,
        "recording_ms": recording_ms,
        "streaming_ms": streaming_ms,
        "added_percent": 100 * (recording_ms + streaming_ms) / tracking_ms,
        "worst_marker_ms": 1000 * max(marker_errors_s),
    }


def _write_random_gaze(path: Path, frame_count: int, rng: np.random.Generator) -> None:
    """Write a recording of random fixations with noise and periodic blinks."""
    fixation_count = frame_count // _MIN_FIXATION_FRAMES + 1
    fixations_px = rng.uniform(100, (1820, 980), (fixation_count, 2))
    frames_per_fixation = rng.integers(_MIN_FIXATION_FRAMES, _MAX_FIXATION_FRAMES + 1, fixation_count)
    gaze_px = np.repeat(fixations_px, frames_per_fixation, axis=0)[:frame_count] + rng.normal(0, 20, (frame_count, 2))
    with path.open("w") as file:
        file.write(CSV_HEADER)
        for index, (x, y) in enumerate(gaze_px):
            if index % _BLINK_PERIOD_FRAMES >= _BLINK_PERIOD_FRAMES - _BLINK_FRAMES:
                cells = "0,,,,,eyes_shut,,,,,0.00,1"
            else:
                cells = f"1,{x:.1f},{y:.1f},{x:.1f},{y:.1f},ok,1.0,-3.0,0.5,1,0.70,0"
            file.write(f"{index},{index / FRAME_RATE_HZ:.6f},{cells}\n")


def _write_study(directory: Path, duration_hours: float) -> Path:
    """Write one recording whose trials each show an image with two areas of interest, and return its path."""
    rng = np.random.default_rng(0)
    for index in range(_STIMULUS_COUNT):
        stimulus = cv2.resize(rng.integers(0, 256, (9, 16, 3), np.uint8), (1920, 1080))
        cv2.imwrite(str(directory / f"{index}.jpg"), stimulus)
    frame_count = round(3600 * duration_hours * FRAME_RATE_HZ)
    recording_path = directory / "gaze.csv"
    _write_random_gaze(recording_path, frame_count, rng)
    tables = EventTables(recording_path)
    for index in range(frame_count // (FRAME_RATE_HZ * _TRIAL_DURATION_S)):
        tables.append_row("markers", (_TRIAL_DURATION_S * index, "start", "look", f"{index % _STIMULUS_COUNT}.jpg"))
        tables.append_row("areas", (index + 1, "left", 100, 100, 900, 900))
        tables.append_row("areas", (index + 1, "right", 1000, 100, 1800, 900))
    tables.close()
    return recording_path


def measure_report_costs(duration_hours: float) -> Metrics:
    """Return the time, page size and peak memory of the whole `eyecontact report` command. Linux only."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        recording_path = _write_study(Path(temporary_directory), duration_hours)
        report_path = Path(temporary_directory, "report.html")
        command = [sys.executable, "-m", "eyecontact.tools.cli", "report", recording_path, "--out", report_path]
        start_time = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return {
            "seconds": time.perf_counter() - start_time,
            "page_mb": report_path.stat().st_size / 1e6,
            "memory_mb": get_peak_memory_mb(of_children=True),
        }

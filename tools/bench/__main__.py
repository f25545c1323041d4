"""The benchmark commands. Each prints its metrics as JSON lines."""

import json
import time
from collections.abc import Mapping
from threading import Event
from typing import Any

import click
import cv2
import numpy as np

from ...calibration import Dot, fit_profile
from ...engines.common.errors import EyecontactError
from ...engines.common.parameters import replace_parameters_with_flags
from ...realtime.pointer.settings import PointerSettings
from ...realtime.simulation import SimulatedParticipant
from ...realtime.simulation.accuracy import calibrate_participant, measure_accuracy, move_participant
from ...realtime.sources import open_source
from ..cli.options import create_method_option
from ..cli.parameter_types import NumberRange, SizeType
from . import headless
from .sources import ReplayCamera
from .summary import SCREEN

# The arguments of `move_participant`, by the name under which their errors are printed.
HEAD_POSES: dict[str, dict[str, Any]] = {
    "still": {},
    **{
        f"{axis} {shift_mm:+} mm": {"shift_mm": shift_mm * direction}
        for axis, direction in zip("xyz", np.eye(3), strict=True)
        for shift_mm in (-50, 50)
    },
    **{
        f"{axis} {angle_deg:+} deg": {"rotation_deg": angle_deg * direction}
        for axis, direction in zip(("yaw", "pitch"), np.eye(2), strict=True)
        for angle_deg in (-15, 15)
    },
}
FIT_TARGET_COUNT = 9
FIT_SAMPLE_COUNT = 50
FIT_RUN_COUNT = 5

video_argument = click.argument("video_path", metavar="VIDEO", type=click.Path(exists=True, dir_okay=False))
duration_option = click.option("--seconds", "duration_s", default=30.0)
size_option = click.option(
    "--size", "size_wh", type=SizeType(int, 240, 4096), default="1280x720", help="Of the simulated camera."
)


def _print_metrics(metrics: Mapping[str, Any]) -> None:
    rounded_metrics = json.loads(json.dumps(metrics), parse_float=lambda text: round(float(text), 3))
    click.echo(json.dumps(rounded_metrics))


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Measure eyecontact on this machine."""
    cv2.setNumThreads(1)  # as the `eyecontact` command does


@main.command("fit")
def time_profile_fit() -> None:
    """Seconds to fit 9 targets of 50 samples, with leave-one-target-out cross-validation."""
    profile = calibrate_participant(SimulatedParticipant(SCREEN), FIT_TARGET_COUNT)
    rows_by_target = {
        samples.target_px: list(np.resize(samples.rows, (FIT_SAMPLE_COUNT, samples.rows.shape[1])))
        for samples in profile.dots[:FIT_TARGET_COUNT]
    }
    durations_s = []
    for _ in range(FIT_RUN_COUNT):
        start_time = time.perf_counter()
        target_samples = [
            Dot.from_frames(target_px, [None] * FIT_SAMPLE_COUNT, rows) for target_px, rows in rows_by_target.items()
        ]
        fit_profile("bench", target_samples, SCREEN, profile.setup)
        durations_s.append(time.perf_counter() - start_time)
    _print_metrics({"fit_s": np.median(durations_s)})


@main.command("simulated")
@size_option
@click.option("--people", "participant_count", default=10)
@click.option("--first", "first_seed", type=click.IntRange(0, 900), default=0, help="The first person's number.")
@click.option("--points", "target_count", type=click.Choice([4, 9]), default=9)
@click.option("--head-step", is_flag=True)
@click.option("--pursuit", is_flag=True)
@create_method_option()
def measure_simulated_accuracy(
    size_wh: tuple[int, int],
    participant_count: int,
    first_seed: int,
    target_count: int,
    head_step: bool,
    pursuit: bool,
    method: str,
) -> None:
    """Degrees of error of single samples on held-out targets, with the head still, moved and rotated."""
    profiles = {}
    for seed in range(first_seed, first_seed + participant_count):
        participant = SimulatedParticipant(SCREEN, seed, size_wh)
        profile = calibrate_participant(participant, target_count, head_step=head_step, pursuit=pursuit, method=method)
        profiles[participant] = profile
        if profile.pursuit:
            lags_s = {"true_lag_s": participant.pursuit_lag_s, "lag_s": profile.pursuit.lag_s}
            _print_metrics({"pursuit": profile.pursuit.status, **lags_s})
    for pose_name, movement in HEAD_POSES.items():
        accuracies = [
            measure_accuracy(move_participant(participant, **movement), profile)
            for participant, profile in profiles.items()
        ]
        errors_deg = [accuracy.error_deg for accuracy in accuracies]
        _print_metrics(
            {
                "head": pose_name,
                "mean_deg": np.mean(errors_deg),
                "worst_person_deg": max(errors_deg),
                "valid": np.mean([accuracy.valid_fraction for accuracy in accuracies]),
            }
        )


@main.command("soak")
@click.argument("kind", type=click.Choice(["eyes", "dogs"]))
@video_argument
@click.option("--frames", "frame_count", type=click.IntRange(10), default=200_000)
def run_soak_test(kind: str, video_path: str, frame_count: int) -> None:
    """Memory, threads, open files and latency while VIDEO is recorded or photographed in a loop. Linux only."""
    size_wh = next(open_source(video_path).frames(Event())).size_wh
    profile = calibrate_participant(SimulatedParticipant(SCREEN, size_wh=size_wh), 4) if kind == "eyes" else None
    headless.run_soak_test(video_path, profile, frame_count, _print_metrics)


@main.command("load")
@video_argument
@size_option
@duration_option
def measure_cpu_load(video_path: str, size_wh: tuple[int, int], duration_s: float) -> None:
    """CPU time of recording gaze without a window, with VIDEO replayed as an MJPEG camera."""
    profile = calibrate_participant(SimulatedParticipant(SCREEN, size_wh=size_wh), 4)
    _print_metrics(headless.measure_cpu_load(ReplayCamera(video_path, size_wh), profile, duration_s))


@main.command("reading")
@video_argument
def compare_with_decoding(video_path: str) -> None:
    """The time to detect eyes in VIDEO, relative to OpenCV's time to decode it."""
    _print_metrics(headless.compare_with_decoding(video_path))


@main.command("live")
@size_option
@duration_option
def time_gaze_window(size_wh: tuple[int, int], duration_s: float) -> None:
    """Frame rate and latency with the window open. The simulated camera is rendered on the same CPU."""
    from .gaze_window import measure_gaze_window

    _print_metrics(measure_gaze_window(size_wh, duration_s))


@main.command("gpu")
@click.option(
    "--dogs", "dog_video_path", type=click.Path(exists=True, dir_okay=False), help="A video of dogs, to time them too."
)
def time_gpu(dog_video_path: str | None) -> None:
    """Milliseconds on TensorRT, on the CPU and, with the train extra, on PyTorch with the same GPU."""
    from .gpu import measure_gpu

    for metrics in measure_gpu(SimulatedParticipant(SCREEN, size_wh=(640, 480)), dog_video_path):
        _print_metrics(metrics)


@main.command("dogs")
@video_argument
@click.option("--size", "size_wh", type=SizeType(int, 240, 4096), default="1920x1080", help="Of the camera.")
@duration_option
def time_dog_window(video_path: str, size_wh: tuple[int, int], duration_s: float) -> None:
    """The dog camera's window, with VIDEO replayed as an MJPEG camera. Linux only."""
    from .dog_window import measure_dog_window

    _print_metrics(measure_dog_window(video_path, size_wh, duration_s))


@main.command("pointer")
@size_option
@click.option("--people", "participant_count", default=5)
@click.option("--first", "first_seed", type=click.IntRange(0, 900), default=100, help="The first person's number.")
@click.option("--buttons", "button_count", default=40, help="Per person.")
@click.option("--reading", "reading_duration_s", default=300.0, help="Seconds per person.")
@click.option("--dwell", "dwell_s", type=NumberRange(0.3, 5), default=PointerSettings().dwell_s)
@click.option("--shift", "shift_mm", default=0.0, help="Millimeters by which people move sideways after calibrating.")
@click.option("--hasty", is_flag=True, help="People turn their heads before the pointer has jumped.")
def measure_pointer(
    size_wh: tuple[int, int],
    participant_count: int,
    first_seed: int,
    button_count: int,
    reading_duration_s: float,
    dwell_s: float,
    shift_mm: float,
    hasty: bool,
) -> None:
    """Hits on 40 px buttons, and clicks while reading, by simulated people on a virtual screen. Needs Xvfb."""
    from .pointer import PointerStatistics, open_pointer_harness, run_button_task, run_reading_task
    from .virtual_display import start_virtual_display

    start_virtual_display(SCREEN)
    total_statistics = PointerStatistics()
    for seed in range(first_seed, first_seed + participant_count):
        participant = SimulatedParticipant(SCREEN, seed, size_wh)
        profile = calibrate_participant(participant, 9)
        moved_participant = move_participant(participant, (shift_mm, 0, 0))
        with open_pointer_harness(moved_participant, profile, PointerSettings(dwell_s)) as harness:
            statistics = run_button_task(harness, seed, button_count, hasty=hasty)
            statistics += run_reading_task(harness, seed, reading_duration_s)
        _print_metrics({"person": seed, **statistics.compute_metrics()})
        total_statistics += statistics
    _print_metrics({"person": "all", **total_statistics.compute_metrics()})


@main.command("outputs")
@size_option
@click.option("--lsl", is_flag=True, help="Stream too, to the local network unless LSL is configured otherwise.")
def time_outputs(size_wh: tuple[int, int], lsl: bool) -> None:
    """The time that recording and streaming add per frame, and the error of a marker's timestamp."""
    from .study import measure_output_costs

    participant = SimulatedParticipant(SCREEN, size_wh=size_wh)
    _print_metrics(measure_output_costs(participant, calibrate_participant(participant, 9), lsl=lsl))


@main.command("report")
@click.option("--hours", "duration_hours", type=NumberRange(0.01, 100), default=1)
def time_report(duration_hours: float) -> None:
    """Time and memory of `eyecontact report` on a recording of five-second trials. Linux only."""
    from .study import measure_report_costs

    _print_metrics(measure_report_costs(duration_hours))


try:
    main()
except EyecontactError as error:
    raise SystemExit(f"Error: {replace_parameters_with_flags(str(error))}") from error

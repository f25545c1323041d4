"""Select the kinds and the source of `eyecontact bench`, and format its tables."""

import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from threading import Event

from ...calibration import ProfileStore, Screen, Target
from ...engines.common.text_table import format_table
from ...realtime.defaults import DEFAULT_MIN_SCORE
from ...realtime.frames import Result
from ...realtime.kinds import Kind, infer_model_kind, list_kinds, load_kind
from ...realtime.simulation import SimulatedParticipant, SimulatedRecording
from ...realtime.simulation.accuracy import calibrate_participant
from ...realtime.sources import Source, open_source
from ...realtime.sources.profile_source import get_camera_name, open_source_for_profile
from ...realtime.visualization.annotated_output import open_annotated_output
from .sources import FRAME_RATE_HZ
from .stages import StageTiming, time_stages

SCREEN = Screen((1920, 1080), (344, 194))
DEFAULT_SIZE_WH = (640, 480)


def _render_video(participant: SimulatedParticipant, path: Path) -> Source:
    """Write three seconds of H.264 in which `participant` looks around and moves their head, and open the file."""
    targets = [Target((x, 500), moving=True) for x in (300, 1600, 900) for _ in range(FRAME_RATE_HZ)]
    recording = SimulatedRecording(participant, targets)
    with open_annotated_output(path, recording) as write_result:
        for frame in recording.frames(Event()):
            write_result(Result(frame, []))
    return open_source(path)


def _format_timing(kind_name: str, timing: StageTiming) -> str:
    stage_times_ms = {"read": timing.read_ms}
    for model_name, engine_timing in timing.engine_timings.items():
        runs_per_frame = engine_timing.run_count / timing.frame_count
        stage_name = f"{model_name} ({engine_timing.device}, {runs_per_frame:.2f} runs)"
        stage_times_ms[stage_name] = 1000 * engine_timing.elapsed_s / timing.frame_count
    stage_times_ms["before and after"] = timing.pre_and_postprocessing_ms
    stage_times_ms["write"] = timing.write_ms
    rows = [[f"  {name:<36}", f"{time_ms:6.2f} ms"] for name, time_ms in stage_times_ms.items()]
    width, height = timing.size_wh
    heading = (
        f"{kind_name}: {timing.frame_rate_hz:.0f} frames per second at {width}x{height}; "
        f"something found in {timing.detection_rate:.0%}"
    )
    return f"{heading}\n{format_table(rows)}"


def _select_kinds(kind_names: Sequence[str], model_directory: Path | None, *, has_profile: bool) -> list[Kind]:
    """Return the named kinds and that of the model; with neither, every kind that can run."""
    kinds = [load_kind(name) for name in dict.fromkeys(kind_names)]
    if model_directory and not any(kind.requires_model for kind in kinds):
        kinds.append(load_kind(infer_model_kind(model_directory)))
    if kinds:
        return kinds
    all_kinds = map(load_kind, sorted(list_kinds("bench")))
    return [kind for kind in all_kinds if not kind.requires_model and (has_profile or not kind.requires_profile)]


def generate_timing_tables(
    source_name: str | None,
    kind_names: Sequence[str],
    model_directory: Path | None,
    profile_name: str | None,
    size_wh: tuple[int, int] | None,
    duration_s: float,
    engine: str,
) -> Iterator[str]:
    """Yield one table per kind as soon as it is timed. Without `source_name`, a simulated participant is rendered."""
    kinds = _select_kinds(kind_names, model_directory, has_profile=bool(profile_name) or source_name is None)
    requires_profile = any(kind.requires_profile for kind in kinds)
    with tempfile.TemporaryDirectory() as temporary_directory:
        if source_name is None:
            participant = SimulatedParticipant(SCREEN, size_wh=size_wh or DEFAULT_SIZE_WH)
            source = _render_video(participant, Path(temporary_directory, "simulated.mp4"))
            profile = calibrate_participant(participant, 4, engine=engine) if requires_profile else None
        else:
            profile = ProfileStore().load(profile_name) if requires_profile else None
            default_size_wh = None if profile else DEFAULT_SIZE_WH
            source = open_source_for_profile(source_name, profile, size_wh or default_size_wh)
        for kind in kinds:
            options = kind.select_options(model=model_directory, profile=profile, camera_name=get_camera_name(source))
            create_processor_factory = partial(kind.prepare, engine, DEFAULT_MIN_SCORE, **options)
            timing = time_stages(source, create_processor_factory, kind.output_format.format_result, duration_s)
            yield _format_timing(kind.name, timing)

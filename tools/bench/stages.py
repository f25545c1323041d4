"""Time each stage of one kind's processing, for `eyecontact bench`."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from threading import Event
from typing import Any

from ...engines.profiling import EngineTiming, profile_engines
from ...realtime.errors import SourceError
from ...realtime.pipeline import run_pipeline
from ...realtime.processor import ProcessorFactory
from ...realtime.sources import Source
from .sources import RepeatedSource

# The fractions of the duration that the three measurements take.
_READ_FRACTION = 0.2
_SEQUENTIAL_FRACTION = 0.4
_PIPELINE_FRACTION = 0.4


@dataclass(frozen=True)
class StageTiming:
    """The mean time per frame of each stage on one thread, and the frame rate of the threaded pipeline."""

    size_wh: tuple[int, int]
    frame_count: int
    detection_rate: float  # the fraction of frames with an object; detection and tracking differ in cost
    read_ms: float  # CPU time, since reading a camera is mostly waiting
    engine_timings: dict[str, EngineTiming]
    pre_and_postprocessing_ms: float  # color conversion, crops, decoding and the gaze model
    write_ms: float
    frame_rate_hz: float


def _limit_duration[T](items: Iterable[T], duration_s: float) -> Iterator[T]:
    """Yield at least one of `items`, and further ones until `duration_s` has elapsed."""
    deadline = time.perf_counter() + duration_s
    for item in items:
        yield item
        if time.perf_counter() >= deadline:
            return


def _measure_read_time(source: Source, duration_s: float) -> tuple[tuple[int, int], float]:
    """Return the frame size, and the CPU seconds per frame after the first.

    Nothing else may run meanwhile: decoders have threads, so the time of the whole process is measured.
    """
    with closing(source.frames(Event())) as frames:
        first_frame = next(frames, None)
        start_time = time.process_time()
        frame_count = sum(1 for _ in _limit_duration(frames, duration_s))
        elapsed_s = time.process_time() - start_time
    if not first_frame or not frame_count:
        raise SourceError(f"{source.name} ended before it could be timed.")
    return first_frame.size_wh, elapsed_s / frame_count


def _measure_frame_rate(
    source: Source, processor_factory: ProcessorFactory[Any], format_result: Callable[[Any], str], duration_s: float
) -> float:
    with closing(run_pipeline(source, processor_factory, keep_all=True)) as results:
        next(results)
        start_time = time.perf_counter()
        frame_count = sum(1 for _ in map(format_result, _limit_duration(results, duration_s)))
        return frame_count / (time.perf_counter() - start_time)


def time_stages(
    source: Source,
    create_processor_factory: Callable[[], ProcessorFactory[Any]],
    format_result: Callable[[Any], str],
    duration_s: float,
) -> StageTiming:
    """Time `source` for about `duration_s`. The first frame opens the source and warms up, and is not counted."""
    source = RepeatedSource(source)
    size_wh, read_s = _measure_read_time(source, _READ_FRACTION * duration_s)
    frame_count = 0
    detected_frame_count = 0
    processing_s = 0.0
    write_s = 0.0
    processor_factory = create_processor_factory()
    with (
        profile_engines() as engine_timings,
        processor_factory() as process_frame,
        closing(source.frames(Event())) as frames,
    ):
        process_frame(next(frames))
        for timing in engine_timings.values():
            timing.run_count = 0
            timing.elapsed_s = 0
        for frame in _limit_duration(frames, _SEQUENTIAL_FRACTION * duration_s):
            start_time = time.perf_counter()
            result = process_frame(frame)
            result_time = time.perf_counter()
            format_result(result)
            write_s += time.perf_counter() - result_time
            processing_s += result_time - start_time
            frame_count += 1
            detected_frame_count += bool(result.objects)
    inference_s = sum(timing.elapsed_s for timing in engine_timings.values())
    pipeline_duration_s = _PIPELINE_FRACTION * duration_s
    return StageTiming(
        size_wh=size_wh,
        frame_count=frame_count,
        detection_rate=detected_frame_count / frame_count,
        read_ms=1000 * read_s,
        engine_timings=engine_timings,
        pre_and_postprocessing_ms=1000 * (processing_s - inference_s) / frame_count,
        write_ms=1000 * write_s / frame_count,
        frame_rate_hz=_measure_frame_rate(source, create_processor_factory(), format_result, pipeline_duration_s),
    )

import contextlib
import itertools
import threading
import time

import numpy as np
import pytest
from eyecontact.realtime import Pipeline, Result, SourceError, open_source
from support.media import InMemoryVideo, create_noise_image


def make_processor_factory(on_frame=lambda frame: None):
    def process_frame(frame):
        on_frame(frame)
        return Result(frame, [])

    return lambda: contextlib.nullcontext(process_frame)


def raise_error(_):
    raise ZeroDivisionError


def get_pipeline_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("eyecontact")]


def test_pipeline_drops_no_file_frame_for_slow_consumer():
    indices = []
    with Pipeline(InMemoryVideo([create_noise_image(0)] * 100), make_processor_factory()) as pipeline:
        for result in pipeline:
            time.sleep(0.001)
            indices.append(result.frame.index)
    assert indices == list(range(100))
    assert pipeline.dropped_count == 0


def test_pipeline_queues_few_large_frames():
    large_image = np.zeros((4000, 6000, 3), np.uint8)
    captured_indices = []

    def generate_images():
        for index in range(10):
            captured_indices.append(index)
            yield large_image

    in_flight_counts = []
    with Pipeline(InMemoryVideo(generate_images()), make_processor_factory()) as pipeline:
        for result in pipeline:
            time.sleep(0.1)
            in_flight_counts.append(len(captured_indices) - result.frame.index)
    assert len(in_flight_counts) == 10
    assert max(in_flight_counts) <= 5  # one in each of the three threads, and one in each of the two queues


@pytest.mark.parametrize(
    ("processor_delay_s", "consumer_delay_s"), [(0.05, 0), (0, 0.05)], ids=["processor", "consumer"]
)
def test_pipeline_drops_live_frames_for_slow_stage(fake_cameras, processor_delay_s, consumer_delay_s):
    device = fake_cameras.add_device()
    frame_lags = []
    with Pipeline(open_source(0), make_processor_factory(lambda _: time.sleep(processor_delay_s))) as pipeline:
        for result in itertools.islice(pipeline, 20):
            frame_lags.append(device.read_count - result.frame.index)
            time.sleep(consumer_delay_s)
    assert sorted(frame_lags)[15] <= 10  # without drops, it would exceed 60
    assert pipeline.dropped_count > 30


def test_pipeline_yields_live_frames_once_in_order(fake_cameras):
    fake_cameras.add_device(frame_rate_hz=30)
    with Pipeline(open_source(0), make_processor_factory(), keep_all=True) as pipeline:
        frames = [result.frame for result in itertools.islice(pipeline, 20)]
    for earlier, later in itertools.pairwise(frames):
        assert earlier.index < later.index
        assert earlier.time_s < later.time_s


def test_pipeline_opens_runs_and_closes_processor_on_inference_thread():
    thread_ids = []

    def process_frame(frame):
        thread_ids.append(threading.get_ident())
        return Result(frame, [])

    @contextlib.contextmanager
    def open_processor():
        thread_ids.append(threading.get_ident())
        yield process_frame
        thread_ids.append(threading.get_ident())

    with Pipeline(InMemoryVideo([create_noise_image(0)]), open_processor) as pipeline:
        list(pipeline)
    assert len(thread_ids) == 3
    assert len({*thread_ids, threading.get_ident()}) == 2


def test_pipeline_raises_source_error_after_earlier_results():
    def generate_images():
        yield from [create_noise_image(0)] * 20
        raise SourceError("truncated")

    results = []
    with pytest.raises(SourceError), Pipeline(InMemoryVideo(generate_images()), make_processor_factory()) as pipeline:
        results.extend(pipeline)
    assert len(results) == 20


def test_pipeline_releases_camera_on_processor_error(fake_cameras):
    device = fake_cameras.add_device()
    with pytest.raises(ZeroDivisionError), Pipeline(open_source(0), make_processor_factory(raise_error)) as pipeline:
        list(pipeline)
    assert device.open_handle_count == 0
    assert get_pipeline_threads() == []


def test_pipeline_stops_all_threads_on_output_error(fake_cameras):
    device = fake_cameras.add_device()
    errors = []
    with Pipeline(open_source(0), make_processor_factory()) as pipeline:
        pipeline.start_output_thread(raise_error, errors.append)
        for thread in get_pipeline_threads():
            thread.join(10)
        assert device.open_handle_count == 0
        assert get_pipeline_threads() == []
    assert isinstance(errors[0], ZeroDivisionError)


def test_pipeline_stops_threads_on_early_exit():
    with Pipeline(InMemoryVideo(itertools.repeat(create_noise_image(0))), make_processor_factory()) as pipeline:
        next(iter(pipeline))
    assert get_pipeline_threads() == []

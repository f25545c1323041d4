"""The TensorRT engine on the fake GPU, whose fixture fails a test on any API misuse or leak."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from eyecontact.engines import EngineError, open_engine
from eyecontact.engines.tensorrt.loader import generate_test_input
from eyecontact.realtime import Pipeline
from eyecontact.realtime.eyes.eye_estimator import open_eye_estimator
from support.fake_gpu import SMALL_MODEL, run_test_input
from support.media import InMemoryVideo, create_noise_image


@pytest.mark.parametrize("library", [("tensorrt", "10.12.0.36"), ("tensorrt", "11.1.0"), ("tensorrt_rtx", "1.7.1")])
def test_single_and_batched_outputs_match_cpu(fake_gpu, library):
    fake_gpu.install_tensorrt(*library)
    with open_engine(SMALL_MODEL, "tensorrt") as gpu_engine, open_engine(SMALL_MODEL, "cpu") as cpu_engine:
        inputs = [np.roll(generate_test_input(cpu_engine.input_shape), 7 * index) for index in range(19)]
        expected_results = cpu_engine.run_many(inputs)
        single_results = [gpu_engine.run(pixels) for pixels in inputs]
        previous_synchronize_count = fake_gpu.synchronize_count
        batched_results = gpu_engine.run_many(inputs)
    assert fake_gpu.synchronize_count - previous_synchronize_count == 3
    for results in (single_results, batched_results):
        for actual_outputs, expected_outputs in zip(results, expected_results, strict=True):
            for actual, expected in zip(actual_outputs, expected_outputs, strict=True):
                np.testing.assert_allclose(actual, expected, atol=0.05)


def test_closing_engine_twice_leaves_other_engine_usable(fake_gpu):
    first_engine = open_engine(SMALL_MODEL, "tensorrt")
    with open_engine(SMALL_MODEL, "tensorrt") as second_engine:
        first_engine.close()
        first_engine.close()
        assert np.isfinite(run_test_input(second_engine)[0]).all()


def test_run_rejects_closed_engine(fake_gpu):
    engine = open_engine(SMALL_MODEL, "tensorrt")
    engine.close()
    with pytest.raises(EngineError, match="until it is closed"):
        run_test_input(engine)


def test_run_rejects_other_thread(fake_gpu):
    with open_engine(SMALL_MODEL, "tensorrt") as engine, ThreadPoolExecutor() as pool:
        future = pool.submit(run_test_input, engine)
        with pytest.raises(EngineError, match="thread that opened it"):
            future.result()


def test_run_rejects_wrong_shape(fake_gpu):
    with open_engine(SMALL_MODEL, "tensorrt") as engine, pytest.raises(EngineError, match="shape"):
        engine.run(np.zeros(80, np.float32))


@pytest.mark.parametrize("failure", ["device", "launch"])
def test_failure_during_inference_reaches_consumer_without_leaks(fake_gpu, failure):
    source = InMemoryVideo([create_noise_image(0)] * 99)
    with Pipeline(source, lambda: open_eye_estimator("tensorrt")) as pipeline:
        results = iter(pipeline)
        next(results)
        fake_gpu.has_failed = failure == "device"
        fake_gpu.tensorrt.can_execute = failure != "launch"
        with pytest.raises(EngineError, match="failed"):
            list(results)

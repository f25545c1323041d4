import signal
import sys
import threading
import time

import pytest
from eyecontact.engines.tensorrt.cache import get_cache_directory
from eyecontact.realtime import Pipeline
from eyecontact.realtime.eyes.eye_estimator import open_eye_estimator
from support.media import InMemoryVideo, create_noise_image


def create_pipeline(engine_name):
    return Pipeline(InMemoryVideo([create_noise_image(0)]), lambda: open_eye_estimator(engine_name))


def wait_until_build_starts(pipeline):
    while not pipeline.build_monitor.message:
        time.sleep(0.01)


@pytest.mark.parametrize("engine_name", ["auto", "tensorrt"])
def test_closing_pipeline_cancels_reported_build(fake_gpu, engine_name):
    fake_gpu.tensorrt.build_step_s = 0.3
    with create_pipeline(engine_name) as pipeline:
        wait_until_build_starts(pipeline)
        assert "face_detector: " in pipeline.build_monitor.message
    assert list(pipeline) == []
    assert fake_gpu.tensorrt.build_count == 0
    assert list(get_cache_directory().glob("*")) == []


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_closing_pipeline_waits_for_build_despite_second_ctrl_c(fake_gpu):
    fake_gpu.tensorrt.build_step_s = 1
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with create_pipeline("tensorrt") as pipeline:
            wait_until_build_starts(pipeline)
            threading.Timer(0.3, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    except KeyboardInterrupt:
        pytest.fail("closing the pipeline was interrupted")
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    assert pipeline.build_monitor.message is None

"""The fake GPU must detect each kind of misuse, or the tests that rely on it prove nothing."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from eyecontact.engines import open_engine
from support.fake_gpu import SMALL_MODEL, run_test_input


@pytest.fixture
def engine(fake_gpu):
    with open_engine(SMALL_MODEL, "tensorrt") as engine:
        yield engine


def catch_violation(function):
    """Return only the message, since the traceback would keep GPU resources alive."""
    try:
        function()
    except AssertionError as error:
        return str(error)
    return None


def unset_address(engine):
    engine._execution_context._addresses.popitem()


def bind_short_buffer(engine):
    engine._execution_context._addresses.update(pixels=int(engine._device_buffers[-1]))


def unpin_host_buffer(engine):
    engine._host_buffers[0] = engine._host_buffers[0].copy()


def reverse_device_buffers(engine):
    engine._device_buffers.reverse()


@pytest.mark.parametrize(
    ("corrupt_engine", "violation"),
    [
        (unset_address, "unset"),
        (bind_short_buffer, "short"),
        (unpin_host_buffer, "page-locked"),
        (reverse_device_buffers, "different sizes"),
    ],
)
def test_fake_gpu_detects_invalid_buffer(fake_gpu, engine, corrupt_engine, violation):
    with engine._gpu.push_context():
        corrupt_engine(engine)
    assert violation in catch_violation(lambda: run_test_input(engine))
    fake_gpu.violations.pop()


def test_fake_gpu_lists_live_resources_as_leaks(fake_gpu, engine):
    assert {"Stream", "DeviceAllocation", "IExecutionContext"} <= set(fake_gpu.list_leaks())


def test_fake_gpu_returns_nan_before_synchronization(engine, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(type(engine._stream), "synchronize", lambda _: None)
        assert np.isnan(run_test_input(engine)[0]).all()
    run_test_input(engine)  # drains the stream


def test_fake_gpu_detects_use_on_other_thread(fake_gpu, engine):
    with ThreadPoolExecutor() as pool:
        violation = pool.submit(lambda: catch_violation(engine._stream.synchronize)).result()
    assert violation == fake_gpu.violations.pop() == "a Stream was used on another thread"


def test_fake_gpu_detects_use_outside_context(fake_gpu, engine):
    violation = catch_violation(engine._stream.synchronize)
    assert violation == fake_gpu.violations.pop() == "a Stream was used outside its context"

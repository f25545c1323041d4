import logging
import sys

import pytest
from eyecontact.engines import EngineError, factory, open_engine
from eyecontact.engines.onnx_runtime import OnnxRuntimeEngine
from eyecontact.engines.tensorrt.runtime import TensorRTEngine
from support.fake_gpu import SMALL_MODEL, open_and_run_engine

# The expected error message -> a function of (fake_gpu, monkeypatch) that causes it.
GPU_FAILURES = {
    "PyCUDA is not installed.*pip install": lambda _, patch: patch.setitem(sys.modules, "pycuda", None),
    "cannot load NVIDIA's driver": lambda _, patch: patch.setitem(sys.modules, "pycuda.driver", None),
    "no CUDA-capable device.*nvidia-smi": lambda gpu, _: setattr(gpu, "is_present", False),
    "TensorRT is not installed.*pip install": lambda gpu, _: gpu.uninstall_tensorrt(),
    "10.3.0 is too old": lambda gpu, _: gpu.install_tensorrt("tensorrt", "10.3.0"),
    r"does not support the Test RTX \(compute capability 6.1": lambda gpu, _: setattr(
        gpu, "compute_capability", (6, 1)
    ),
    "memory is full": lambda gpu, _: setattr(gpu, "capacity_bytes", 25_610),
    "failed to start.*Update NVIDIA's driver": lambda gpu, _: setattr(gpu.tensorrt, "can_start", False),
    "prepare an engine.*OutOfMemory.*Close other": lambda gpu, _: setattr(gpu.tensorrt, "can_create_context", False),
    "run a model.*out of memory": lambda gpu, _: setattr(gpu.tensorrt, "can_execute", False),
    "GPU failed.*launch failure": lambda gpu, _: setattr(gpu, "has_failed", True),
}


def test_open_engine_lists_valid_names_for_unknown_name():
    with pytest.raises(EngineError, match="auto, cpu"):
        open_engine(SMALL_MODEL, "unknown")


@pytest.mark.parametrize("message", GPU_FAILURES)
def test_gpu_failure_raises_for_tensorrt_and_logs_once_for_auto(fake_gpu, monkeypatch, caplog, message):
    caplog.set_level(logging.INFO, "eyecontact")
    GPU_FAILURES[message](fake_gpu, monkeypatch)
    with pytest.raises(EngineError, match=message):
        open_and_run_engine(engine_name="tensorrt")
    for _ in range(2):
        assert open_and_run_engine(engine_name="auto") is OnnxRuntimeEngine
    assert caplog.text.count("Using the CPU") == 1


@pytest.mark.parametrize("faster_type", [TensorRTEngine, OnnxRuntimeEngine])
def test_auto_selects_faster_engine(fake_gpu, monkeypatch, faster_type):
    monkeypatch.setattr(factory, "measure_latency_s", lambda engine: 1 if isinstance(engine, faster_type) else 2)
    assert open_and_run_engine(engine_name="auto") is faster_type

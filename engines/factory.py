"""Select the backend for a model. A backend's libraries are imported only when it is needed."""

import logging
import time
from contextlib import ExitStack
from functools import cache

import numpy as np

from .base import Engine, EngineError
from .build_progress import BuildCanceledError
from .defaults import DEFAULT_ENGINE, ENGINE_NAMES
from .model import Model
from .profiling import wrap_if_profiling

log = logging.getLogger(__name__)


def open_engine(model: Model, name: str = DEFAULT_ENGINE) -> Engine:
    """Load `model` for inference on the calling thread.

    The first use of a model on a GPU builds a TensorRT engine, which can take minutes.

    Args:
        model: The model to load.
        name: "cpu" for ONNX Runtime, "tensorrt" for the GPU, or "auto" for the GPU if it works and runs this model
            faster, and the CPU otherwise.

    Returns:
        The engine. Close it, or use it in a `with` statement.

    Raises:
        EngineError: `name` is unknown, the model cannot be loaded, or `name` is "tensorrt" and the GPU cannot be used.
    """
    if name not in ENGINE_NAMES:
        raise EngineError(f"The engine must be one of {', '.join(ENGINE_NAMES)}; got {name!r}.")
    return wrap_if_profiling(_select_engine(model, name), model)


def measure_latency_s(engine: Engine, run_count: int = 7) -> float:
    """Return the median duration of `run_count` forward passes, including the copies to and from the device."""
    pixels = np.zeros(engine.input_shape, np.float32)
    timestamps_s = [time.perf_counter()]
    for _ in range(run_count):
        engine.run(pixels)
        timestamps_s.append(time.perf_counter())
    return float(np.median(np.diff(timestamps_s)))


def _select_engine(model: Model, name: str) -> Engine:
    from .onnx_runtime import OnnxRuntimeEngine

    cpu_engine = OnnxRuntimeEngine(model)
    if name == "cpu":
        return cpu_engine
    try:
        gpu_engine = _open_gpu_engine(model, cpu_engine, must_be_faster=name == "auto")
    except EngineError as error:
        if name == "auto" and not isinstance(error, BuildCanceledError):
            _log_once(f"Using the CPU. {error.cause}")
            return cpu_engine
        cpu_engine.close()
        raise
    cpu_engine.close()
    return gpu_engine


def _open_gpu_engine(model: Model, cpu_engine: Engine, *, must_be_faster: bool) -> Engine:
    from .tensorrt.loader import open_tensorrt_engine

    gpu_engine, _ = open_tensorrt_engine(model, cpu_engine)
    with ExitStack() as cleanup:
        cleanup.enter_context(gpu_engine)
        if must_be_faster and measure_latency_s(gpu_engine) >= measure_latency_s(cpu_engine):
            raise EngineError(f"It runs {model.directory.name} faster than the GPU does.")
        cleanup.pop_all()
    return gpu_engine


@cache
def _log_once(message: str) -> None:
    log.info("%s", message)

"""Fill the engine cache ahead of time, with or without a GPU."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..base import EngineError
from ..common.parameters import format_parameter
from ..model import Model
from ..onnx_runtime import OnnxRuntimeEngine
from .bindings import TensorRT, find_gpu, load_tensorrt
from .builder import build_plan
from .cache import CacheEntry
from .loader import open_tensorrt_engine

log = logging.getLogger(__name__)


def prebuild_engines(models: Sequence[Model], output_directory: Path) -> Iterator[Path]:
    """Build each of `models` that `output_directory` has no plan for, and yield the path of every plan.

    With a GPU, each engine is also verified on it. Without one, TensorRT-RTX builds for any RTX GPU from Ampere on.
    """
    offline_trt = _load_offline_builder()
    for model in models:
        with OnnxRuntimeEngine(model) as reference:  # also rejects an invalid model when there is no GPU
            if offline_trt:
                plan_path = _build_portable_plan(offline_trt, model, output_directory)
            else:
                engine, plan_path = open_tensorrt_engine(model, reference, output_directory)
                engine.close()
        if plan_path is None:
            raise EngineError(
                f"The engine for {model.directory.name} was not saved.",
                f"Choose another directory with {format_parameter('output_directory')}.",
            )
        yield plan_path


def _load_offline_builder() -> TensorRT | None:
    """Return None if a GPU is usable, and otherwise TensorRT-RTX, which builds without one."""
    try:
        find_gpu()
    except EngineError as gpu_error:
        try:
            trt = load_tensorrt(("tensorrt_rtx",))
        except EngineError as error:
            raise EngineError(f'{gpu_error} To build with no GPU: pip install "eyecontact[tensorrt-rtx]"') from error
        log.info("%s So these engines are for any RTX GPU from Ampere on, and are not verified.", gpu_error.cause)
        return trt
    return None


def _build_portable_plan(trt: TensorRT, model: Model, output_directory: Path) -> Path:
    use_fp16 = model.allows_fp16
    entry = CacheEntry(output_directory, model, trt, None, use_fp16=use_fp16)
    cached = entry.read_plan()
    return cached.path if cached else entry.write_plan(build_plan(trt, None, model, use_fp16=use_fp16))

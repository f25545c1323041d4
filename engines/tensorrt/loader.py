"""Open a model on the GPU from a cached or newly built plan, and verify its outputs against the CPU's."""

import logging
import math
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from ..base import Engine, EngineError
from ..model import Model
from .bindings import AMPERE_CAPABILITY, USE_CPU_FIX, Gpu, TensorRT, find_gpu, load_tensorrt
from .builder import BuildFailedError, build_plan
from .cache import CacheEntry, get_cache_directory
from .runtime import InvalidPlanError, TensorRTEngine

log = logging.getLogger(__name__)
# The maximum absolute error of an output, as a fraction of its standard deviation, or of 1 if that is larger.
OUTPUT_TOLERANCE = 0.02

# The test input is mid-gray plus blocks of noise, whose standard deviation grows as a power of the block size.
_MID_GRAY = 128.0
_NOISE_BLOCK_SIZES_PX = (1, 2, 4, 8, 16, 32)
_PIXEL_NOISE_STD = 10
_NOISE_STD_EXPONENT = 0.3


def open_tensorrt_engine(
    model: Model, reference: Engine, cache_directory: Path | None = None
) -> tuple[TensorRTEngine, Path | None]:
    """Open `model` in FP16 if its outputs match those of `reference`, and otherwise in FP32.

    Args:
        model: The model to open.
        reference: The same model on the CPU.
        cache_directory: The directory of the cached plans, by default `get_cache_directory()`.

    Returns:
        The engine, and the path of its plan or None if that could not be saved.

    Raises:
        EngineError: The GPU cannot be used, or the outputs differ in FP32 too.
    """
    gpu = find_gpu()
    trt = load_tensorrt()
    cache_directory = cache_directory or get_cache_directory()
    # For a model that allows FP16, a cached FP32 plan means that FP16 has already failed.
    try_fp16 = model.allows_fp16 and not CacheEntry(cache_directory, model, trt, gpu, use_fp16=False).read_plan()
    for use_fp16 in (True, False) if try_fp16 else (False,):
        try:
            engine, plan_path = _load_or_build_engine(trt, gpu, model, cache_directory, use_fp16)
        except BuildFailedError:
            if use_fp16:
                continue
            raise
        with ExitStack() as cleanup:
            cleanup.enter_context(engine)
            if matches_reference(engine, reference):
                cleanup.pop_all()
                return engine, plan_path
    raise EngineError(f"The outputs of {model.directory.name} differ between the GPU and the CPU.", USE_CPU_FIX)


def _load_or_build_engine(
    trt: TensorRT, gpu: Gpu, model: Model, cache_directory: Path, use_fp16: bool
) -> tuple[TensorRTEngine, Path | None]:
    accepts_portable_plan = trt.is_rtx and gpu.compute_capability >= AMPERE_CAPABILITY
    for target_gpu in (gpu, None) if accepts_portable_plan else (gpu,):
        cached = CacheEntry(cache_directory, model, trt, target_gpu, use_fp16=use_fp16).read_plan()
        if cached:
            with suppress(InvalidPlanError):
                return TensorRTEngine(trt, gpu, cached.plan), cached.path
    with gpu.push_context():
        plan = build_plan(trt, gpu, model, use_fp16=use_fp16)
    try:
        plan_path = CacheEntry(cache_directory, model, trt, gpu, use_fp16=use_fp16).write_plan(plan)
    except OSError as error:
        plan_path = None
        log.warning(
            "The engine cannot be saved in %s (%s), so it will be built again.", cache_directory, error.strerror
        )
    return TensorRTEngine(trt, gpu, plan), plan_path


def matches_reference(engine: Engine, reference: Engine) -> bool:
    """Return whether every output of `engine` is within `OUTPUT_TOLERANCE` of `reference` on a test input."""
    pixels = generate_test_input(reference.input_shape)
    return all(
        actual.shape == expected.shape and np.abs(actual - expected).max() <= OUTPUT_TOLERANCE * max(expected.std(), 1)
        for actual, expected in zip(engine.run(pixels), reference.run(pixels), strict=True)
    )


def generate_test_input(shape: Sequence[int]) -> np.ndarray:
    """Return deterministic multi-scale noise from 0 to 255. White noise alone would not activate the deeper layers."""
    *leading_shape, height, width = shape
    rng = np.random.default_rng(0)
    pixels = np.full(shape, _MID_GRAY)
    for block_size in _NOISE_BLOCK_SIZES_PX:
        grid_shape = (*leading_shape, math.ceil(height / block_size), math.ceil(width / block_size))
        noise = rng.normal(0, _PIXEL_NOISE_STD * block_size**_NOISE_STD_EXPONENT, grid_shape)
        pixels += noise.repeat(block_size, -2).repeat(block_size, -1)[..., :height, :width]
    return pixels.clip(0, 255).astype(np.float32)

"""Compile an ONNX model to a TensorRT plan, which is a serialized engine."""

import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..base import EngineError
from ..build_progress import ACTIVE_BUILD_PROGRESS, BuildCanceledError, BuildProgress
from ..model import Model
from .bindings import TURING_CAPABILITY, USE_CPU_FIX, Gpu, TensorRT

log = logging.getLogger(__name__)
LOG_INTERVAL_S = 5


class BuildFailedError(EngineError):
    """TensorRT could not build the engine. It may succeed in another precision."""


def build_plan(trt: TensorRT, gpu: Gpu | None, model: Model, *, use_fp16: bool) -> bytes:
    """Build `model` and return its plan, reporting to the active `BuildProgress`.

    Args:
        trt: The library to build with.
        gpu: The target device, or None for any RTX GPU from Ampere on, which only TensorRT-RTX supports.
        model: The model to build.
        use_fp16: Whether the backbone runs in half precision.

    Raises:
        EngineError: The model cannot be parsed or built, or the build was canceled.
    """
    onnx_bytes = _prepare_onnx(trt, gpu, model, use_fp16)
    progress = ACTIVE_BUILD_PROGRESS.get() or BuildProgress()
    title = f"Building the GPU engine for {model.directory.name}"
    log.info("%s. This is done once, and can take minutes.", title)

    builder = trt.create_object("Builder")
    network = builder.create_network(1 << int(trt.api.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.api.OnnxParser(network, trt.logger)  # owns the weights, so it must outlive the build
    if not parser.parse(onnx_bytes):
        errors = "; ".join(" ".join(str(parser.get_error(index)).split()) for index in range(parser.num_errors))
        raise EngineError(f"{trt} cannot read the model in {model.directory}: {errors}.", USE_CPU_FIX)

    config = _create_config(trt, builder, gpu, use_fp16)
    monitor = _create_progress_monitor(trt.api, title, progress)  # this reference keeps it alive during the build
    config.progress_monitor = monitor
    with _defer_keyboard_interrupt(progress.cancel_event):
        plan = builder.build_serialized_network(network, config)
    progress.message = None
    if progress.cancel_event.is_set():
        raise BuildCanceledError(f"{title} was canceled.")
    if plan is None:
        raise trt.create_error(f"build an engine for {model.directory.name}", BuildFailedError)
    return bytes(plan)


def _prepare_onnx(trt: TensorRT, gpu: Gpu | None, model: Model, use_fp16: bool) -> bytes:
    onnx_bytes = model.read_onnx()
    try:
        from .fp16_conversion import convert_to_fp16
        from .turing_workaround import replace_matrix_products

        if use_fp16:
            onnx_bytes = convert_to_fp16(onnx_bytes)
        if trt.is_rtx and gpu and gpu.compute_capability == TURING_CAPABILITY:
            onnx_bytes = replace_matrix_products(onnx_bytes)
    except Exception as error:  # the errors of protobuf and onnx have no narrower common base class
        raise EngineError(f"The model in {model.directory} cannot be prepared for TensorRT: {error}") from error
    return onnx_bytes


def _create_config(trt: TensorRT, builder: Any, gpu: Gpu | None, use_fp16: bool) -> Any:
    config = builder.create_builder_config()
    if not use_fp16:
        config.clear_flag(trt.api.BuilderFlag.TF32)  # TF32 is on by default, and has the mantissa of FP16
    if trt.is_rtx and gpu:  # the default target is any GPU from Ampere on, which excludes Turing
        major, minor = gpu.compute_capability
        capabilities = trt.api.ComputeCapability
        config.num_compute_capabilities = 1
        config.set_compute_capability(getattr(capabilities, f"SM{major}{minor}", capabilities.CURRENT), 0)
    return config


@dataclass
class _BuildPhase:
    step_count: int
    completed_step_count: int = 0


def _create_progress_monitor(api: Any, title: str, progress: BuildProgress) -> Any:
    class ProgressMonitor(api.IProgressMonitor):
        def __init__(self) -> None:
            api.IProgressMonitor.__init__(self)
            self._phases: dict[str, _BuildPhase] = {}  # nested phases, outermost first
            self._max_fraction = 0.0
            self._last_log_time_s = time.monotonic()

        def phase_start(self, phase_name: str, parent_phase: str | None, step_count: int) -> None:
            self._phases[phase_name] = _BuildPhase(max(step_count, 1))

        def phase_finish(self, phase_name: str) -> None:
            self._phases.pop(phase_name, None)

        def step_complete(self, phase_name: str, step_index: int) -> bool:
            """Update the progress message, and return False to cancel the build."""
            if phase_name in self._phases:
                self._phases[phase_name].completed_step_count = step_index + 1
            fraction = 0.0
            for phase in reversed(self._phases.values()):
                fraction = min((phase.completed_step_count + fraction) / phase.step_count, 1)
            self._max_fraction = max(self._max_fraction, fraction)
            progress.message = f"{title}: {self._max_fraction:.0%}"
            if time.monotonic() - self._last_log_time_s > LOG_INTERVAL_S:
                self._last_log_time_s = time.monotonic()
                log.info("%s", progress.message)
            return not progress.cancel_event.is_set()

    return ProgressMonitor()


@contextmanager
def _defer_keyboard_interrupt(cancel_event: threading.Event) -> Iterator[None]:
    """Make Ctrl-C set `cancel_event`, and raise `KeyboardInterrupt` only after the `with` block.

    Otherwise the exception would be raised inside a TensorRT callback, which discards it.
    """
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: cancel_event.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if cancel_event.is_set():
        raise KeyboardInterrupt

"""Load TensorRT and PyCUDA and find the GPU, or raise an error that says what is missing and how to install it."""

import importlib
import importlib.util
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, override

from ..base import EngineError
from ..common.parameters import format_parameter

MIN_TENSORRT_VERSION = (10, 12)
TURING_CAPABILITY = (7, 5)  # the oldest that TensorRT supports
AMPERE_CAPABILITY = (8, 0)
_CPU_OPTION = format_parameter("engine", "cpu")
USE_CPU_FIX = f"Use {_CPU_OPTION}."
_INSTALL_FIX = (
    'To use an NVIDIA GPU: pip install "eyecontact[gpu]" (on a Jetson, "eyecontact[jetson]"); see docs/gpu.md.'
)
_OUT_OF_MEMORY_FIX = f"Close other programs that use the GPU, or use {_CPU_OPTION}."
_DRIVER_FIX = "Install or update NVIDIA's driver, until nvidia-smi lists the GPU."
_MAX_REASON_COUNT = 2  # the number of logged errors that a message quotes
_THREAD_STATE = threading.local()


def _is_installed(module_name: str) -> bool:
    if module_name in sys.modules:
        return bool(sys.modules[module_name])
    return importlib.util.find_spec(module_name) is not None


@dataclass(frozen=True)
class TensorRT:
    """The bindings of TensorRT or TensorRT-RTX, which have the same interface.

    Attributes:
        api: The `tensorrt` or `tensorrt_rtx` module.
        logger: The process-wide logger. The library keeps the first logger that it receives.
    """

    api: Any
    logger: Any

    @property
    def is_rtx(self) -> bool:
        """Whether the library is TensorRT-RTX."""
        return self.api.__name__ == "tensorrt_rtx"

    @override
    def __str__(self) -> str:
        """Return the product name and version. The text is part of the engine cache key."""
        product_name = "TensorRT-RTX" if self.is_rtx else "TensorRT"
        return f"{product_name} {self.api.__version__}"

    def create_error(self, action: str, error_type: type[EngineError] = EngineError) -> EngineError:
        """Return an error for the failed `action` with the logged reasons, which the API does not return."""
        reasons = "; ".join(self.logger.errors[:_MAX_REASON_COUNT]) or "no reason given"
        self.logger.errors = []
        cause = f"{self} failed to {action} ({reasons})."
        if "driver version is insufficient" in cause:
            return EngineError(cause, "Update NVIDIA's driver: CUDA 13 needs version 580 or later.")
        return error_type(cause, _OUT_OF_MEMORY_FIX if "memory" in cause.lower() else USE_CPU_FIX)

    def create_object(self, class_name: Literal["Builder", "Runtime"]) -> Any:
        """Return a new instance of the TensorRT class `class_name`."""
        self.logger.errors = []
        try:
            return getattr(self.api, class_name)(self.logger)
        except TypeError as error:  # the bindings raise it when the library returns a null pointer
            raise self.create_error("start") from error


@cache
def _wrap_module(api: Any) -> TensorRT:
    class ErrorLogger(api.ILogger):
        def __init__(self) -> None:
            api.ILogger.__init__(self)
            self.errors: list[str] = []

        def log(self, severity: Any, message: str) -> None:
            if int(severity) <= int(api.ILogger.Severity.ERROR):
                self.errors.append(" ".join(message.split()))

    return TensorRT(api, ErrorLogger())


def load_tensorrt(module_names: tuple[str, ...] = ("tensorrt", "tensorrt_rtx")) -> TensorRT:
    """Return the first of `module_names` that is installed and usable, or raise `EngineError`."""
    causes = []
    for module_name in filter(_is_installed, module_names):
        try:
            api = importlib.import_module(module_name)
        except (ImportError, OSError) as error:
            causes.append(f"{module_name} cannot be loaded ({error}).")
            continue
        if module_name == "tensorrt" and tuple(map(int, api.__version__.split(".")[:2])) < MIN_TENSORRT_VERSION:
            min_version = ".".join(map(str, MIN_TENSORRT_VERSION))
            causes.append(f"TensorRT {api.__version__} is too old: {min_version} or later is needed.")
        elif not _is_installed("onnx"):
            causes.append("The onnx package is not installed.")
        else:
            return _wrap_module(api)
    raise EngineError(causes[0] if causes else "TensorRT is not installed.", _INSTALL_FIX)


@dataclass(frozen=True)
class Gpu:
    """One CUDA device.

    Attributes:
        cuda: The `pycuda.driver` module.
        device: A `pycuda.driver.Device`.
    """

    cuda: Any
    device: Any

    @property
    def compute_capability(self) -> tuple[int, int]:
        """The (major, minor) compute capability."""
        return self.device.compute_capability()

    @override
    def __str__(self) -> str:
        """Return the device name and compute capability. The text is part of the engine cache key."""
        major, minor = self.compute_capability
        return f"{self.device.name()} (compute capability {major}.{minor})"

    @contextmanager
    def push_context(self) -> Iterator[None]:
        """Make this thread's CUDA context current inside the `with` block, and convert driver errors to `EngineError`.

        PyCUDA aborts the process if a thread ends with a context pushed, so none stays pushed between calls. The
        context is released only when its thread ends, because PyCUDA's `detach` leaves it current in the driver.
        """
        try:
            if not hasattr(_THREAD_STATE, "context"):
                _THREAD_STATE.context = self.device.retain_primary_context()
                # The context's own destructor would release a primary context with the wrong driver call. This
                # sentinel is destroyed when the thread ends, and detaches the context first.
                _THREAD_STATE.sentinel = threading.Event()
                weakref.finalize(_THREAD_STATE.sentinel, _THREAD_STATE.context.detach)
            _THREAD_STATE.context.push()
            try:
                yield
            finally:
                self.cuda.Context.pop()
        except self.cuda.MemoryError as error:
            raise EngineError(f"The GPU's memory is full ({error}).", _OUT_OF_MEMORY_FIX) from error
        except self.cuda.Error as error:
            raise EngineError(f"The GPU failed ({error}).", f"Start again, or use {_CPU_OPTION}.") from error


def find_gpu() -> Gpu:
    """Return the first device that `CUDA_VISIBLE_DEVICES` allows, or raise `EngineError` if it cannot be used."""
    if not _is_installed("pycuda"):
        has_tensorrt = _is_installed("tensorrt") or _is_installed("tensorrt_rtx")
        cause = "PyCUDA is not installed." if has_tensorrt else "TensorRT and PyCUDA are not installed."
        raise EngineError(cause, _INSTALL_FIX)
    try:
        cuda: Any = importlib.import_module("pycuda.driver")
    except (ImportError, OSError) as error:
        raise EngineError(
            f"PyCUDA cannot load NVIDIA's driver or CUDA ({error}).", f"{_DRIVER_FIX} {_INSTALL_FIX}"
        ) from error
    try:
        cuda.init()
        gpu = Gpu(cuda, cuda.Device(0))
        if gpu.compute_capability < TURING_CAPABILITY:
            raise EngineError(
                f"TensorRT does not support the {gpu}.", f"It needs a GTX 16 or RTX GPU, or later. {USE_CPU_FIX}"
            )
    except cuda.Error as error:
        raise EngineError(f"No NVIDIA GPU can be used ({error}).", _DRIVER_FIX) from error
    return gpu

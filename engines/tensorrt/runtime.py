"""Run a TensorRT plan with page-locked buffers and one CUDA stream, which belong to the thread that opened it."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, override

import numpy as np

from ..base import Engine, EngineError
from .bindings import Gpu, TensorRT

MAX_BATCH_SIZE = 8  # the number of inputs that are enqueued before the stream is synchronized


class InvalidPlanError(EngineError):
    """A plan does not load. It may be corrupt or built for another GPU, so rebuilding it may help."""


class TensorRTEngine(Engine):
    """A deserialized plan with its execution context and buffers.

    The CUDA and TensorRT objects are referenced only by attributes, never by local variables. A traceback would keep
    a local variable alive, and the object would then be freed outside its CUDA context.
    """

    device = "GPU"

    def __init__(self, trt: TensorRT, gpu: Gpu, plan: bytes) -> None:
        self._trt = trt
        self._gpu = gpu
        self._thread_id = threading.get_ident()
        self._runtime: Any = None
        self._engine: Any = None
        self._runtime_config: Any = None
        self._execution_context: Any = None
        self._stream: Any = None
        # Index 0 is the input, and the others are the outputs. A host buffer holds a batch, a device buffer one tensor.
        self._host_buffers: list[np.ndarray] = []
        self._device_buffers: list[Any] = []
        try:
            with gpu.push_context():
                self._load_plan(plan)
                self._allocate_buffers()
        except BaseException:
            self.close()
            raise

    def _load_plan(self, plan: bytes) -> None:
        api = self._trt.api
        self._runtime = self._trt.create_object("Runtime")
        self._engine = self._runtime.deserialize_cuda_engine(plan)
        if self._engine is None:
            raise self._trt.create_error(f"load an engine on the {self._gpu}", InvalidPlanError)
        if hasattr(api, "CudaGraphStrategy"):
            # A CUDA graph replaces one kernel launch per layer, which is most of the latency, with a single launch.
            self._runtime_config = self._engine.create_runtime_config()
            self._runtime_config.cuda_graph_strategy = api.CudaGraphStrategy.WHOLE_GRAPH_CAPTURE
            self._execution_context = self._engine.create_execution_context(self._runtime_config)
        else:
            self._execution_context = self._engine.create_execution_context()
        if self._execution_context is None:
            raise self._trt.create_error(f"prepare an engine for the {self._gpu}", InvalidPlanError)

    def _allocate_buffers(self) -> None:
        api = self._trt.api
        cuda = self._gpu.cuda
        self._stream = cuda.Stream()
        tensor_names = [self._engine.get_tensor_name(index) for index in range(self._engine.num_io_tensors)]
        tensor_names.sort(key=lambda name: self._engine.get_tensor_mode(name) != api.TensorIOMode.INPUT)
        for name in tensor_names:
            shape = tuple(self._engine.get_tensor_shape(name))
            dtype = api.nptype(self._engine.get_tensor_dtype(name))
            self._host_buffers.append(cuda.pagelocked_empty((MAX_BATCH_SIZE, *shape), dtype))
            self._device_buffers.append(cuda.mem_alloc(self._host_buffers[-1][0].nbytes))
            if not self._execution_context.set_tensor_address(name, int(self._device_buffers[-1])):
                raise self._trt.create_error(f"set the address of the tensor {name}")
        self.input_shape = self._host_buffers[0].shape[1:]

    @override
    def run(self, pixels: np.ndarray) -> list[np.ndarray]:
        return self.run_many([pixels])[0]

    @override
    def run_many(self, inputs: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
        if self._execution_context is None or threading.get_ident() != self._thread_id:
            raise EngineError("A GPU engine runs only on the thread that opened it, and only until it is closed.")
        for pixels in inputs:
            if pixels.shape != self.input_shape:
                raise EngineError(f"The input must have the shape {self.input_shape}; got {pixels.shape}.")
        outputs = []
        with self._gpu.push_context():
            for start in range(0, len(inputs), MAX_BATCH_SIZE):
                outputs += self._run_batch(inputs[start : start + MAX_BATCH_SIZE])
        return outputs

    def _run_batch(self, inputs: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
        """Enqueue all `inputs`, and synchronize once. The stream is ordered, so they can share the device buffers."""
        cuda = self._gpu.cuda
        try:
            for batch_index, pixels in enumerate(inputs):
                self._host_buffers[0][batch_index] = pixels
                cuda.memcpy_htod_async(self._device_buffers[0], self._host_buffers[0][batch_index], self._stream)
                if not self._execution_context.execute_async_v3(self._stream.handle):
                    raise self._trt.create_error("run a model")
                for index in range(1, len(self._host_buffers)):
                    cuda.memcpy_dtoh_async(
                        self._host_buffers[index][batch_index, ...], self._device_buffers[index], self._stream
                    )
        finally:
            self._stream.synchronize()
        return [
            [buffer[batch_index, ...].copy() for buffer in self._host_buffers[1:]] for batch_index in range(len(inputs))
        ]

    @override
    def close(self) -> None:
        """Drop the only reference to each object, which frees it, before that to the object that created it."""
        with suppress(EngineError), self._gpu.push_context():  # a failed GPU has nothing left to free
            self._execution_context = None
            self._runtime_config = None
            self._engine = None
            self._runtime = None
            self._device_buffers = []
            self._host_buffers = []
            self._stream = None

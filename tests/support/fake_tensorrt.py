"""Fake `tensorrt` and `tensorrt_rtx` modules on a `FakeGpu`. A plan holds an ONNX model, which ONNX Runtime runs."""

import enum
import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from types import ModuleType

import numpy as np
import onnx
from eyecontact.engines.onnx_runtime import onnxruntime  # imported with its telemetry disabled

from support.fake_cuda import CudaResource

FP16_MARKER = b"/half"  # occurs in the tensor names of a converted model
_BUILD_STEP_COUNT = 100


@dataclass
class FakeTensorRTState:
    """The counters and failure switches of the fake library, which tests modify and inspect."""

    build_count: int = 0
    run_count: int = 0
    build_step_s: float = 0
    can_start: bool = True
    can_build_fp16: bool = True
    can_deserialize: bool = True
    can_create_context: bool = True
    can_execute: bool = True
    get_output_offset: Callable[[bytes], float] = lambda onnx_bytes: 0  # the result is added to every output


def create_fake_tensorrt(gpu, state, module_name, version):
    """Return a module with the part of TensorRT's interface that the engine uses, backed by `gpu` and `state`."""

    def get_plan_header():
        target = gpu.name if module_name == "tensorrt" else "any"
        return f"{module_name} {version} {target}\n".encode()

    class ILogger:
        Severity = enum.IntEnum("Severity", "INTERNAL_ERROR ERROR WARNING INFO VERBOSE", start=0)

        def __init__(self):
            self._is_initialized = True

    class IProgressMonitor(ILogger):
        pass

    class LoggerClient:
        def __init__(self, logger):
            gpu.check_usage(logger._is_initialized, "the logger's base class was not initialized")
            self._logger = weakref.ref(logger)

        def _log_error(self, message):
            gpu.check_usage(self._logger(), "the logger was freed before its client")
            self._logger().log(ILogger.Severity.ERROR, message)

    class INetworkDefinition:
        __slots__ = ("_onnx_bytes",)

    class IBuilderConfig:
        __slots__ = ("num_compute_capabilities", "progress_monitor")

        def clear_flag(self, flag):
            gpu.check_usage(flag in api.BuilderFlag, "the flag does not exist")

        def set_compute_capability(self, compute_capability, index):
            is_valid = module_name == "tensorrt_rtx" and index < self.num_compute_capabilities
            gpu.check_usage(is_valid, "the compute capability index does not exist")
            return True

    class OnnxParser(LoggerClient):
        def __init__(self, network, logger):
            super().__init__(logger)
            self._network = network
            self.num_errors = 0

        def parse(self, model):
            try:
                onnx.checker.check_model(model, full_check=True)
            except Exception:
                self.num_errors = 1
            self._network._onnx_bytes = model
            return not self.num_errors

        def get_error(self, index):
            return "INVALID_GRAPH"

    class Builder(LoggerClient):
        def create_network(self, flags=0):
            is_strongly_typed = flags == 1 << api.NetworkDefinitionCreationFlag.STRONGLY_TYPED
            gpu.check_usage(is_strongly_typed, "the network is not strongly typed")
            return INetworkDefinition()

        def create_builder_config(self):
            return IBuilderConfig()

        def build_serialized_network(self, network, config):
            if not state.can_build_fp16 and FP16_MARKER in network._onnx_bytes:
                self._log_error("buildSerializedNetwork: no tactic")
                return None
            monitor = config.progress_monitor
            monitor.phase_start("all", None, _BUILD_STEP_COUNT)
            for step_index in range(_BUILD_STEP_COUNT):
                time.sleep(state.build_step_s)
                if not monitor.step_complete("all", step_index):
                    return None
            monitor.phase_finish("all")
            state.build_count += 1
            return memoryview(get_plan_header() + network._onnx_bytes)

    class ChildResource(CudaResource):
        def __init__(self, parent):
            super().__init__(gpu)
            parent._check_access()
            self._parent = weakref.ref(parent)

        def __del__(self):
            super().__del__()
            if not self._parent():
                gpu.violations.append(f"a {type(self).__name__} outlived the object that created it")

    class IRuntimeConfig:
        __slots__ = ("cuda_graph_strategy",)

    class IExecutionContext(ChildResource):
        def __init__(self, engine, runtime):
            super().__init__(engine)
            self._addresses = {}
            self._runtime = weakref.proxy(runtime)

        def set_tensor_address(self, name, memory):
            self._check_access()
            gpu.check_usage(type(memory) is int, "an address must be an int")
            self._addresses[name] = memory
            return name in self._parent()._shapes

        def execute_async_v3(self, stream_handle):
            self._check_access()
            # No local variable holds the engine, since a traceback would keep it alive.
            session = self._parent()._session
            shapes = self._parent()._shapes
            output_offset = self._parent()._output_offset
            gpu.check_usage(stream_handle in gpu.streams, "the stream handle is unknown")
            has_addresses = all(self._addresses.get(name) in gpu.device_memory for name in shapes)
            gpu.check_usage(has_addresses, "an address is unset")
            buffers = {name: gpu.device_memory[self._addresses[name]].view(np.float32) for name in shapes}
            gpu.check_usage(all(buffers[name].size >= np.prod(shapes[name]) for name in shapes), "a buffer is short")
            if not state.can_execute:
                self._runtime._log_error("enqueueV3: Cuda Runtime (out of memory)")
                return False

            def run_inference():
                state.run_count += 1
                tensors = {name: buffers[name].reshape(shapes[name]) for name in shapes}
                outputs = session.run(None, {info.name: tensors[info.name] for info in session.get_inputs()})
                for info, output in zip(session.get_outputs(), outputs, strict=True):
                    tensors[info.name][:] = output + output_offset

            gpu.streams[stream_handle]._check_access()
            gpu.streams[stream_handle]._pending_operations.append(run_inference)
            return True

    class ICudaEngine(ChildResource):
        def __init__(self, runtime, onnx_bytes):
            super().__init__(runtime)
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            self._session = onnxruntime.InferenceSession(onnx_bytes, options)
            self._output_offset = state.get_output_offset(onnx_bytes)
            tensor_infos = [*self._session.get_inputs(), *self._session.get_outputs()]
            self._shapes = {info.name: info.shape for info in tensor_infos}
            self.num_io_tensors = len(tensor_infos)

        def get_tensor_name(self, index):
            return list(self._shapes)[index]

        def get_tensor_mode(self, name):
            return api.TensorIOMode.INPUT if name == self.get_tensor_name(0) else api.TensorIOMode.OUTPUT

        def get_tensor_shape(self, name):
            return self._shapes[name]

        def get_tensor_dtype(self, name):
            return "float32"

        def create_runtime_config(self):
            return IRuntimeConfig()

        def create_execution_context(self, runtime_config=None):
            if not state.can_create_context:
                self._parent()._log_error("createExecutionContext: OutOfMemory")
                return None
            return IExecutionContext(self, self._parent())

    class Runtime(CudaResource, LoggerClient):
        def __init__(self, logger):
            LoggerClient.__init__(self, logger)
            if not state.can_start:
                self._log_error("CUDA driver version is insufficient for CUDA runtime version")
                raise TypeError("pybind11::init(): factory function returned nullptr")
            CudaResource.__init__(self, gpu)

        def deserialize_cuda_engine(self, serialized_engine):
            header = get_plan_header()
            gpu.check_usage(serialized_engine.startswith(header), "a plan of another version or GPU was loaded")
            if not state.can_deserialize:
                self._log_error("deserializeCudaEngine: Serialization assertion failed")
                return None
            return ICudaEngine(self, serialized_engine.removeprefix(header))

    api = ModuleType(module_name)
    api.__version__ = version
    api.__spec__ = ModuleSpec(module_name, None)
    api.nptype = np.dtype
    api.BuilderFlag = enum.Enum("BuilderFlag", "TF32")
    api.TensorIOMode = enum.Enum("TensorIOMode", "NONE INPUT OUTPUT")
    api.NetworkDefinitionCreationFlag = enum.IntEnum("NetworkDefinitionCreationFlag", {"STRONGLY_TYPED": 1})
    if module_name == "tensorrt_rtx":
        api.ComputeCapability = enum.Enum("ComputeCapability", "CURRENT SM75 SM89")
        api.CudaGraphStrategy = enum.Enum("CudaGraphStrategy", "DISABLED WHOLE_GRAPH_CAPTURE")
    builder_classes = (Builder, IBuilderConfig, ILogger, IProgressMonitor, OnnxParser)
    runtime_classes = (ICudaEngine, IExecutionContext, IRuntimeConfig, Runtime)
    for member in (*builder_classes, *runtime_classes):
        setattr(api, member.__name__, member)
    return api

"""The CPU backend, which uses ONNX Runtime."""

import os
from typing import override

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads it once, on import

import numpy as np
import onnxruntime

from .base import Engine, EngineError
from .model import Model

_LOG_SEVERITY_FATAL = 4
_INPUT_RANK = 4


class OnnxRuntimeEngine(Engine):
    """A model in a single-threaded ONNX Runtime session."""

    def __init__(self, model: Model) -> None:
        onnxruntime.disable_telemetry_events()  # in case the application imported ONNX Runtime first
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # for networks this small, a thread pool costs more than it saves
        options.log_severity_level = _LOG_SEVERITY_FATAL
        onnx_bytes = model.read_onnx()
        try:
            self._session = onnxruntime.InferenceSession(onnx_bytes, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no narrower common base class
            raise EngineError(f"The model in {model.directory} cannot be loaded: {error}") from error
        if not _has_supported_signature(self._session):
            raise EngineError(
                f"The model in {model.directory} cannot be used.",
                "It needs one float32 input of fixed shape (batch, channels, height, width), and float32 outputs.",
            )
        (model_input,) = self._session.get_inputs()
        self.input_shape = tuple(model_input.shape)
        self._input_name = model_input.name
        self._output_names = [output.name for output in self._session.get_outputs()]

    @override
    def run(self, pixels: np.ndarray) -> list[np.ndarray]:
        return self._session.run(self._output_names, {self._input_name: pixels})  # pyright: ignore[reportReturnType]

    @override
    def close(self) -> None:
        del self._session


def _has_supported_signature(session: onnxruntime.InferenceSession) -> bool:
    inputs = session.get_inputs()
    if len(inputs) != 1:
        return False
    shape = inputs[0].shape
    is_shape_fixed = len(shape) == _INPUT_RANK and all(isinstance(size, int) for size in shape)
    return is_shape_fixed and all(tensor.type == "tensor(float)" for tensor in (*inputs, *session.get_outputs()))

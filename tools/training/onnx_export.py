"""Write a trained network as a model directory."""

import logging
import tempfile
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
import torch
from msgspec.structs import replace
from onnx import helper, numpy_helper
from torch import nn
from torch.nn import functional

from ...engines import EngineError, Model, open_engine
from ...engines.common.atomic_files import write_all_atomically
from ...engines.common.errors import TrainingError
from ...engines.model import ONNX_FILE_NAME
from ...engines.model_card import CARD_FILE_NAME, ModelCard, encode_model_card
from .loop import Recipe

_OPSET_VERSION = 18
_MIN_FP16_TENSOR_SIZE = 4096  # a smaller tensor saves too few bytes to justify its rounding error
_MAX_FP16_MAGNITUDE = 6e4
_FP32_TOLERANCE = 5e-3
_FP16_TOLERANCE = 0.05


def write_model_directory(directory: Path, card: ModelCard, files: Mapping[str, bytes] | None = None) -> None:
    """Write `card` and `files` (contents by file name) to `directory`. If a write fails, no file is replaced."""
    contents = {**(files or {}), CARD_FILE_NAME: encode_model_card(card)}
    write_all_atomically({directory / name: content for name, content in contents.items()})


def _create_test_input(shape: tuple[int, ...]) -> torch.Tensor:
    """Return a smooth random image with values from 0 to 255."""
    coarse = 255 * torch.rand((*shape[:2], 12, 12), generator=torch.Generator().manual_seed(0))
    return functional.interpolate(coarse, shape[2:], mode="bilinear")


def _convert_to_onnx(network: nn.Module, pixels: torch.Tensor, output_names: tuple[str, ...]) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # raised by PyTorch's internals
        program = torch.onnx.export(
            network,
            (pixels,),
            input_names=["pixels"],
            output_names=output_names,
            opset_version=_OPSET_VERSION,
            verbose=False,
        )
    assert program is not None
    proto = program.model_proto
    graph = proto.graph
    for element in (proto, graph, *graph.node, *graph.value_info, *graph.input, *graph.output, *graph.initializer):
        del element.metadata_props[:]  # stack traces, which contain paths of the training machine
    return proto


def _store_weights_as_fp16(graph: onnx.GraphProto) -> None:
    """Store the large tensors of `graph` in FP16. An engine casts them back once, when it loads the model."""
    for tensor in graph.initializer:
        name = tensor.name
        weights = numpy_helper.to_array(tensor)
        is_large_fp32 = weights.dtype == np.float32 and weights.size >= _MIN_FP16_TENSOR_SIZE
        if is_large_fp32 and abs(weights).max() < _MAX_FP16_MAGNITUDE:
            tensor.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), f"{name}/stored"))
            graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))


def _check_outputs(
    content: bytes, pixels: torch.Tensor, expected_outputs: tuple[torch.Tensor, ...], tolerance: float
) -> None:
    """Raise `TrainingError` unless the ONNX model in `content` maps `pixels` to `expected_outputs`."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, ONNX_FILE_NAME).write_bytes(content)
        with open_engine(Model(Path(directory)), "cpu") as engine:
            outputs = engine.run(pixels.numpy())
    for actual, expected in zip(outputs, expected_outputs, strict=True):
        if not np.allclose(actual, expected.numpy(), atol=tolerance, rtol=tolerance / 5):
            raise TrainingError(
                f"The exported model's output differs from PyTorch's by more than {tolerance:g}, so it is not written."
            )


def export_model(
    recipe: Recipe,
    output_directory: Path,
    card: ModelCard,
    *,
    compact: bool = False,
    extra_files: Mapping[str, bytes] | None = None,
) -> None:
    """Write `recipe.network` to `output_directory` as ONNX, with its card.

    Args:
        recipe: The recipe with the trained network.
        output_directory: The model directory to write.
        card: The model card, to which the input shape and the output names are added.
        compact: Store the large tensors in FP16, which halves the file, unless that changes the outputs too much.
        extra_files: The contents of further files of the model, by file name.

    Raises:
        TrainingError: ONNX Runtime's outputs differ from PyTorch's. Nothing is written.
    """
    network = recipe.network.eval().to("cpu", memory_format=torch.contiguous_format)  # pyright: ignore[reportCallIssue]
    network = recipe.wrap_for_export(network).eval()
    pixels = _create_test_input(recipe.input_shape)
    with torch.no_grad():
        expected_outputs = network(pixels)
    proto = _convert_to_onnx(network, pixels, recipe.output_names)
    content = proto.SerializeToString()
    _check_outputs(content, pixels, expected_outputs, _FP32_TOLERANCE)
    if compact:
        _store_weights_as_fp16(proto.graph)
        compact_content = proto.SerializeToString()
        with suppress(EngineError, TrainingError):  # a network that is sensitive to the rounding stays in FP32
            _check_outputs(compact_content, pixels, expected_outputs, _FP16_TOLERANCE)
            content = compact_content
    card = replace(card, input_shape=recipe.input_shape, output_names=recipe.output_names)
    write_model_directory(output_directory, card, {ONNX_FILE_NAME: content, **(extra_files or {})})

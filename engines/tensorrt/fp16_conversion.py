"""Convert an ONNX graph to mixed precision, since a strongly typed TensorRT network uses the types in the graph.

Only the backbone is converted, from the first convolution up to the last ones. The input normalization and the heads
stay in FP32, because FP16 has a resolution of 0.125 above 128, which is too coarse for coordinates.
"""

from collections.abc import Iterable

import numpy as np
import onnx
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

# Means, normalizations and softmaxes accumulate many values, so they stay in FP32 even inside the backbone.
_FP16_OPERATORS = {
    "Add",
    "AveragePool",
    "Clip",
    "Concat",
    "Conv",
    "HardSigmoid",
    "HardSwish",
    "MaxPool",
    "Mul",
    "Relu",
    "Resize",
    "Sigmoid",
}
_FP16_MAX = np.finfo(np.float16).max


def convert_to_fp16(onnx_bytes: bytes) -> bytes:
    """Return the model with its backbone in FP16. Its inputs and outputs stay in FP32."""
    model = onnx.shape_inference.infer_shapes(onnx.load_from_string(onnx_bytes))
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = _convert_nodes(graph, weights)

    used_names = {name for node in nodes for name in node.input} | {output.name for output in graph.output}
    nodes = [node for node in nodes if node.op_type != "Cast" or node.output[0] in used_names]
    initializers = [tensor for tensor in graph.initializer if tensor.name in used_names]
    inputs = [value for value in graph.input if value.name not in weights]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, inputs, graph.output, initializers))
    return model.SerializeToString()


def _convert_nodes(graph: GraphProto, weights: dict[str, np.ndarray]) -> list[NodeProto]:
    """Return the nodes with casts around each FP16 node, and add the FP16 weights to `graph`. Some casts are unused."""
    overflowing_names = {name for name, array in weights.items() if np.abs(array).max(initial=0) > _FP16_MAX}
    backbone_names = _find_backbone_tensors(graph)
    nodes: list[NodeProto] = []
    fp16_names: dict[str, str] = {}

    def get_fp16_name(name: str) -> str:
        if name and name not in fp16_names:  # an omitted optional input has an empty name
            fp16_names[name] = f"{name}/half"
            if name in weights:
                graph.initializer.append(numpy_helper.from_array(weights[name].astype(np.float16), fp16_names[name]))
            else:
                nodes.append(helper.make_node("Cast", [name], [fp16_names[name]], to=TensorProto.FLOAT16))
        return fp16_names.get(name, name)

    for node in graph.node:
        is_convertible = (
            node.op_type in _FP16_OPERATORS
            and backbone_names.issuperset(node.output)
            and overflowing_names.isdisjoint(node.input)
        )
        if not is_convertible:
            nodes.append(node)
            continue
        input_count = 1 if node.op_type == "Resize" else len(node.input)  # the scales of a Resize are always FP32
        for index in range(input_count):
            node.input[index] = get_fp16_name(node.input[index])
        output_name = node.output[0]
        fp16_names[output_name] = f"{output_name}/half"
        node.output[0] = fp16_names[output_name]
        nodes += [node, helper.make_node("Cast", [node.output[0]], [output_name], to=TensorProto.FLOAT)]
    return nodes


def _find_backbone_tensors(graph: GraphProto) -> set[str]:
    """Return the names of the float tensors that are both downstream and upstream of a convolution."""
    float_names = {value.name for value in graph.value_info if value.type.tensor_type.elem_type == TensorProto.FLOAT}
    downstream_names = _trace_from_convolutions((node, node.input, node.output) for node in graph.node)
    upstream_names = _trace_from_convolutions((node, node.output, node.input) for node in reversed(graph.node))
    return float_names & downstream_names & upstream_names


def _trace_from_convolutions(edges: Iterable[tuple[NodeProto, Iterable[str], Iterable[str]]]) -> set[str]:
    """Return the tensors reachable from a convolution, given (node, sources, targets) in topological order."""
    reachable_names: set[str] = set()
    for node, source_names, target_names in edges:
        if node.op_type == "Conv" or reachable_names.intersection(source_names):
            reachable_names.update(target_names)
    return reachable_names - {""}

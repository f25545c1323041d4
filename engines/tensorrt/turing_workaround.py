"""Rewrite matrix products as sums, because TensorRT-RTX rejects FP32 products on Turing GPUs (GTX 16, RTX 20)."""

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

_AXIS_NAMES = {axis: f"turing/{axis}" for axis in (-1, -2, -3)}
_GEMM_DEFAULTS = {"alpha": 1, "beta": 1, "transA": 0}


def replace_matrix_products(onnx_bytes: bytes) -> bytes:
    """Return the model with each Gemm and MatMul replaced by a broadcast multiplication and a ReduceSum."""
    model = onnx.load_from_string(onnx_bytes)
    graph = model.graph
    nodes: list[NodeProto] = []
    for node in graph.node:
        nodes += _expand_matrix_product(node) if node.op_type in ("Gemm", "MatMul") else [node]
    axes = [numpy_helper.from_array(np.array([axis], np.int64), name) for axis, name in _AXIS_NAMES.items()]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, [*graph.initializer, *axes]))
    return model.SerializeToString()


def _expand_matrix_product(node: NodeProto) -> list[NodeProto]:
    """Return nodes that multiply (..., M, K, 1) by (..., 1, K, N) and sum over K.

    If the second operand is transposed, they multiply (..., M, 1, K) by (..., 1, N, K) instead. A Gemm with a scale
    factor or a transposed first operand is returned unchanged.
    """
    attributes = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
    is_transposed = attributes.pop("transB", 0)
    if any(value != _GEMM_DEFAULTS.get(name) for name, value in attributes.items()):
        return [node]
    first, second, *bias = node.input
    output = node.output[0]
    broadcast_axis = _AXIS_NAMES[-2 if is_transposed else -1]
    reduction_axis = _AXIS_NAMES[-1 if is_transposed else -2]
    return [
        helper.make_node("Unsqueeze", [first, broadcast_axis], [f"{output}/first"]),
        helper.make_node("Unsqueeze", [second, _AXIS_NAMES[-3]], [f"{output}/second"]),
        helper.make_node("Mul", [f"{output}/first", f"{output}/second"], [f"{output}/terms"]),
        helper.make_node("ReduceSum", [f"{output}/terms", reduction_axis], [f"{output}/sum"], keepdims=0),
        helper.make_node("Add" if bias else "Identity", [f"{output}/sum", *bias], [output]),
    ]

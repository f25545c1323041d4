"""Initialize a network from an exported model, so that training continues from shipped weights."""

import itertools
from collections.abc import Iterator

import onnx
import torch
from onnx import numpy_helper
from torch import nn

from ...engines import Model

_NORM_TYPES = (nn.BatchNorm1d, nn.BatchNorm2d)


def _read_layers(model: Model) -> Iterator[list[torch.Tensor]]:
    """Yield the weight and the bias of each convolution and dense layer, in the order of the graph."""
    graph = onnx.load_from_string(model.read_onnx()).graph
    constants = {tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type in ("Conv", "Gemm"):
            yield [constants[name] for name in node.input[1:]]


@torch.no_grad()
def load_exported_weights(network: nn.Module, model: Model, pixels: torch.Tensor) -> int:
    """Copy the leading layers of `model` into `network` while their shapes match, and return their number.

    `network` must define its layers in the order in which it runs them. Export folds each batch normalization into the
    layer before it, so each is rebuilt from the statistics on `pixels`, to compute what the folded layer does.
    """
    modules = [module for module in network.modules() if not list(module.children())]
    layers = [pair for pair in itertools.pairwise([*modules, None]) if isinstance(pair[0], nn.Conv2d | nn.Linear)]
    biases: dict[nn.Module, torch.Tensor] = {}
    layer_count = 0
    for (layer, successor), (weight, *bias) in zip(layers, _read_layers(model), strict=False):
        assert isinstance(layer, nn.Conv2d | nn.Linear)
        if weight.shape != layer.weight.shape or not bias:
            break
        layer.weight.copy_(weight)
        if isinstance(successor, _NORM_TYPES):
            biases[successor] = bias[0].to(pixels.device)
        elif layer.bias is not None:
            layer.bias.copy_(bias[0])
        layer_count += 1

    def rebuild_norm(norm: nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        assert isinstance(norm, _NORM_TYPES)
        variance, mean = torch.var_mean(inputs[0].transpose(0, 1).flatten(1), dim=1)
        norm.running_mean = mean
        norm.running_var = variance
        norm.weight.copy_((variance + norm.eps).sqrt())
        norm.bias.copy_(mean + biases[norm])

    hooks = [norm.register_forward_pre_hook(rebuild_norm) for norm in biases]
    network.to(pixels.device).eval()(pixels)
    for hook in hooks:
        hook.remove()
    return layer_count

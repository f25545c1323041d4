"""A PyTorch network behind the `Engine` interface."""

from typing import override

import numpy as np
import torch
from torch import nn

from ...engines import Engine


class TorchEngine(Engine):
    """An engine that runs on the network's device. A run includes the copies to and from it, as with TensorRT."""

    def __init__(self, network: nn.Module, input_shape: tuple[int, ...]) -> None:
        self._network = network
        self._device = next(network.parameters()).device
        self.input_shape = input_shape

    @override
    def run(self, pixels: np.ndarray) -> list[np.ndarray]:
        with torch.inference_mode():
            return [output.cpu().numpy() for output in self._network(torch.from_numpy(pixels).to(self._device))]

    @override
    def close(self) -> None:
        del self._network

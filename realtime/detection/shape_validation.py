"""The check that a user's network has the input and outputs that its model card describes."""

from collections.abc import Sequence

import numpy as np

from ...engines import Engine, EngineError, Model


def validate_network_shapes(
    model: Model, network: Engine, channel_counts: Sequence[int], stride: int, remedy: str
) -> None:
    """Run `network` once, and check that it maps one color image to feature maps of the expected shapes.

    Args:
        model: The model that `network` was opened from.
        network: The open engine.
        channel_counts: The expected number of channels of each output.
        stride: The input pixels per cell of each output.
        remedy: The last sentence of the error message.

    Raises:
        EngineError: The input or an output has another shape.
    """
    output_shapes = [output.shape for output in network.run(np.zeros(network.input_shape, np.float32))]
    grid_shape = [length // stride for length in network.input_shape[2:]]
    expected_shapes = [(1, channel_count, *grid_shape) for channel_count in channel_counts]
    if network.input_shape[:2] != (1, 3) or output_shapes != expected_shapes:
        raise EngineError(
            f"The network in {model.directory} is not the one that its card describes: expected an input of shape "
            f"(1, 3, height, width) and outputs {expected_shapes}; got {network.input_shape} and {output_shapes}.",
            remedy,
        )

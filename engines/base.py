"""The interface that every inference backend implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np

from .common.errors import EyecontactError


class EngineError(EyecontactError):
    """A model cannot be loaded or run. The message can be shown to a user.

    Attributes:
        cause: The sentence that says what failed.
        fix: The sentence that says what to do about it, or an empty string.
    """

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause} {fix}".strip())
        self.cause = cause
        self.fix = fix


class Engine(ABC):
    """One loaded model, which must be opened, run and closed on the same thread.

    An engine is a context manager that closes itself on exit.

    Attributes:
        input_shape: The fixed shape of the input, (batch, channels, height, width).
        device: "CPU" or "GPU".
    """

    input_shape: tuple[int, ...]
    device = "CPU"

    @abstractmethod
    def run(self, pixels: np.ndarray) -> list[np.ndarray]:
        """Run one forward pass.

        Args:
            pixels: A float32 array of shape `input_shape`.

        Returns:
            One array per model output. Later calls do not overwrite them.

        Raises:
            EngineError: The device failed.
        """

    def run_many(self, inputs: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
        """Run one forward pass per input. A backend may override this to submit them as a batch.

        Args:
            inputs: Independent float32 arrays, each of shape `input_shape`.

        Returns:
            The result of `run` for each input, in order.

        Raises:
            EngineError: The device failed.
        """
        return [self.run(pixels) for pixels in inputs]

    @abstractmethod
    def close(self) -> None:
        """Release the model and its buffers."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

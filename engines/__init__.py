"""Run ONNX models on the CPU or on an NVIDIA GPU. Engines map tensors to tensors, and do no pre- or post-processing.

The exports are imported on first use, so that the command line can import `common.errors` without loading NumPy.
"""

from typing import TYPE_CHECKING

from .common.lazy_exports import install_lazy_exports

if TYPE_CHECKING:
    from .base import Engine, EngineError
    from .common.errors import EyecontactError
    from .defaults import ENGINE_NAMES
    from .factory import open_engine
    from .model import Model

__all__ = ["ENGINE_NAMES", "Engine", "EngineError", "EyecontactError", "Model", "open_engine"]

install_lazy_exports(__name__, (".defaults", ".common.errors", ".base", ".model", ".factory"))

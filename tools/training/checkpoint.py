"""The state of a training run, and its checkpoint file."""

import io
import logging
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn

from ...engines.common.atomic_files import write_atomically
from ...engines.common.errors import TrainingError

log = logging.getLogger(__name__)


@dataclass
class TrainingState:
    """Everything that a checkpoint holds. The dictionary keys in `load` and `save` are the file format."""

    network: nn.Module
    optimizer: torch.optim.Optimizer
    elapsed_s: float = 0.0
    sample_count: int = 0

    def load(self, path: Path) -> None:
        """Restore the state from the checkpoint at `path`, without executing any code in it."""
        try:
            checkpoint = torch.load(path, "cpu", weights_only=True)
            self.network.load_state_dict(checkpoint["network"])
            self.optimizer.load_state_dict(checkpoint["optimiser"])
            self.elapsed_s = float(checkpoint["spent_s"])
            self.sample_count = int(checkpoint["seen"])
        except Exception as error:  # PyTorch's reader can raise any type of exception for an invalid file
            raise TrainingError(f"{path} is not a checkpoint of this training run. Delete it to restart.") from error
        log.info("Resuming from %s, after %.1f minutes.", path, self.elapsed_s / 60)

    def save(self, path: Path) -> None:
        """Write the state to `path` atomically."""
        checkpoint = {
            "network": self.network.state_dict(),
            "optimiser": self.optimizer.state_dict(),
            "spent_s": self.elapsed_s,
            "seen": self.sample_count,
        }
        buffer = io.BytesIO()
        torch.save(checkpoint, buffer)
        write_atomically(path, buffer.getvalue())

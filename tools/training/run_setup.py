"""What a trainer needs before the loop starts: an output directory, a device, threads and a checkpoint path."""

import ctypes
import logging
import platform
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import cv2
import torch

from ...engines.common.atomic_files import can_create_file
from ...engines.common.errors import TrainingError
from ...engines.common.hashing import compute_digest
from ...engines.common.parameters import format_parameter
from ...engines.model import ONNX_FILE_NAME
from ...engines.model_card import CARD_FILE_NAME
from .config import TrainingConfig
from .data_loader import MapFunction

log = logging.getLogger(__name__)

# Parameters of `mallopt`, from glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_MALLOC_THRESHOLD_BYTES = 2**30
_CHECKPOINT_DIGEST_LENGTH = 8


def check_output_directory(output_directory: Path, overwrite: bool) -> None:
    """Raise `TrainingError` if `output_directory` is not writable, or holds a model and `overwrite` is false."""
    if not can_create_file(output_directory / ONNX_FILE_NAME):
        raise TrainingError(
            f"A model directory cannot be created at {output_directory}. "
            f"Choose another path with {format_parameter('output_directory')}."
        )
    if not overwrite and any((output_directory / name).exists() for name in (ONNX_FILE_NAME, CARD_FILE_NAME)):
        raise TrainingError(
            f"{output_directory} already holds a model. "
            f"Choose another directory, or add {format_parameter('overwrite', True)}."
        )


def configure_process(thread_count: int) -> None:
    """Seed PyTorch, and tune this process for training on `thread_count` threads."""
    torch.manual_seed(0)
    # Denormal weights slow a CPU several times over. Threads that start later inherit the setting.
    torch.set_flush_denormal(True)
    torch.set_num_threads(thread_count)
    cv2.setNumThreads(1)
    if platform.libc_ver()[0] == "glibc":
        # By default, glibc returns each step's memory to the system and maps it again, which is 25% slower.
        for parameter in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(parameter, _MALLOC_THRESHOLD_BYTES)


def prepare_device(config: TrainingConfig) -> torch.device:
    """Configure the process for `config.threads`, and return the device that `config.device` selects."""
    gpu = torch.accelerator.current_accelerator(check_available=True)
    if config.device == "gpu" and not gpu:
        raise TrainingError(f"PyTorch finds no GPU. Use {format_parameter('device', 'cpu')} to train on the CPU.")
    configure_process(config.threads or torch.get_num_threads())
    return gpu if gpu and config.device != "cpu" else torch.device("cpu")


@contextmanager
def open_thread_map(thread_count: int) -> Iterator[MapFunction]:
    """Yield a `map` function that runs on `thread_count` threads. With 1, it runs on the calling thread."""
    with ThreadPoolExecutor(thread_count) as executor:
        yield executor.map if thread_count > 1 else map


def derive_checkpoint_path(output_directory: Path, run_key: str, weights_path: Path | None) -> Path:
    """Return a checkpoint path in `output_directory` that is specific to one training run.

    The name is a digest of `run_key`, which must describe the data and options that the run depends on, and of the
    initial weights in `weights_path`. A warning is logged if the directory holds only checkpoints of other runs.
    """
    weights = weights_path.read_bytes() if weights_path else b""
    digest = compute_digest(run_key.encode(), weights, length=_CHECKPOINT_DIGEST_LENGTH)
    checkpoint_path = output_directory / f"checkpoint-{digest}.pt"
    if not checkpoint_path.exists() and any(output_directory.glob("checkpoint-*.pt")):
        log.warning(
            "Starting a new run: the checkpoint in %s is for other labels or settings. It is left there.",
            output_directory,
        )
    return checkpoint_path

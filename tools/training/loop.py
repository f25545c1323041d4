"""The training loop of all networks. It runs for a time budget and writes checkpoints."""

import copy
import logging
import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from ...engines.model_card import ModelCard
from .checkpoint import TrainingState
from .data_loader import Batch, BatchSampleFunction, stream_batches

log = logging.getLogger(__name__)

CHECKPOINT_INTERVAL_RANGE_S = (30, 300)  # the interval is a tenth of the time budget, clamped to this range
_INITIAL_LEARNING_RATE_FACTOR = 0.05
_WARMUP_FRACTION = 0.02
_DECAY_FRACTION = 0.6
_BATCH_NORM_MOMENTUM = 0.1
_MAX_GRADIENT_NORM = 5
_LOSS_SMOOTHING = 0.02  # the weight of the newest step in the reported moving average
_METRIC_DECIMALS = 4

type StepCallback = Callable[[float, dict[str, float]], object]  # receives the elapsed seconds and the smoothed losses

create_adamw = partial(torch.optim.AdamW, betas=(0.9, 0.99), fused=True)


def ignore_step(elapsed_s: float, losses: dict[str, float]) -> None:
    """Do nothing. This is the default `StepCallback`."""


@dataclass
class Recipe:
    """Everything that is specific to training one model.

    Attributes:
        network: Maps a batch's "pixels" to a tuple of tensors.
        sample_batch: Returns a random training batch.
        compute_losses: Returns the named terms of the loss, given the network's outputs and the batch.
        validate: Returns the validation metrics of a network that is on the CPU.
        input_shape: The shape (batch, channels, height, width) of the exported model's input.
        output_names: The names of the exported model's outputs.
        learning_rate: The peak of the learning rate schedule.
        card: The fields of the model card that describe how to run and decode the model.
        weight_decay: Applied to the parameters with more than one dimension.
        wrap_for_export: Returns the module to export, whose outputs are `output_names`.
        mine_hard_examples: Updates the training data, given the network on the CPU.
        mining_fractions: The fractions of the time budget after which `mine_hard_examples` runs.
        create_optimizer: Returns the optimizer for a list of parameter groups.
    """

    network: nn.Module
    sample_batch: BatchSampleFunction
    compute_losses: Callable[[tuple[torch.Tensor, ...], Batch], dict[str, torch.Tensor]]
    validate: Callable[[nn.Module], dict[str, float]]
    input_shape: tuple[int, int, int, int]
    output_names: tuple[str, ...]
    learning_rate: float
    card: ModelCard = field(default_factory=ModelCard)
    weight_decay: float = 0.03
    wrap_for_export: Callable[[nn.Module], nn.Module] = lambda network: network
    mine_hard_examples: Callable[[nn.Module], None] | None = None
    mining_fractions: tuple[float, ...] = ()
    create_optimizer: Callable[[list[dict[str, Any]]], torch.optim.Optimizer] = create_adamw


def round_metrics(metrics: Mapping[str, float]) -> dict[str, float]:
    """Return `metrics` at the precision that a model card stores."""
    return {name: round(float(value), _METRIC_DECIMALS) for name, value in metrics.items()}


def format_metrics(metrics: Mapping[str, float]) -> str:
    """Return `metrics` as text for a log message."""
    return ", ".join(f"{name} {value:.3f}" for name, value in metrics.items()) or "none"


def _group_parameters(network: nn.Module, weight_decay: float) -> list[dict[str, Any]]:
    """Return the optimizer's parameter groups: the weights, which decay, and the biases and scales, which do not."""
    parameters = list(network.parameters())
    return [
        {"params": [parameter for parameter in parameters if parameter.ndim > 1], "weight_decay": weight_decay},
        {"params": [parameter for parameter in parameters if parameter.ndim <= 1], "weight_decay": 0.0},
    ]


def _compute_learning_rate_factor(progress: float) -> float:
    """Return the schedule's value at `progress` (0 to 1): a linear warmup, a plateau, and a linear decay to 0."""
    return min(_INITIAL_LEARNING_RATE_FACTOR + progress / _WARMUP_FRACTION, 1, (1 - progress) / _DECAY_FRACTION)


def _run_training_step(
    recipe: Recipe, optimizer: torch.optim.Optimizer, batch: Batch, progress: float
) -> dict[str, float]:
    """Update the weights on `batch`, unless the gradient is not finite, and return the losses."""
    for group in optimizer.param_groups:
        group["lr"] = recipe.learning_rate * _compute_learning_rate_factor(progress)
    # Smaller crops train faster, but their batch statistics differ from those at the inference size.
    has_inference_size = batch["pixels"].shape[1:] == recipe.input_shape[1:]
    for module in recipe.network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = _BATCH_NORM_MOMENTUM if has_inference_size else 0.0
    outputs = recipe.network(batch["pixels"].contiguous(memory_format=torch.channels_last))
    losses = recipe.compute_losses(outputs, batch)
    optimizer.zero_grad()
    loss_values = torch.stack(list(losses.values()))
    loss_values.sum().backward()
    gradient_norm = nn.utils.clip_grad_norm_(recipe.network.parameters(), _MAX_GRADIENT_NORM)
    if math.isfinite(gradient_norm):
        optimizer.step()
    return dict(zip(losses, loss_values.tolist(), strict=True))


def _train_interval(
    recipe: Recipe,
    state: TrainingState,
    batches: Iterator[Batch],
    device: torch.device | str,
    budget_s: float,
    on_step: StepCallback,
) -> dict[str, float]:
    """Train until the next checkpoint is due, and return the smoothed losses."""
    interval_s = np.clip(budget_s / 10, *CHECKPOINT_INTERVAL_RANGE_S)
    stop_s = min(state.elapsed_s + interval_s, budget_s)
    state.network.train()
    clock_origin_s = time.monotonic() - state.elapsed_s
    smoothed_losses: dict[str, float] = {}
    while state.elapsed_s < stop_s:
        batch = {key: tensor.to(device) for key, tensor in next(batches).items()}
        losses = _run_training_step(recipe, state.optimizer, batch, state.elapsed_s / budget_s)
        state.elapsed_s = time.monotonic() - clock_origin_s
        state.sample_count += len(batch["pixels"])
        smoothed_losses = {
            name: (1 - _LOSS_SMOOTHING) * smoothed_losses.get(name, loss) + _LOSS_SMOOTHING * loss
            for name, loss in losses.items()
        }
        on_step(state.elapsed_s, smoothed_losses)
    return smoothed_losses


def _prepare_for_evaluation(network: nn.Module) -> nn.Module:
    """Return `network` in evaluation mode on the CPU. A network on another device is copied."""
    if not next(network.parameters()).is_cpu:
        network = copy.deepcopy(network).cpu()
    return network.eval()


def train_network(
    recipe: Recipe,
    minutes: float,
    checkpoint_path: Path,
    device: torch.device | str = "cpu",
    on_step: StepCallback = ignore_step,
    worker_count: int = 0,
) -> dict[str, float]:
    """Train `recipe.network` until `minutes` have elapsed in total, resuming from `checkpoint_path` if it exists.

    The checkpoint is written periodically, and whenever training ends, even by an exception. `worker_count` is the
    number of processes that sample batches; with 0, this process does.

    Returns:
        The last validation metrics, and the number of samples trained on as "examples".
    """
    network = recipe.network.to(device, memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]
    state = TrainingState(network, recipe.create_optimizer(_group_parameters(network, recipe.weight_decay)))
    if checkpoint_path.exists():
        state.load(checkpoint_path)
        torch.manual_seed(state.sample_count)  # otherwise the batches that PyTorch samples would repeat
    budget_s = 60 * minutes
    batches = None
    mining_count = 0
    while True:
        due_count = sum(fraction * budget_s <= state.elapsed_s < budget_s for fraction in recipe.mining_fractions)
        if recipe.mine_hard_examples and due_count > mining_count:
            with torch.no_grad():
                recipe.mine_hard_examples(_prepare_for_evaluation(network))
            mining_count = due_count
            batches = None  # the workers hold a snapshot of the old data
        if batches is None:
            batches = stream_batches(recipe.sample_batch, state.sample_count, worker_count)
        try:
            losses = _train_interval(recipe, state, batches, device, budget_s, on_step)
        finally:
            state.save(checkpoint_path)
        with torch.no_grad():
            metrics = round_metrics(recipe.validate(_prepare_for_evaluation(network)))
        log.info(
            "%.1f min, %d examples. Loss: %s. Validation: %s.",
            state.elapsed_s / 60,
            state.sample_count,
            format_metrics(losses),
            format_metrics(metrics),
        )
        if state.elapsed_s >= budget_s:
            return {**metrics, "examples": state.sample_count}

"""Train a keypoint network on a project's labeled frames, and export it as a model directory."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from ....engines import Model
from ....engines.common.errors import TrainingError
from ....engines.model_card import KEYPOINT_KIND, ModelCard
from ....realtime.keypoints.estimator import KeypointEstimator
from ....realtime.keypoints.subject_spec import load_subject_spec
from ...evaluation.pose import predict_poses
from ...evaluation.pose_metrics import compute_pose_metrics
from ...keypoints.dataset import KeypointSample, load_samples
from ...keypoints.project import Project
from ..backbones import fetch_backbone_weights
from ..loop import Recipe, StepCallback, create_adamw, format_metrics, ignore_step, train_network
from ..onnx_export import export_model
from ..run_setup import check_output_directory, derive_checkpoint_path, open_thread_map, prepare_device
from ..torch_engine import TorchEngine
from .batch_sampler import KeypointBatchSampler
from .config import ARCHITECTURES, KeypointTrainingConfig
from .losses import LOSS_FUNCTIONS
from .model_spec import KeypointModelSpec, derive_model_spec
from .networks import WEIGHTS_FILE_NAME, KeypointNet, create_network, load_weights, serialize_weights
from .run_key import format_run_key

log = logging.getLogger(__name__)
_OPTIMIZER_FACTORIES = {"adamw": create_adamw, "rmsprop": torch.optim.RMSprop}
_MAX_VALIDATION_COUNT = 50
_MIN_EXPECTED_DETECTION_RATE = 0.8


class DataSplit(NamedTuple):
    """The samples to train on, and those that are held out for validation."""

    training: Sequence[KeypointSample]
    validation: Sequence[KeypointSample]


class FitResult(NamedTuple):
    """A finished optimization."""

    recipe: Recipe  # with the trained network
    metrics: dict[str, float]  # on the validation samples, by the keys of the model card
    crop_count: float  # the number of crops trained on
    checkpoint_path: Path


def _split_samples(samples: list[KeypointSample], validation_fraction: float, base_card: ModelCard) -> DataSplit:
    """Never hold out a sample that the base model trained on, and prefer those that it held out."""
    usable_digests = {sample.digest for sample in samples if sample.visible.any()}
    candidate_digests = (usable_digests & set(base_card.held_out_digests)) or usable_digests
    validation_count = min(int(validation_fraction * len(usable_digests)), _MAX_VALIDATION_COUNT)
    validation_digests = set(sorted(candidate_digests - set(base_card.trained_digests))[:validation_count])
    return DataSplit(
        training=[sample for sample in samples if sample.digest not in validation_digests],
        validation=[sample for sample in samples if sample.digest in validation_digests],
    )


def create_estimator(network: nn.Module, spec: KeypointModelSpec) -> KeypointEstimator:
    """Return the estimator that is used at inference, running `network` in PyTorch."""
    return KeypointEstimator(spec.subject, TorchEngine(network.eval(), spec.input_shape))


def _validate_network(
    network: nn.Module, spec: KeypointModelSpec, samples: Sequence[KeypointSample]
) -> dict[str, float]:
    if not samples:
        return {}
    instances = predict_poses(samples, create_estimator(network, spec))
    overall = compute_pose_metrics(samples, instances, spec.subject.skeleton.points).overall
    metrics = {"answered": overall.detection_rate, "mean_px": overall.mean_px, "within_5_px": overall.pck[5]}
    return {name: value for name, value in metrics.items() if value is not None}


def _initialize_network(
    config: KeypointTrainingConfig, keypoint_names: Sequence[str]
) -> tuple[KeypointNet, Path | None]:
    """Return the network, and the file that its initial weights were loaded from."""
    weights_path = None
    if config.pretrained and config.architecture in ARCHITECTURES and not config.start_from:
        weights_path = config.weights or fetch_backbone_weights(config.backbone)
    network = create_network(config.architecture, config.backbone, len(keypoint_names), weights_path)
    if config.start_from:
        base_model = Model(config.start_from)
        weights_path = base_model.directory / WEIGHTS_FILE_NAME
        load_weights(network, keypoint_names, weights_path, load_subject_spec(base_model).skeleton.points)
    network.requires_grad_(True)  # Unlike a detector, this network benefits from training its first layers.
    return network, weights_path


def fit_network(
    split: DataSplit,
    spec: KeypointModelSpec,
    config: KeypointTrainingConfig,
    checkpoint_directory: Path,
    on_step: StepCallback,
) -> FitResult:
    """Train a network, resuming from a matching checkpoint in `checkpoint_directory`. The checkpoint is kept."""
    device = prepare_device(config)
    thread_count = torch.get_num_threads()
    network, weights_path = _initialize_network(config, spec.subject.skeleton.points)
    run_key = format_run_key(split.training, spec.subject, config)
    checkpoint_path = derive_checkpoint_path(checkpoint_directory, run_key, weights_path)
    compute_loss = LOSS_FUNCTIONS[config.loss]
    with open_thread_map(thread_count) as map_function:
        recipe = Recipe(
            network=network,
            sample_batch=KeypointBatchSampler(split.training, spec, config, map_function).sample_batch,
            compute_losses=lambda outputs, batch: compute_loss(outputs[0], batch, config.radius_px),
            validate=lambda cpu_network: _validate_network(cpu_network, spec, split.validation),
            input_shape=spec.input_shape,
            output_names=("maps",),
            learning_rate=config.learning_rate,
            create_optimizer=_OPTIMIZER_FACTORIES[config.optimizer],
        )
        metrics = train_network(recipe, config.optimization_s / 60, checkpoint_path, device, on_step)
    crop_count = metrics.pop("examples")
    return FitResult(recipe, metrics, crop_count, checkpoint_path)


def _inherit_base_model(config: KeypointTrainingConfig) -> tuple[KeypointTrainingConfig, ModelCard]:
    """Return `config` with the architecture and backbone of the model to fine-tune, and that model's card."""
    if not config.start_from:
        return config, ModelCard()
    model = Model(config.start_from)
    load_subject_spec(model)  # This raises unless it is a valid keypoint model.
    card = model.load_card()
    # A card must never name code to run, so the user has to pass a custom architecture again.
    architecture = card.architecture if card.architecture in ARCHITECTURES else config.architecture
    if config.architecture not in (architecture, KeypointTrainingConfig.architecture):
        raise TrainingError(
            f"The architecture of {model.directory} is {architecture}; got {config.architecture}. "
            "To train another architecture, do not start from this model."
        )
    return replace(config, architecture=architecture, backbone=str(card.backbone)), card


def _warn_about_missing_keypoints(samples: Sequence[KeypointSample], keypoint_names: Sequence[str]) -> None:
    ever_visible = np.any([sample.visible for sample in samples], axis=0)
    missing_names = [name for name, is_visible in zip(keypoint_names, ever_visible, strict=True) if not is_visible]
    if missing_names:
        log.warning("No frame for training shows %s, which the model will never report.", ", ".join(missing_names))


def _create_card(
    name: str,
    spec: KeypointModelSpec,
    config: KeypointTrainingConfig,
    split: DataSplit,
    result: FitResult,
    base_card: ModelCard,
) -> ModelCard:
    subject = spec.subject
    return ModelCard(
        kind=KEYPOINT_KIND,
        points=subject.skeleton.points,
        skeleton=subject.skeleton.edges,
        pairs=subject.skeleton.pairs,
        zoom=subject.zoom,
        keypoint_distances=tuple(map(tuple, subject.keypoint_distances.round(1).tolist())),
        min_keypoint_count=subject.min_keypoint_count,
        name=name,
        purpose="Predicts one heatmap per keypoint from a BGR image with values from 0 to 255.",
        architecture=config.architecture if config.architecture in ARCHITECTURES else "own",
        backbone=config.backbone,
        training={
            "minutes": config.minutes,
            "loss": config.loss,
            "augment": config.augment,
            "optimiser": config.optimizer,
            "learning_rate": config.learning_rate,
            "frames": len(split.training),
            "held_out": len(split.validation),
            "examples": result.crop_count,
            "any_way_up": spec.allows_any_rotation,
            "mirrors": spec.allows_mirroring,
        },
        validation=result.metrics,
        fp16=False,  # The keypoints' error in half precision has not been measured.
        held_out_digests=tuple(sorted(sample.digest for sample in split.validation)),
        trained_digests=tuple(sorted({*base_card.trained_digests, *(sample.digest for sample in split.training)})),
    )


def train_keypoints(
    project: Project, output_directory: Path, config: KeypointTrainingConfig, on_step: StepCallback = ignore_step
) -> dict[str, float]:
    """Train a model into `output_directory`, and return its validation metrics (none without held-out frames).

    Until the model is written, the directory holds a checkpoint, from which the same labels and options resume.
    """
    check_output_directory(output_directory, config.overwrite)
    config, base_card = _inherit_base_model(config)
    split = _split_samples(load_samples(project), config.validation_fraction, base_card)
    _warn_about_missing_keypoints(split.training, project.skeleton.points)
    spec = derive_model_spec(split.training, project.skeleton, config)
    log.info(
        "Training on %d frames, with %d held out, for %g minutes. The input is %dx%d, at a zoom of %g.",
        len(split.training),
        len(split.validation),
        config.minutes,
        *spec.size_wh,
        spec.subject.zoom,
    )
    result = fit_network(split, spec, config, output_directory, on_step)
    card = _create_card(output_directory.resolve().name, spec, config, split, result, base_card)
    check_output_directory(output_directory, config.overwrite)  # Another process may have written a model meanwhile.
    extra_files = {WEIGHTS_FILE_NAME: serialize_weights(result.recipe.network)}
    export_model(result.recipe, output_directory, card, extra_files=extra_files)
    result.checkpoint_path.unlink()
    log.info("Wrote %s. On the held-out frames: %s.", output_directory, format_metrics(result.metrics))
    if result.metrics.get("answered", 1) < _MIN_EXPECTED_DETECTION_RATE:
        log.warning("The model misses many points. Train for longer, on an idle machine, or label more frames.")
    return result.metrics

"""Train the one-stage detector on an annotated data set. This implements `eyecontact train`."""

import logging
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from msgspec.structs import replace
from torch import nn

from ....realtime.objects.detector import ObjectDetector
from ...datasets import AnnotatedImage, Dataset, LabelError
from ...evaluation.detector import compute_summary_metrics
from ...evaluation.inference import predict_images
from ..backbones import fetch_backbone_weights
from ..loop import Recipe, StepCallback, format_metrics, ignore_step, round_metrics, train_network
from ..onnx_export import export_model
from ..run_setup import check_output_directory, derive_checkpoint_path, open_thread_map, prepare_device
from ..torch_engine import TorchEngine
from .augmentation_presets import PRESETS
from .batch_sampler import BatchSampler
from .config import DetectorConfig
from .losses import compute_losses
from .model_spec import ModelSpec, derive_model_spec
from .network import OUTPUT_NAMES, create_detector_net

log = logging.getLogger(__name__)

LEARNING_RATE = 1e-3
_MAX_CHECKPOINT_IMAGE_COUNT = 100
_MAX_FINAL_IMAGE_COUNT = 250


def _split_dataset(dataset: Dataset) -> tuple[Dataset, list[AnnotatedImage]]:
    """Return the training set and the validation images."""
    training_set = Dataset(dataset.get_split("train"))
    validation_images = dataset.get_split("val")
    if not training_set.labels or not validation_images:
        raise LabelError("Training needs at least two images with an object: one to train on, one to validate on.")
    untrained_labels = sorted(set(dataset.labels) - set(training_set.labels))
    if untrained_labels:
        log.warning("No training image shows %s, which the model will not detect.", ", ".join(untrained_labels))
    return training_set, validation_images


def _format_run_key(training_set: Dataset, spec: ModelSpec, config: DetectorConfig) -> str:
    """Return the text that the checkpoint's name is a digest of. Changing its format orphans existing checkpoints."""
    # The names in this text are part of that format, and do not follow those of `ModelSpec`.
    spec_text = (
        f"Blueprint(labels={spec.labels!a}, points={spec.points!a}, four_box={spec.four_box!a}, "
        f"size_wh={spec.size_wh!a}, zoom={spec.zoom!a}, mirrors={spec.is_mirror_invariant!a})"
    )
    return f"({training_set.fingerprint!a}, {spec_text}, {config.backbone!a}, {config.augment!a})"


def _validate_network(
    network: nn.Module, spec: ModelSpec, images: Sequence[AnnotatedImage], *, is_final: bool
) -> dict[str, float]:
    """Return the metrics on a subset of `images`: from one pass per image at a checkpoint, multiscale at the end."""
    detector = ObjectDetector(spec.to_card(), TorchEngine(network, spec.input_shape))
    detect = detector.detect_multiscale if is_final else detector.detect_single_pass
    max_count = _MAX_FINAL_IMAGE_COUNT if is_final else _MAX_CHECKPOINT_IMAGE_COUNT
    stride = math.ceil(len(images) / max_count)
    return compute_summary_metrics(predict_images(images[::stride], detect), spec.points)


def train_detector(
    dataset: Dataset,
    output_directory: Path,
    config: DetectorConfig,
    on_step: StepCallback = ignore_step,
    card_fields: Mapping[str, Any] | None = None,
) -> dict[str, float]:
    """Train a detector on `dataset`, write it to `output_directory`, and return its validation metrics.

    Until training ends, the directory holds a checkpoint, from which a run with the same data and `config` resumes.
    `card_fields` override fields of the `ModelCard`.

    Raises:
        LabelError: `dataset` is too small, or lacks the points that `config` needs.
        TrainingError: The output directory, the device, the backbone or the checkpoint cannot be used.
    """
    check_output_directory(output_directory, config.overwrite)
    training_set, validation_images = _split_dataset(dataset)
    preset = PRESETS[config.augment]
    spec = derive_model_spec(training_set, config, preset.allows_mirroring)
    device = prepare_device(config)
    weights_path = config.weights or fetch_backbone_weights(config.backbone)
    label_count, point_count = spec.output_counts
    network = create_detector_net(config.backbone, label_count, point_count, weights_path)
    run_key = _format_run_key(training_set, spec, config)
    checkpoint_path = derive_checkpoint_path(output_directory, run_key, weights_path)
    log.info(
        "Training on %d images and validating on %d, for %g minutes on the %s. The input is %dx%d.",
        len(training_set.images),
        len(validation_images),
        config.minutes,
        "CPU" if device.type == "cpu" else "GPU",
        *spec.size_wh,
    )
    with open_thread_map(torch.get_num_threads()) as map_function:
        recipe = Recipe(
            network=network,
            sample_batch=BatchSampler(training_set.images, spec, preset, map_function).sample_batch,
            compute_losses=compute_losses,
            validate=lambda trained: _validate_network(trained, spec, validation_images, is_final=False),
            input_shape=spec.input_shape,
            output_names=OUTPUT_NAMES,
            learning_rate=LEARNING_RATE,
        )
        sample_count = train_network(recipe, config.minutes, checkpoint_path, device, on_step)["examples"]
    metrics = round_metrics(_validate_network(network, spec, validation_images, is_final=True))
    card = replace(
        spec.to_card(),
        name=output_directory.resolve().name,
        purpose=f"Detects {', '.join(spec.labels)} in a BGR image of 0-255 values.",
        starts_from=f"timm's {config.backbone}",
        training={
            "images": len(training_set.images),
            "held_out": len(validation_images),
            "fingerprint": dataset.fingerprint,
            "minutes": config.minutes,
            "examples": sample_count,
            "augment": config.augment,
        },
        validation=metrics,
        fp16=False,  # the error of its boxes in FP16 has not been measured
    )
    check_output_directory(output_directory, config.overwrite)
    export_model(recipe, output_directory, replace(card, **(card_fields or {})), compact=True)
    checkpoint_path.unlink()
    log.info("Wrote %s. On the held-out images: %s.", output_directory, format_metrics(metrics))
    return metrics

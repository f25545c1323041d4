"""The commands that train a keypoint model, or run one on a project's frames."""

import json
import logging
from pathlib import Path
from typing import Any

import click

from ...evaluation.defaults import DEFAULT_OKS_SIGMA
from ...training.config import require_torch
from ...training.keypoints.config import (
    ARCHITECTURES,
    AUGMENTATIONS,
    LOSSES,
    OPTIMIZERS,
    PRELABELING_CONFIG,
    KeypointTrainingConfig,
)
from ..options import engine_option, json_option, min_score_option
from ..parameter_types import EXISTING_FILE, PATH, NumberRange
from ..progress import show_progress, show_training_progress
from ..training_options import MINUTES, model_output_option, network_options, show_resumable_progress
from ..usage import reject_options
from .options import model_option, project_argument

log = logging.getLogger(__name__)

_DEFAULTS = KeypointTrainingConfig()


# The options from --minutes on have the names of the fields of `KeypointTrainingConfig`.
@click.command()
@project_argument
@model_output_option
@click.option("--minutes", type=MINUTES, default=_DEFAULTS.minutes, help="The total time.")
@click.option("--from", "start_from", metavar="MODEL", type=PATH, help="Start from an earlier model.")
@click.option(
    "--hold-out",
    "validation_fraction",
    type=NumberRange(0, 0.5),
    default=_DEFAULTS.validation_fraction,
    help="The fraction of the frames to validate on.",
)
@click.option(
    "--architecture",
    metavar=f"[{'|'.join(ARCHITECTURES)}|FILE.py:FUNCTION]",
    default=_DEFAULTS.architecture,
    help="The last is your own.",
)
@click.option("--loss", type=click.Choice(LOSSES), default=_DEFAULTS.loss)
@click.option("--augment", type=click.Choice(AUGMENTATIONS), default=_DEFAULTS.augment, help="How frames are varied.")
@click.option("--optimiser", "optimizer", type=click.Choice(OPTIMIZERS), default=_DEFAULTS.optimizer)
@click.option(
    "--learning-rate", type=NumberRange(1e-7, 1), default=_DEFAULTS.learning_rate, help="The peak of its schedule."
)
@click.option(
    "--batch", "batch_size", type=click.IntRange(2, 1024), default=_DEFAULTS.batch_size, help="Crops per step."
)
@click.option("--radius", "radius_px", type=NumberRange(4, 16), default=_DEFAULTS.radius_px, help="Of a point's mask.")
@click.option(
    "--pretrained/--from-scratch", default=_DEFAULTS.pretrained, help="Whether the backbone starts from ImageNet."
)
@network_options
def train(project_path: Path, output_directory: Path, **config_options: Any) -> None:
    """Train a model on a project's labeled frames.

    After Ctrl-C, the same command resumes where it stopped.
    """
    from ...keypoints.project_loader import open_project

    require_torch()
    config = KeypointTrainingConfig(**config_options)
    project = open_project(project_path)
    if config.start_from:
        reject_options("has no effect with --from", "backbone", "weights", "pretrained")
    elif config.architecture not in ARCHITECTURES:
        reject_options("has no effect on a network of your own", "backbone", "weights", "pretrained")
    elif not config.pretrained:
        reject_options("has no effect with --from-scratch", "weights")

    from ...training.keypoints.trainer import train_keypoints  # imports PyTorch, so the input is checked first

    with show_resumable_progress(config.optimization_s) as on_step:
        train_keypoints(project, output_directory, config, on_step)


@click.command()
@project_argument
@click.option("--weights", "weights_path", type=EXISTING_FILE, help="As for train.")
def propose(project_path: Path, weights_path: Path | None) -> None:
    """Train for under a minute, and propose points for the frames still to label."""
    from ...keypoints.project_store import edit_project

    require_torch()
    with edit_project(project_path) as project:
        from ...training.keypoints.prelabeling import propose_keypoints

        with show_training_progress(PRELABELING_CONFIG.optimization_s) as on_step:
            proposals = propose_keypoints(project, on_step, weights=weights_path)
        project.set_proposals(proposals)
    log.info("Proposed points for %d frames.", len(proposals))


@click.command()
@project_argument
@model_option
@click.option("--frames", "frame_count", type=click.IntRange(1, 200), default=10, help="How many to add.")
@engine_option
def review(project_path: Path, model_directory: Path, frame_count: int, engine: str) -> None:
    """Add the frames that a model is least confident of, to be corrected."""
    from ...keypoints.active_learning import select_uncertain_frames
    from ...keypoints.project_store import edit_project

    with edit_project(project_path) as project, show_progress() as on_frame:
        frames = select_uncertain_frames(project, model_directory, frame_count, engine, on_frame)
        project.add_frames(frames)
    log.info("Added %d frames. Correct them with: eyecontact keypoints label PROJECT", len(frames))


@click.command()
@project_argument
@model_option
@min_score_option
@click.option("--sigma", type=NumberRange(0.001, 10), default=DEFAULT_OKS_SIGMA, help="Of OKS, for every point.")
@json_option
@engine_option
def evaluate(
    project_path: Path, model_directory: Path, min_score: float, sigma: float, as_json: bool, engine: str
) -> None:
    """Evaluate a model on the labeled frames that it was not trained on."""
    from ...evaluation.pose import evaluate_pose_model
    from ...evaluation.pose_report import format_pose_metrics
    from ...keypoints.project_loader import open_project

    with show_progress() as on_frame:
        metrics = evaluate_pose_model(open_project(project_path), model_directory, min_score, sigma, engine, on_frame)
    click.echo(json.dumps(metrics.to_json(), indent=2) if as_json else format_pose_metrics(metrics))

"""Model-assisted labeling: train a temporary model, and propose keypoints for the incomplete frames."""

import dataclasses
import tempfile
from pathlib import Path
from typing import Any

from ....realtime.sources.image_io import read_image
from ...keypoints.dataset import load_samples
from ...keypoints.project import MIN_PROPOSAL_CONFIDENCE, Project, Proposals
from ..loop import StepCallback
from .config import PRELABELING_CONFIG
from .model_spec import derive_model_spec
from .trainer import DataSplit, create_estimator, fit_network

_MAX_FRAME_COUNT = 200


def propose_keypoints(project: Project, on_step: StepCallback, **overrides: Any) -> Proposals:
    """Return proposals for the first incomplete frames of `project`. `overrides` replace fields of the config."""
    config = dataclasses.replace(PRELABELING_CONFIG, **overrides)
    samples = load_samples(project)
    spec = derive_model_spec(samples, project.skeleton, config)
    with tempfile.TemporaryDirectory() as directory:
        result = fit_network(DataSplit(samples, validation=[]), spec, config, Path(directory), on_step)
    estimator = create_estimator(result.recipe.network, spec)
    proposals = {}
    for frame in project.incomplete_frames[:_MAX_FRAME_COUNT]:
        image = read_image(project.directory / frame.image_path)
        if image is None:
            continue
        instance = estimator.estimate_pose(image).instance
        keypoints = zip(project.skeleton.points, instance.xy.round(2).tolist(), instance.confidence, strict=True)
        proposals[frame.image_path] = {
            name: (x, y) for name, (x, y), confidence in keypoints if confidence >= MIN_PROPOSAL_CONFIDENCE
        }
    return proposals

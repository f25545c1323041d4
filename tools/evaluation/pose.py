"""Evaluate a keypoint model on the labeled frames of a project."""

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path

from ...engines import Model
from ...realtime.defaults import DEFAULT_ENGINE, DEFAULT_MIN_SCORE
from ...realtime.keypoints.estimator import KeypointEstimator, open_keypoint_estimator
from ...realtime.keypoints.instance_grouping import PoseInstance
from ...realtime.keypoints.subject_spec import load_subject_spec
from ..datasets import LabelError
from ..keypoints.dataset import KeypointSample, load_samples
from ..keypoints.project import Project
from .defaults import DEFAULT_OKS_SIGMA
from .pose_metrics import PoseMetrics, compute_pose_metrics


def predict_poses(
    samples: Sequence[KeypointSample], estimator: KeypointEstimator, on_frame: Callable[[], object] = lambda: None
) -> list[PoseInstance]:
    """Return the primary instance in the image of each of `samples`, calling `on_frame` after each."""
    instances = []
    for sample in samples:
        instances.append(estimator.estimate_pose(sample.load_image()).instance)
        on_frame()
    return instances


def evaluate_pose_model(
    project: Project,
    model_directory: Path,
    min_score: float = DEFAULT_MIN_SCORE,
    sigma: float = DEFAULT_OKS_SIGMA,
    engine: str = DEFAULT_ENGINE,
    on_frame: Callable[[], object] = lambda: None,
) -> PoseMetrics:
    """Return the model's metrics on the labeled frames of `project` whose pixels it was not trained on.

    Raises:
        LabelError: If the project has none of the model's points, or no such frame.
    """
    model = Model(model_directory)
    skeleton = load_subject_spec(model).skeleton
    if set(skeleton.points).isdisjoint(project.skeleton.points):
        raise LabelError(f"{project.directory} has none of the model's points: {', '.join(skeleton.points)}.")
    trained_digests = set(model.load_card().trained_digests)
    all_samples = load_samples(dataclasses.replace(project, skeleton=skeleton))
    samples = [sample for sample in all_samples if sample.digest not in trained_digests]
    if not any(sample.visible.any() for sample in samples):
        raise LabelError(f"The model was trained on every labeled frame of {project.directory}. Label a few more.")
    with open_keypoint_estimator(model, engine) as estimator:
        instances = predict_poses(samples, estimator, on_frame)
    return compute_pose_metrics(samples, instances, skeleton.points, min_score, sigma)

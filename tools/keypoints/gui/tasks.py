"""The window's background tasks. Each gets a copy of the project, and returns what the window must add to it."""

import itertools
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from ....realtime.keypoints.tracker import KeypointTrackerFactory
from ...evaluation.pose import evaluate_pose_model
from ...training.keypoints.config import PRELABELING_CONFIG, KeypointTrainingConfig
from ..active_learning import select_uncertain_frames
from ..arena import ARENA_FILE_NAME, load_arena
from ..frame_selection import select_frames
from ..media import get_available_sources, open_media_source
from ..project import MediaSource, Project, ProjectFrame, Proposals
from ..video_inference import TrackingOptions, track_sources
from .task_runner import ProgressReporter

_REVIEW_FRAME_COUNT = 10


def _create_frame_callback(report_progress: ProgressReporter, activity: str) -> Callable[..., None]:
    frame_counter = itertools.count(1)
    return lambda *_: report_progress(f"{activity}: {next(frame_counter):,} frames")


def _create_step_callback(
    report_progress: ProgressReporter, activity: str, config: KeypointTrainingConfig
) -> Callable[[float, dict[str, float]], None]:
    def report_remaining_time(elapsed_s: float, losses: dict[str, float]) -> None:
        remaining_s = round(config.optimization_s - elapsed_s)
        status = f"{timedelta(seconds=remaining_s)} left" if remaining_s > 0 else "finishing"
        report_progress(f"{activity}: {status}")

    report_progress(f"{activity}: starting")  # Importing PyTorch takes several seconds.
    return report_remaining_time


def run_frame_selection(
    report_progress: ProgressReporter, project: Project, media_sources: list[MediaSource], count: int, method: str
) -> list[ProjectFrame]:
    """Return `count` new frames of `media_sources`."""
    return select_frames(project, media_sources, count, method, _create_frame_callback(report_progress, "Picking"))


def run_prelabeling(report_progress: ProgressReporter, project: Project) -> Proposals:
    """Return proposals for the incomplete frames."""
    on_step = _create_step_callback(report_progress, "Learning to propose points", PRELABELING_CONFIG)
    from ...training.keypoints.prelabeling import propose_keypoints

    return propose_keypoints(project, on_step)


def run_training(
    report_progress: ProgressReporter,
    project: Project,
    model_directory: Path,
    config: KeypointTrainingConfig,
    engine: str,
) -> str:
    """Train a model into `model_directory`, and return a summary of its accuracy for the user."""
    on_step = _create_step_callback(report_progress, "Training", config)
    from ...training.keypoints.trainer import train_keypoints

    validation_metrics = train_keypoints(project, model_directory, config, on_step)
    if not validation_metrics:
        return f"{model_directory.name} is trained."
    metrics = evaluate_pose_model(project, model_directory, engine=engine)
    return (
        f"{model_directory.name} is trained. On {metrics.frame_count} frames that it has not seen, it finds "
        f"{metrics.overall.detection_rate:.0%} of the points, {metrics.overall.mean_px or 0:.1f} px off on average "
        f"(OKS mAP {metrics.oks.mean_ap:.2f})."
    )


def run_active_learning(
    report_progress: ProgressReporter, project: Project, model_directory: Path, engine: str
) -> list[ProjectFrame]:
    """Return the frames on which the model is most uncertain."""
    on_frame = _create_frame_callback(report_progress, "Finding uncertain frames")
    return select_uncertain_frames(project, model_directory, _REVIEW_FRAME_COUNT, engine, on_frame)


def run_tracking(report_progress: ProgressReporter, project: Project, model_directory: Path, engine: str) -> Path:
    """Track all of the project's media, and return the output directory."""
    arena_path = project.directory / ARENA_FILE_NAME
    options = TrackingOptions(load_arena(arena_path if arena_path.exists() else None), draw=True, overwrite=True)
    sources = {source.name: open_media_source(project, source) for source in get_available_sources(project)}
    tracker_factory = KeypointTrackerFactory(model_directory, engine=engine)
    output_directory = project.directory / "tracks" / model_directory.name
    on_frame = _create_frame_callback(report_progress, "Tracking")
    track_sources(sources, tracker_factory, output_directory, options, on_frame)
    return output_directory

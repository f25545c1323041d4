"""Select the frames on which a model is most uncertain, for the user to correct."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...realtime.frames import Frame
from ...realtime.keypoints.tracker import KeypointTrackerFactory
from ...realtime.keypoints.types import Poses
from ...realtime.pipeline import run_pipeline
from .frame_images import get_image_path, iterate_until_source_error, save_frame_image
from .media import get_available_sources, open_media_source
from .project import MIN_PROPOSAL_CONFIDENCE, MediaSource, Project, ProjectFrame

_MIN_CANDIDATE_INTERVAL_S = 0.5  # Frames that are closer in time are near-duplicates.
_MIN_EXISTING_FRAME_INTERVAL_S = _MIN_CANDIDATE_INTERVAL_S / 5
_EMPTY_FRAME_UNCERTAINTY = 0.2  # This is low, because the subject may be absent from a frame with no detection.
_VISIBILITY_EXPONENT = 4  # A keypoint that is visible in half of the labeled frames has a weight of 1/16.


class _Candidate(NamedTuple):
    uncertainty: float
    source: MediaSource
    result: Poses

    def is_near(self, other: _Candidate) -> bool:
        frame = self.result.frame
        other_frame = other.result.frame
        if self.source is not other.source or frame.is_still or other_frame.is_still:
            return False
        return abs(frame.timestamp_s - other_frame.timestamp_s) < _MIN_CANDIDATE_INTERVAL_S


def _compute_visibility_weights(project: Project, keypoint_names: Sequence[str]) -> np.ndarray:
    """Return (keypoints,) weights, so that a missed keypoint counts less if the labels show it is often not visible."""
    frames = project.labeled_frames
    if not frames:
        return np.ones(len(keypoint_names))
    visible_counts = [sum(name in frame.visible_points for frame in frames) for name in keypoint_names]
    return np.divide(visible_counts, len(frames)) ** _VISIBILITY_EXPONENT


def _compute_uncertainty(result: Poses, visibility_weights: np.ndarray) -> float:
    if not result.objects:
        return _EMPTY_FRAME_UNCERTAINTY
    confidence = np.array(list(result.confidence.values()))
    return float(np.mean((1 - confidence) * np.maximum(visibility_weights, confidence)))


def _is_near_existing_frame(frame: Frame, existing_indices: np.ndarray) -> bool:
    if frame.timestamp_s == 0:  # A still image or a video's first frame gives no frame rate.
        return False
    intervals_s = abs(existing_indices - frame.index) * frame.timestamp_s / frame.index
    return bool((intervals_s < _MIN_EXISTING_FRAME_INTERVAL_S).any())


def _insert_candidate(candidates: list[_Candidate], candidate: _Candidate, max_count: int) -> list[_Candidate]:
    """Return the `max_count` most uncertain candidates, with non-maximum suppression over time."""
    if not all(other.uncertainty < candidate.uncertainty for other in candidates if other.is_near(candidate)):
        return candidates
    distant_candidates = [other for other in candidates if not other.is_near(candidate)]
    return sorted([*distant_candidates, candidate], key=lambda other: -other.uncertainty)[:max_count]


def _save_candidate(project: Project, candidate: _Candidate) -> ProjectFrame:
    frame = save_frame_image(project, candidate.source, candidate.result.frame)
    frame.set_proposals(
        {
            name: (position[0], position[1])
            for pose in candidate.result.objects
            for name, position in pose.points.items()
            if position and name in project.skeleton.points
        }
    )
    return frame


def select_uncertain_frames(
    project: Project,
    model_directory: Path,
    count: int,
    engine: str = "auto",
    on_frame: Callable[[], object] = lambda: None,
) -> list[ProjectFrame]:
    """Run the model on all of the project's media, and save the `count` new frames on which it is most uncertain.

    Return them for the caller to add, with the model's keypoints as proposals.
    """
    tracker_factory = KeypointTrackerFactory(model_directory, MIN_PROPOSAL_CONFIDENCE, engine)
    visibility_weights = _compute_visibility_weights(project, tracker_factory.subject_spec.skeleton.points)
    existing_paths = project.image_paths
    candidates: list[_Candidate] = []
    for source in get_available_sources(project):
        source_frames = [frame for frame in project.frames if frame.source_name == source.name]
        existing_indices = np.array([frame.frame_index for frame in source_frames], float)
        with closing(run_pipeline(open_media_source(project, source), tracker_factory, keep_all=True)) as results:
            for result in iterate_until_source_error(results):
                on_frame()
                is_existing = get_image_path(source, result.frame) in existing_paths
                if is_existing or _is_near_existing_frame(result.frame, existing_indices):
                    continue
                candidate = _Candidate(_compute_uncertainty(result, visibility_weights), source, result)
                candidates = _insert_candidate(candidates, candidate, count)
    return [_save_candidate(project, candidate) for candidate in candidates]

"""Select the frames to label."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from threading import Event

import cv2
import numpy as np

from ...realtime.errors import SourceError
from ...realtime.frames import Frame
from .frame_images import get_image_path, iterate_until_source_error, save_frame_image
from .media import open_media_source
from .project import MediaSource, Project, ProjectFrame
from .subsampling import subsample_evenly

log = logging.getLogger(__name__)
_MAX_CANDIDATE_COUNT = 4000
_THUMBNAIL_SIZE_WH = (32, 24)
_KMEANS_CRITERIA = (cv2.TERM_CRITERIA_MAX_ITER, 20, 0)
_INVERSE_GOLDEN_RATIO = 0.618


def _select_evenly(thumbnails: np.ndarray, count: int) -> list[int]:
    return ((np.arange(count) + 0.5) * len(thumbnails) / count).astype(int).tolist()


def _select_randomly(thumbnails: np.ndarray, count: int) -> list[int]:
    return np.random.default_rng().choice(len(thumbnails), count, replace=False).tolist()


def _select_by_kmeans(thumbnails: np.ndarray, count: int) -> list[int]:
    """Return the index of the thumbnail nearest to each of `count` cluster centers."""
    features = thumbnails.reshape(len(thumbnails), -1).astype(np.float32)
    cv2.setRNGSeed(0)
    cluster_labels = np.zeros(len(features), np.int32)
    _, _, centers = cv2.kmeans(features, count, cluster_labels, _KMEANS_CRITERIA, 1, cv2.KMEANS_PP_CENTERS)
    selected_indices: list[int] = []
    for center in centers:
        distances = np.square(features - center).sum(axis=1)
        distances[selected_indices] = np.inf
        selected_indices.append(int(distances.argmin()))
    return selected_indices


SELECTION_METHODS = {"kmeans": _select_by_kmeans, "even": _select_evenly, "random": _select_randomly}


def _read_frames(project: Project, source: MediaSource, on_frame: Callable[[], object]) -> Iterator[Frame]:
    """Decode `source` from its start, because seeking is not frame-accurate."""
    with closing(open_media_source(project, source).frames(Event())) as frames:
        for frame in iterate_until_source_error(frames):
            on_frame()
            yield frame


def _create_indexed_thumbnail(frame: Frame) -> tuple[int, np.ndarray]:
    return frame.index, cv2.resize(frame.grey, _THUMBNAIL_SIZE_WH, interpolation=cv2.INTER_AREA)


def _select_from_source(
    project: Project,
    source: MediaSource,
    count: int,
    method: str,
    excluded_paths: set[str],
    on_frame: Callable[[], object],
) -> list[ProjectFrame]:
    """Select up to `count` frames by their thumbnails in one pass, and save them in a second pass."""
    if count == 0:
        return []
    new_frames = (
        frame
        for frame in _read_frames(project, source, on_frame)
        if get_image_path(source, frame) not in excluded_paths
    )
    candidates = subsample_evenly(new_frames, max(_MAX_CANDIDATE_COUNT, 2 * count), _create_indexed_thumbnail)
    if not candidates:
        return []
    if len(candidates) > count:
        thumbnails = np.array([thumbnail for _, thumbnail in candidates])
        candidates = [candidates[index] for index in SELECTION_METHODS[method](thumbnails, count)]
    selected_indices = {frame_index for frame_index, _ in candidates}
    saved_frames = []
    for frame in _read_frames(project, source, on_frame):
        if frame.index in selected_indices:
            saved_frames.append(save_frame_image(project, source, frame))
            if len(saved_frames) == len(selected_indices):
                break
    return saved_frames


def select_frames(
    project: Project,
    media_sources: Sequence[MediaSource],
    count: int,
    method: str,
    on_frame: Callable[[], object] = lambda: None,
) -> list[ProjectFrame]:
    """Save up to `count` new frames, divided evenly among `media_sources`, and return them for the caller to add.

    `method` is a key of `SELECTION_METHODS`, and `on_frame` is called for each decoded frame. The frames are in a
    low-discrepancy order, so the first few, which the pre-labeling model trains on, cover all the sources.
    """
    selected: list[ProjectFrame] = []
    sources = list(media_sources)
    while sources and len(selected) < count:  # Each further round redistributes the quota of exhausted sources.
        unexhausted_sources = []
        for index, source in enumerate(sources):
            quota = math.ceil((count - len(selected)) / (len(sources) - index))
            excluded_paths = project.image_paths | {frame.image_path for frame in selected}
            try:
                frames = _select_from_source(project, source, quota, method, excluded_paths, on_frame)
            except SourceError as error:
                if len(media_sources) == 1:
                    raise
                log.warning("%s", error)
                continue
            selected += frames
            if len(frames) == quota:
                unexhausted_sources.append(source)
        sources = unexhausted_sources
    order = np.argsort(np.arange(len(selected)) * _INVERSE_GOLDEN_RATIO % 1)
    return [selected[index] for index in order]

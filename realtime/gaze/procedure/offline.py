"""Collection of calibration samples from a recorded video or a directory of images."""

import logging
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial

from ....calibration import CalibrationError, Profile, Setup, Target
from ...errors import SourceError
from ...eyes.methods import METHODS
from ...pipeline import run_pipeline
from ...sources.base import Source
from ..tracker import GazeTracker
from ..types import Gaze
from .sample_collector import SampleCollector

log = logging.getLogger(__name__)


def collect_samples(
    source: Source, targets: Mapping[int, Target], tracker: GazeTracker, engine: str, on_frame: Callable[[Gaze], object]
) -> tuple[SampleCollector, Setup]:
    """Track `source` up to the last frame index in `targets`, and return the samples and their setup.

    Raises:
        SourceError: `source` is live, or one of its files is damaged.
        CalibrationError: `source` ends before the last target.
    """
    collector = SampleCollector()
    method = METHODS[tracker.method]
    last_target_index = max(targets, default=0)
    frame_index = -1
    with closing(run_pipeline(source, partial(tracker.open, engine), keep_all=True)) as results:
        for result in results:
            frame_index = result.frame.index
            if result.frame.is_live:
                raise SourceError(
                    f"A targets file belongs to a recording, but {source.name} is live. Give a video or a directory."
                )
            if source.skipped_path:
                raise SourceError(
                    f"{source.skipped_path} is damaged, so later frames may not match their targets. "
                    "Restore or remove it."
                )
            on_frame(result)
            target = targets.get(frame_index)
            if target and method.supports_target(target):
                collector.add_result(frame_index, result)
            if frame_index >= last_target_index:
                return collector, tracker.get_setup(result.frame)
    raise CalibrationError(
        f"The targets go up to frame {last_target_index}, but {source.name} has only frames 0 to {frame_index}. "
        "Check that the two belong together."
    )


def log_missing_samples(profile: Profile) -> None:
    """Log a warning for each part of the calibration that `profile` could not use."""
    empty_targets_px = [dot.target_px for dot in profile.dots if not len(dot.rows)]
    if empty_targets_px:
        log.warning(
            "On %d of the dots (the first at %g, %g) the eyes were shut, unseen or looking away. They are left out.",
            len(empty_targets_px),
            *empty_targets_px[0],
        )
    if profile.pursuit and not profile.pursuit_segments:
        log.warning("%s", profile.pursuit)
    monocular_regressors = profile.gaze_model.regressors[1:]
    if None in monocular_regressors:
        log.warning(
            "One eye was covered on too many dots, or did not move with them, so the profile tracks only the other."
        )

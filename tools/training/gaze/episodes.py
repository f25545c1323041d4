"""Simulated calibrations: a few targets of one session, with test frames from that session and from another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....calibration import Dot, Screen
from ....calibration.evaluation.optimizer_comparison import select_grid_indices
from ....calibration.features import ESTIMATE_NAMES, FeatureBatch
from ..random_choice import choose_item
from .sessions import Session

TEST_FRAME_COUNT = 24  # from each of the two sessions
_MAX_CANDIDATE_COUNT = 60  # frames of a day from which the calibration targets are chosen
_MIN_SPARE_FRAME_COUNT = 12
_LOG_FOCAL_LENGTH_STD = 0.1  # the product knows neither the lens nor the person's interocular distance
# The eye net has learned the training people's gains, so each episode gets new ones. These are the standard deviations
# of their logarithms in x and y, for people whom it was not trained on, at screens that may be tilted.
_LOG_GAZE_GAIN_STD = (0.08, 0.16)


class Episode(NamedTuple):
    """One simulated calibration and its test frames."""

    screen: Screen
    dots: list[Dot]
    test_rows: np.ndarray  # (2 * TEST_FRAME_COUNT, features): from the same day, then from another
    test_targets_px: np.ndarray


def _create_episode(
    rng: np.random.Generator,
    calibration: Sequence[tuple[np.ndarray, np.ndarray]],
    same_session: Session,
    other_session: Session,
) -> Episode:
    """Return an episode that calibrates on `calibration`, which holds each target with its feature rows."""
    dots = [Dot(tuple(target_px.tolist()), rows) for target_px, rows in calibration]
    tests = [(session, rng.choice(len(session.rows), TEST_FRAME_COUNT)) for session in (same_session, other_session)]
    rows = np.vstack([session.rows[indices] for session, indices in tests])
    targets_px = np.vstack([session.targets_px[indices] for session, indices in tests])
    return Episode(same_session.screen, dots, rows, targets_px)


def sample_recorded_episode(rng: np.random.Generator, days: Sequence[Session], grid_size: int) -> Episode:
    """Return a calibration on `grid_size` by `grid_size` targets of one of a person's `days`, with one frame each."""
    long_days = [day for day in days if len(day.rows) >= grid_size**2 + _MIN_SPARE_FRAME_COUNT]
    day = choose_item(rng, long_days)
    other_days = [other for other in days if other is not day and len(other.rows) >= _MIN_SPARE_FRAME_COUNT]
    candidates = rng.permutation(len(day.rows))[:_MAX_CANDIDATE_COUNT]
    indices = candidates[select_grid_indices(day.targets_px[candidates], grid_size)]
    remainder = day._replace(rows=np.delete(day.rows, indices, 0), targets_px=np.delete(day.targets_px, indices, 0))
    calibration = [(day.targets_px[index], day.rows[[index]]) for index in indices]
    return _create_episode(rng, calibration, remainder, choose_item(rng, other_days))


def sample_simulated_episode(rng: np.random.Generator, sessions: Sequence[Session], grid_size: int) -> Episode:
    """Return a calibration on all frames of `grid_size` by `grid_size` targets of the first of three `sessions`."""
    session, same_pose_session, moved_session = sessions
    targets_px = np.unique(session.targets_px, axis=0)
    targets_px = targets_px[select_grid_indices(targets_px, grid_size)]
    calibration = [(target_px, session.rows[(session.targets_px == target_px).all(axis=1)]) for target_px in targets_px]
    return _create_episode(rng, calibration, same_pose_session, moved_session)


def randomize_episode(rng: np.random.Generator, episode: Episode) -> Episode:
    """Return `episode` as if it showed a new person through another lens."""
    factors = FeatureBatch(np.ones(episode.test_rows.shape[1]))
    factors.head_position[:] = np.exp(rng.normal(0, _LOG_FOCAL_LENGTH_STD))
    gain = np.exp(rng.normal(0, _LOG_GAZE_GAIN_STD))
    for estimate_index in range(len(ESTIMATE_NAMES)):
        factors.get_gaze(estimate_index)[:] = gain
    dots = [Dot(dot.target_px, dot.rows * factors.rows) for dot in episode.dots]
    return episode._replace(dots=dots, test_rows=episode.test_rows * factors.rows)

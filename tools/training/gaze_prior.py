"""Learn the calibration's constants for the shipped networks, and measure calibrations on held-out people."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from ...calibration.features import BINOCULAR_INDEX, MONOCULAR_INDICES
from ...calibration.model.gaze_model import fit_gaze_model
from ...calibration.model.geometry import compute_gaze_directions, compute_head_position_mm
from ...calibration.model.prior import PriorFileSchema
from ...calibration.optimizers import DEFAULT_OPTIMIZER, OPTIMIZERS
from ...engines.common.json_files import save_json
from .gaze import mpii
from .gaze.episodes import (
    TEST_FRAME_COUNT,
    Episode,
    randomize_episode,
    sample_recorded_episode,
    sample_simulated_episode,
)
from .gaze.geometric_gaze import fit_geometric_gaze
from .gaze.label_rows import read_label_rows
from .gaze.prior_learning import learn_prior
from .gaze.sessions import Session, measure_image_session, measure_mpii_sessions, measure_simulated_sessions

_GRID_SIZES = (2, 3, 5)  # targets per side; the largest represents a smooth pursuit
_SIMULATED_GRID_SIZES = (2, 3)
_RECORDED_EPISODE_COUNT = 40  # per person and grid size
_SIMULATED_EPISODE_COUNT = 5  # per person and grid size
_SIMULATED_SEEDS = range(50_000, 50_016)  # used neither to train the networks nor for benchmarks
_VALIDATION_EPISODE_COUNT = 150
_EXISTING_DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
_DATA_OPTION = click.option(
    "--data", "data_directory", type=_EXISTING_DIRECTORY, required=True, help="The data directory."
)


def _group_by_person(sessions: Sequence[Session]) -> dict[str, list[Session]]:
    days_by_person: dict[str, list[Session]] = defaultdict(list)
    for session in sessions:
        days_by_person[session.person].append(session)
    return days_by_person


def sample_training_episodes(recorded: Sequence[Session], simulated: Sequence[Sequence[Session]]) -> list[Episode]:
    """Return episodes of the `recorded` sessions and of each `simulated` person.

    MPIIGaze has one frame per target. The simulated people add several frames per target, and exact head movements.
    """
    rng = np.random.default_rng(0)
    recorded_episodes = [
        sample_recorded_episode(rng, days, grid_size)
        for days in _group_by_person(recorded).values()
        for grid_size in _GRID_SIZES * _RECORDED_EPISODE_COUNT
    ]
    simulated_episodes = [
        sample_simulated_episode(rng, sessions, grid_size)
        for sessions in simulated
        for grid_size in _SIMULATED_GRID_SIZES * _SIMULATED_EPISODE_COUNT
    ]
    return [randomize_episode(rng, episode) for episode in recorded_episodes + simulated_episodes]


def measure_episode(episode: Episode, optimizer_name: str) -> tuple[np.ndarray, np.ndarray]:
    """Calibrate as the product does. Return each test frame's error in degrees, and its predicted uncertainty."""
    model = fit_gaze_model(episode.dots, episode.screen, optimizer_name)
    center_px = np.divide(episode.screen.size_px, 2)
    predictions = np.array([model.map_row(row) or (*center_px, np.inf) for row in episode.test_rows])
    head_positions_mm = compute_head_position_mm(episode.test_rows)
    actual = compute_gaze_directions(predictions[:, :2], head_positions_mm, episode.screen)
    expected = compute_gaze_directions(episode.test_targets_px, head_positions_mm, episode.screen)
    return np.degrees(np.linalg.norm(np.arcsin(actual) - np.arcsin(expected), axis=1)), predictions[:, 2]


def measure_person(days: Sequence[Session], grid_size: int, optimizer_name: str) -> dict[str, object]:
    """Return the mean errors of calibrations on `grid_size` by `grid_size` targets of one person's `days`."""
    rng = np.random.default_rng(0)
    episodes = [sample_recorded_episode(rng, days, grid_size) for _ in range(_VALIDATION_EPISODE_COUNT)]
    errors_deg, stds = np.array([measure_episode(episode, optimizer_name) for episode in episodes]).swapaxes(0, 1)
    quartiles = np.array_split(errors_deg.ravel()[stds.ravel().argsort()], 4)
    return {
        "same_day_deg": round(errors_deg[:, :TEST_FRAME_COUNT].mean(), 2),
        "other_day_deg": round(errors_deg[:, TEST_FRAME_COUNT:].mean(), 2),
        "deg_by_falling_confidence_quartile": [round(quartile.mean(), 2) for quartile in quartiles],
    }


@click.group()
def main() -> None:
    """All commands use the shipped face tracker and eye net. Run `geometry` before `learn`."""


@main.command("geometry")
@click.argument("sessions", nargs=-1, required=True, type=_EXISTING_DIRECTORY)
@click.option(
    "--out", "output_path", type=click.Path(path_type=Path), required=True, help="The geometric_gaze.json to write."
)
def write_geometric_gaze(sessions: tuple[Path, ...], output_path: Path) -> None:
    """Fit the geometric gaze to SESSIONS: directories with frames/, targets.csv and screen.txt."""
    save_json(output_path, fit_geometric_gaze([measure_image_session(directory) for directory in sessions]))


@main.command("learn")
@_DATA_OPTION
@click.option("--out", "output_path", type=click.Path(path_type=Path), required=True, help="The prior.json to write.")
def write_prior(data_directory: Path, output_path: Path) -> None:
    """Learn the prior from simulated calibrations on the days of the training people."""
    directory = data_directory / mpii.SUBDIRECTORY
    training_people = {row["person"] for row in read_label_rows(directory)}.difference(mpii.VALIDATION_PEOPLE)
    simulated = [list(measure_simulated_sessions(seed)) for seed in _SIMULATED_SEEDS]
    episodes = sample_training_episodes(measure_mpii_sessions(directory, training_people), simulated)
    binocular = learn_prior(episodes, [BINOCULAR_INDEX])
    monocular = learn_prior(episodes, MONOCULAR_INDICES)
    save_json(output_path, PriorFileSchema(binocular=binocular, monocular=monocular))


@main.command("validate")
@_DATA_OPTION
@click.option(
    "--trainer", "optimizer_name", type=click.Choice(list(OPTIMIZERS)), default=DEFAULT_OPTIMIZER, show_default=True
)
def print_validation_errors(data_directory: Path, optimizer_name: str) -> None:
    """Print the errors of simulated calibrations for each held-out person, as JSON lines."""
    directory = data_directory / mpii.SUBDIRECTORY
    days_by_person = _group_by_person(measure_mpii_sessions(directory, mpii.VALIDATION_PEOPLE))
    frame_counts = Counter(row["person"] for row in read_label_rows(directory))
    for person in mpii.VALIDATION_PEOPLE:
        days = days_by_person[person]
        valid_fraction = round(sum(len(day.rows) for day in days) / frame_counts[person], 3)
        for grid_size in _GRID_SIZES:
            metrics = measure_person(days, grid_size, optimizer_name)
            click.echo(json.dumps({"person": person, "targets": grid_size**2, "valid": valid_fraction, **metrics}))


if __name__ == "__main__":
    main()

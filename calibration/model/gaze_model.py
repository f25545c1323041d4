"""A person's gaze model: a regressor predicts the gaze direction, and that ray is intersected with the screen."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..features import BINOCULAR_INDEX, ESTIMATE_NAMES, FeatureBatch, rotate_directions
from ..optimizers import DEFAULT_OPTIMIZER, OptimizationResult, get_optimizer
from ..screen import Screen
from ..target_samples import Dot
from .geometry import compute_head_position_mm, project_to_screen
from .inputs import compute_inputs
from .observations import Observations, compute_target_directions
from .prior import PRIOR_FINGERPRINT, PRIORS
from .regressor import Regressor, fit_regressor

# A profile that was saved under another name is refitted when it is loaded. Increment the number with any change to
# the arithmetic in `calibration/model`, `calibration/optimizers` or `features.rotate_directions`.
MAPPING = f"ray-and-network-4-{PRIOR_FINGERPRINT}"

# An estimate is calibrated if its targets cover this fraction of the largest area that any estimate's targets cover,
# and if its zoom is this fraction of the largest zoom.
_MIN_AREA_FRACTION = 0.5
_MIN_ZOOM_FRACTION = 0.4


class MappedGaze(NamedTuple):
    """The gaze in one frame."""

    x: float  # screen pixels
    y: float
    std_rad: float  # the error that the eye network predicts


@dataclass(frozen=True, eq=False)
class GazeModel:
    """The fitted function from feature rows to screen pixels. Each frame uses its first available estimate.

    Attributes:
        screen: The screen that the model was fitted on.
        zoom: The screen's apparent size, relative to that predicted from its size and an average lens and face.
        regressors: One regressor per entry of `ESTIMATE_NAMES`; None if an eye was occluded or did not move.
        optimizer_name: The key in `OPTIMIZERS` of the optimizer that trained the regressors.
    """

    screen: Screen
    zoom: float
    regressors: tuple[Regressor | None, ...]
    optimizer_name: str

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Return the screen pixels (n, 2) for `rows` (n, fields). They are NaN where no calibrated eye is visible."""
        features = FeatureBatch(rows)
        gaze_px = np.full((len(rows), 2), np.nan)
        for estimate_index, regressor in reversed(self._list_regressors()):
            is_available = features.has_estimate(estimate_index)
            gaze_px[is_available] = self._project_rows(rows[is_available], estimate_index, regressor)
        return gaze_px

    def map_row(self, row: np.ndarray) -> MappedGaze | None:
        """Return the gaze for one feature `row`, or None if no calibrated eye is visible."""
        features = FeatureBatch(row)
        for estimate_index, regressor in self._list_regressors():
            inverse_std_x, inverse_std_y = features.get_inverse_std(estimate_index).tolist()
            if inverse_std_x:
                x, y = self._project_rows(row, estimate_index, regressor).tolist()
                return MappedGaze(x, y, math.hypot(1 / inverse_std_x, 1 / inverse_std_y))
        return None

    def can_map(self, rows: np.ndarray) -> bool:
        """Return whether a calibrated eye is visible in any of `rows`."""
        features = FeatureBatch(rows)
        return any(features.has_estimate(estimate_index).any() for estimate_index, _ in self._list_regressors())

    @property
    def main_estimate_index(self) -> int:
        """Return the index in `ESTIMATE_NAMES` of the estimate that is used whenever it is available."""
        return self._list_regressors()[0][0]

    @property
    def cost(self) -> float:
        """Return the highest cost of any regressor, since a target with one occluded eye raises only the other's."""
        return max(regressor.cost for _, regressor in self._list_regressors())

    def shift_to_target(self, dot: Dot) -> GazeModel:
        """Return the model with each regressor's offset shifted so that the rows of `dot` map to its target.

        A regressor whose estimate is unavailable in `dot` receives the shift of the first available one.
        """
        shifts = {}
        for estimate_index, regressor in self._list_regressors():
            rows = dot.rows[FeatureBatch(dot.rows).has_estimate(estimate_index)]
            if len(rows):
                expected = compute_target_directions(rows, np.array([dot.target_px]), self.screen, self.zoom)
                shifts[estimate_index] = (expected - regressor(compute_inputs(rows, estimate_index))).mean(axis=0)
        default_shift = next(iter(shifts.values()))
        regressors = list(self.regressors)
        for estimate_index, regressor in self._list_regressors():
            offset = regressor.offset + shifts.get(estimate_index, default_shift)
            regressors[estimate_index] = dataclasses.replace(regressor, offset=offset)
        return dataclasses.replace(self, regressors=tuple(regressors))

    def _list_regressors(self) -> list[tuple[int, Regressor]]:
        return [(index, regressor) for index, regressor in enumerate(self.regressors) if regressor]

    def _project_rows(self, rows: np.ndarray, estimate_index: int, regressor: Regressor) -> np.ndarray:
        directions = rotate_directions(regressor(compute_inputs(rows, estimate_index)), FeatureBatch(rows).roll_rad)
        return project_to_screen(directions, compute_head_position_mm(rows) / self.zoom, self.screen)


def fit_gaze_model(
    dots: Sequence[Dot],
    screen: Screen,
    optimizer_name: str = DEFAULT_OPTIMIZER,
    on_trained: Callable[[OptimizationResult], object] = lambda _: None,
) -> GazeModel:
    """Fit a gaze model to `dots`, and call `on_trained` with the result for each regressor.

    Each target is one observation regardless of its frame count. More frames only reduce its variance.
    """
    estimates = _select_estimates(dots, screen)
    _, zoom = estimates[min(estimates)]
    optimizer = get_optimizer(optimizer_name)
    regressors: list[Regressor | None] = [None] * len(ESTIMATE_NAMES)
    for index, (observations, _) in estimates.items():
        prior = PRIORS[index]
        directions = compute_target_directions(observations.rows, observations.targets_px, screen, zoom)
        noise_std = prior.compute_noise(observations.gaze_std, observations.frame_counts)
        regressors[index], result = fit_regressor(observations.inputs, directions, noise_std, prior, optimizer)
        on_trained(result)
    return GazeModel(screen, zoom, tuple(regressors), optimizer_name)


def _select_estimates(dots: Sequence[Dot], screen: Screen) -> dict[int, tuple[Observations, float]]:
    """Return the observations and the zoom of each estimate that can be calibrated, by index in `ESTIMATE_NAMES`."""
    observations = {
        index: Observations.from_dots(dots, index)
        for index in range(len(ESTIMATE_NAMES))
        if any(FeatureBatch(dot.rows).has_estimate(index).any() for dot in dots)
    }
    areas = {index: _compute_covered_area(observations[index].targets_px) for index in observations}
    min_area = _MIN_AREA_FRACTION * max(areas.values())
    zooms = {index: observations[index].fit_zoom(screen, PRIORS[index]) for index in areas if areas[index] >= min_area}
    min_zoom = _MIN_ZOOM_FRACTION * max(zooms.values())
    indices = list(zooms)
    if min(zooms.values()) < min_zoom:  # an eye that does not move also corrupts the binocular estimate
        monocular_indices = [index for index in zooms if index != BINOCULAR_INDEX and zooms[index] >= min_zoom]
        indices = monocular_indices or [BINOCULAR_INDEX]
    return {index: (observations[index], zooms[index]) for index in indices}


def _compute_covered_area(targets_px: np.ndarray) -> float:
    """Return a measure, in square pixels, of the area over which `targets_px` (n, 2) spread. It is 0 for a line."""
    positions_px = np.unique(targets_px, axis=0)
    if len(positions_px) < 3:
        return 0
    return math.sqrt(max(np.linalg.det(np.cov(positions_px.T, bias=True)), 0))

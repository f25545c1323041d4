"""The training set of one gaze estimate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..features import FeatureBatch, rotate_directions
from ..screen import Screen
from ..target_samples import Dot
from .geometry import compute_gaze_directions, compute_head_position_mm
from .inputs import compute_inputs
from .prior import Prior

# The standard deviation of the logarithm of the zoom. Lenses and faces differ from the assumed ones, and so does the
# screen if its size is unknown.
_KNOWN_SCREEN_ZOOM_STD = 0.15
_UNKNOWN_SCREEN_ZOOM_STD = 0.5
_MIN_ZOOM = 0.1
_MAX_ZOOM = 4


def compute_target_directions(rows: np.ndarray, targets_px: np.ndarray, screen: Screen, zoom: float) -> np.ndarray:
    """Return the direction (n, 2) from the head in each of `rows` to its target, on the head's axes."""
    directions = compute_gaze_directions(targets_px, compute_head_position_mm(rows) / zoom, screen)
    return rotate_directions(directions, -FeatureBatch(rows).roll_rad)


class Observations(NamedTuple):
    """One mean feature row per target, or per head pose on the target of a head step."""

    rows: np.ndarray  # (n, fields)
    inputs: np.ndarray  # (n, inputs)
    targets_px: np.ndarray  # (n, 2)
    gaze_std: np.ndarray  # (n, 2), of one frame
    frame_counts: np.ndarray  # (n, 1)

    @classmethod
    def from_dots(cls, dots: Sequence[Dot], estimate_index: int) -> Observations:
        """Average the rows of `dots` that have the estimate `estimate_index`. At least one row must have it."""
        targets_px = []
        groups = []
        for dot in dots:
            for pose_rows in dot.pose_groups:
                available_rows = pose_rows[FeatureBatch(pose_rows).has_estimate(estimate_index)]
                if len(available_rows):
                    targets_px.append(dot.target_px)
                    groups.append(available_rows)
        mean_rows = np.array([rows.mean(axis=0) for rows in groups])
        return cls(
            rows=mean_rows,
            inputs=compute_inputs(mean_rows, estimate_index),
            targets_px=np.array(targets_px),
            gaze_std=1 / FeatureBatch(mean_rows).get_inverse_std(estimate_index),
            frame_counts=np.array([[len(rows)] for rows in groups]),
        )

    def fit_zoom(self, screen: Screen, prior: Prior) -> float:
        """Return the measured eye rotation between the targets, relative to the rotation that the geometry predicts."""
        noise_std = prior.compute_noise(self.gaze_std, self.frame_counts)
        measured = _standardize_directions(prior.predict_gaze(self.inputs), noise_std)
        expected = _standardize_directions(compute_target_directions(self.rows, self.targets_px, screen, 1), noise_std)
        prior_precision = (_KNOWN_SCREEN_ZOOM_STD if screen.size_mm else _UNKNOWN_SCREEN_ZOOM_STD) ** -2
        zoom = ((measured * expected).sum() + prior_precision) / ((expected**2).sum() + prior_precision)
        return float(np.clip(zoom, _MIN_ZOOM, _MAX_ZOOM))


def _standardize_directions(directions: np.ndarray, noise_std: np.ndarray) -> np.ndarray:
    return (directions - np.average(directions, axis=0, weights=noise_std**-2)) / noise_std

"""Fit the linear estimate of the gaze from the eye's geometry that the calibration averages with the eye net's."""

from collections.abc import Sequence

import numpy as np

from ....calibration.features import BINOCULAR_INDEX
from ....calibration.model.inputs import NAMED_INPUTS, GeometricGazeSchema, select_inputs
from ....calibration.model.observations import compute_target_directions
from .sessions import Session

# The inputs for x and for y. The head's pitch varies too little in the recorded sessions to be given a weight.
_INPUT_NAMES = (("gaze_x", "pupil_x", "facing_x"), ("gaze_y", "pupil_y", "upper_lid", "lower_lid"))
_HUBER_THRESHOLD = 0.03  # larger residuals count less: half blinks, and glances away
_ITERATION_COUNT = 8


def _center_session(session: Session) -> tuple[np.ndarray, np.ndarray]:
    """Return the inputs and the target directions, each minus its mean.

    The screen's physical size is unknown, so the directions are scaled to the eye net's horizontal gaze.
    """
    inputs = select_inputs(session.rows, BINOCULAR_INDEX)
    expected = compute_target_directions(session.rows, session.targets_px, session.screen, 1)
    inputs -= inputs.mean(axis=0)
    expected -= expected.mean(axis=0)
    return inputs, expected * (inputs[:, 0] @ expected[:, 0]) / (expected[:, 0] @ expected[:, 0])


def _fit_axis(inputs: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return robust regression weights, scaled to give the same gain as the first input alone."""
    root_weights = np.ones(len(inputs))
    coefficients = np.zeros(inputs.shape[1])
    for _ in range(_ITERATION_COUNT):
        coefficients = np.linalg.lstsq(inputs * root_weights[:, None], expected * root_weights)[0]
        root_weights = np.maximum(abs(inputs @ coefficients - expected), _HUBER_THRESHOLD) ** -0.5
    return coefficients * (inputs[:, 0] @ expected) / (inputs @ coefficients @ expected)


def fit_geometric_gaze(sessions: Sequence[Session]) -> GeometricGazeSchema:
    """Return each axis's weights by input name. The eye net must not have been trained on the people in `sessions`."""
    inputs, expected = (np.vstack(parts) for parts in zip(*map(_center_session, sessions), strict=True))
    axis_weights = []
    for axis, names in enumerate(_INPUT_NAMES):
        coefficients = _fit_axis(inputs[:, [NAMED_INPUTS.index(name) for name in names]], expected[:, axis])
        axis_weights.append(dict(zip(names, coefficients.round(3).tolist(), strict=True)))
    return GeometricGazeSchema(x=axis_weights[0], y=axis_weights[1])

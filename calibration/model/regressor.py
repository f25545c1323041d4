"""The regression from one gaze estimate and the head pose to the true gaze direction."""

from dataclasses import dataclass

import numpy as np

from ..optimizers import OptimizationResult, Optimizer
from .inputs import INPUT_SCALES
from .network import HIDDEN_UNIT_COUNT, Network, train_network
from .prior import Prior

BIAS_STD = 1.0  # in radians, so in effect unconstrained: the offset also absorbs the camera's position
_HIDDEN_WEIGHT_STD = 0.1

# The initial weight vectors of the hidden units point in evenly spaced directions around the center of the targets.
_INITIAL_WEIGHT_NORM = 0.7
_INITIAL_BIAS = 0.6
_INITIAL_ANGLES_RAD = np.arange(HIDDEN_UNIT_COUNT) * 2 * np.pi / HIDDEN_UNIT_COUNT
INITIAL_HIDDEN_WEIGHTS = np.column_stack(
    [
        _INITIAL_WEIGHT_NORM * np.cos(_INITIAL_ANGLES_RAD),
        _INITIAL_WEIGHT_NORM * np.sin(_INITIAL_ANGLES_RAD),
        np.full(HIDDEN_UNIT_COUNT, _INITIAL_BIAS),
    ]
)


@dataclass(frozen=True, eq=False)
class Regressor:
    """A trained network with the centering of its inputs and outputs."""

    center: np.ndarray  # (inputs,), the mean of the training inputs
    offset: np.ndarray  # (2,), the direction at `center`; a drift correction shifts it
    network: Network
    cost: float  # after training; about 2 per target if the gaze followed the targets as the prior expects

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """Return the directions (..., 2) for `inputs` (..., inputs)."""
        return self.offset + self.network((inputs - self.center) / INPUT_SCALES)


def fit_regressor(
    inputs: np.ndarray, directions: np.ndarray, noise_std: np.ndarray, prior: Prior, optimizer: Optimizer
) -> tuple[Regressor, OptimizationResult]:
    """Return the maximum a posteriori regressor from `inputs` to `directions` (n, 2), whose noise is `noise_std`."""
    output_mean = np.vstack([np.zeros((HIDDEN_UNIT_COUNT, 2)), prior.weight_mean, np.zeros(2)]).T
    output_std = np.vstack([*[prior.hidden_std] * HIDDEN_UNIT_COUNT, prior.weight_std, np.full(2, BIAS_STD)]).T
    prior_mean = Network(INITIAL_HIDDEN_WEIGHTS, output_mean)
    prior_std = Network(np.full_like(INITIAL_HIDDEN_WEIGHTS, _HIDDEN_WEIGHT_STD), output_std)

    center = inputs.mean(axis=0)
    offset = directions.mean(axis=0)
    scaled_inputs = (inputs - center) / INPUT_SCALES
    network, result = train_network(optimizer, prior_mean, prior_std, scaled_inputs, directions - offset, noise_std)
    cost = result.mse_history[-1] * directions.size + result.weights @ result.weights
    return Regressor(center, offset, network, float(cost)), result

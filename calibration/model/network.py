"""The calibration network: one tanh hidden layer on the gaze direction, and a linear skip connection on all inputs."""

from dataclasses import dataclass

import numpy as np

from ..optimizers import OptimizationResult, Optimizer

HIDDEN_UNIT_COUNT = 10
NONLINEAR_INPUT_COUNT = 2  # the hidden layer receives only this many leading inputs


@dataclass(frozen=True, eq=False)
class Network:
    """The weights of a calibration network. The last column of each matrix is the bias."""

    hidden_weights: np.ndarray  # (HIDDEN_UNIT_COUNT, NONLINEAR_INPUT_COUNT + 1)
    output_weights: np.ndarray  # (2, HIDDEN_UNIT_COUNT + inputs + 1)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """Return the outputs (..., 2) for `inputs` (..., inputs)."""
        nonlinear_term = self._compute_activations(inputs) @ self.output_weights[:, :HIDDEN_UNIT_COUNT].T
        linear_term = inputs @ self.output_weights[:, HIDDEN_UNIT_COUNT:-1].T
        return nonlinear_term + linear_term + self.output_weights[:, -1]

    @property
    def flat_weights(self) -> np.ndarray:
        """Return all weights as one vector."""
        return np.concatenate([self.hidden_weights.ravel(), self.output_weights.ravel()])

    def replace_weights(self, flat_weights: np.ndarray) -> Network:
        """Return a network of the same shape with `flat_weights`."""
        split_index = self.hidden_weights.size
        hidden_weights = flat_weights[:split_index].reshape(HIDDEN_UNIT_COUNT, -1)
        output_weights = flat_weights[split_index:].reshape(2, -1)
        return Network(hidden_weights, output_weights)

    def compute_basis(self, inputs: np.ndarray) -> np.ndarray:
        """Return the values (n, HIDDEN_UNIT_COUNT + inputs + 1) that the output weights multiply."""
        return np.concatenate([self._compute_activations(inputs), inputs, np.ones((len(inputs), 1))], axis=1)

    def compute_jacobian(self, inputs: np.ndarray) -> np.ndarray:
        """Return the derivatives (n, 2, weights) of the outputs for `inputs` with respect to `flat_weights`."""
        basis = self.compute_basis(inputs)
        hidden_inputs = basis[:, [*range(HIDDEN_UNIT_COUNT, HIDDEN_UNIT_COUNT + NONLINEAR_INPUT_COUNT), -1]]
        activation_derivatives = 1 - basis[:, :HIDDEN_UNIT_COUNT] ** 2
        hidden_jacobian = np.einsum(
            "oh,nh,ni->nohi", self.output_weights[:, :HIDDEN_UNIT_COUNT], activation_derivatives, hidden_inputs
        )
        output_jacobian = np.einsum("op,nh->noph", np.eye(2), basis)
        shape = (len(inputs), 2, -1)
        return np.concatenate([hidden_jacobian.reshape(shape), output_jacobian.reshape(shape)], axis=2)

    def _compute_activations(self, inputs: np.ndarray) -> np.ndarray:
        hidden_inputs = inputs[..., :NONLINEAR_INPUT_COUNT]
        return np.tanh(hidden_inputs @ self.hidden_weights[:, :-1].T + self.hidden_weights[:, -1])


def train_network(
    optimizer: Optimizer,
    prior_mean: Network,
    prior_std: Network,
    inputs: np.ndarray,
    expected_outputs: np.ndarray,
    noise_std: np.ndarray,
) -> tuple[Network, OptimizationResult]:
    """Return the maximum a posteriori network, and the optimizer's result in standardized weights.

    Args:
        optimizer: The least-squares optimizer.
        prior_mean: The mean of each weight's Gaussian prior, which is also its initial value.
        prior_std: The standard deviation of each weight's prior.
        inputs: The training inputs (n, inputs).
        expected_outputs: The training outputs (n, 2).
        noise_std: The standard deviations (n, 2) of `expected_outputs`.
    """
    weight_mean = prior_mean.flat_weights
    weight_std = prior_std.flat_weights

    def compute_residuals(standardized_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        network = prior_mean.replace_weights(weight_mean + standardized_weights * weight_std)
        residuals = (network(inputs) - expected_outputs) / noise_std
        jacobian = network.compute_jacobian(inputs) / noise_std[..., None]
        return residuals.ravel(), jacobian.reshape(residuals.size, -1) * weight_std

    result = optimizer(compute_residuals, np.zeros_like(weight_mean))
    return prior_mean.replace_weights(weight_mean + result.weights * weight_std), result

"""Learn the calibration's prior by gradient descent on the test error of simulated calibrations.

The hidden units barely move in a calibration, so with them fixed it is a Bayesian linear regression. That has a closed
form, which is differentiable with respect to the prior.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, override

import numpy as np
import torch
from torch import nn

from ....calibration.features import FeatureBatch
from ....calibration.model.inputs import INPUT_SCALES, NAMED_INPUTS, compute_inputs
from ....calibration.model.network import HIDDEN_UNIT_COUNT, Network
from ....calibration.model.observations import Observations, compute_target_directions
from ....calibration.model.prior import Prior, PriorSchema
from ....calibration.model.regressor import BIAS_STD, INITIAL_HIDDEN_WEIGHTS
from .episodes import Episode

_ENTRY_NAMES = (*NAMED_INPUTS, "features")
_ENTRY_INDICES = torch.arange(len(INPUT_SCALES)).clamp(max=len(NAMED_INPUTS))  # of each input
# The inputs whose mean weight on x and on y is learned. The eye net already accounts for the others' effect on an
# average person.
_MEAN_INPUTS = (("gaze_x", "facing_x"), ("gaze_y", "facing_y"))
_MEAN_CHANGE_SCALE = 0.02  # lets the means share the learning rate of the logarithms
_INITIAL_WEIGHT_STD = 0.004
_INITIAL_NOISE = torch.tensor([[0.008], [0.6], [0.6]])  # constant, per target and per frame
_LEARNING_RATE = 0.05
_STEP_COUNT = 150
_ROUND_COUNT = 2  # the zoom depends on the prior, so each round fits it again
_SMOOTHING_RAD = 0.005
_LOG_STD_PENALTY = 2e-4  # keeps a standard deviation that the episodes do not constrain near its initial value


class _ProblemBatch(NamedTuple):
    """Calibrations with equally many targets. Every field has the episodes as its first axis."""

    basis: torch.Tensor  # (targets, weights)
    expected: torch.Tensor  # (targets, 2)
    gaze_std: torch.Tensor
    frame_counts: torch.Tensor
    test_basis: torch.Tensor
    test_expected: torch.Tensor
    test_weights: torch.Tensor  # 0 for a frame without the estimate


def _build_problem(episode: Episode, estimate_index: int, prior: Prior) -> tuple[np.ndarray, ...]:
    """Return the fields of a `_ProblemBatch` for one episode."""
    observations = Observations.from_dots(episode.dots, estimate_index)
    zoom = observations.fit_zoom(episode.screen, prior)
    center = observations.inputs.mean(axis=0)
    network = Network(INITIAL_HIDDEN_WEIGHTS, np.empty(0))
    return (
        network.compute_basis((observations.inputs - center) / INPUT_SCALES),
        compute_target_directions(observations.rows, observations.targets_px, episode.screen, zoom),
        observations.gaze_std,
        observations.frame_counts,
        network.compute_basis((compute_inputs(episode.test_rows, estimate_index) - center) / INPUT_SCALES),
        compute_target_directions(episode.test_rows, episode.test_targets_px, episode.screen, zoom),
        FeatureBatch(episode.test_rows).has_estimate(estimate_index) / zoom,
    )


def _build_problem_batches(
    episodes: Sequence[Episode], estimate_indices: Sequence[int], prior: Prior
) -> Iterator[_ProblemBatch]:
    by_target_count: dict[int, list[tuple[np.ndarray, ...]]] = {}
    for episode in episodes:
        for index in estimate_indices:
            if all(FeatureBatch(dot.rows).has_estimate(index).any() for dot in episode.dots):
                by_target_count.setdefault(len(episode.dots), []).append(_build_problem(episode, index, prior))
    for problems in by_target_count.values():
        yield _ProblemBatch(*(torch.from_numpy(np.array(column, float)) for column in zip(*problems, strict=True)))


def _round_pairs(values: np.ndarray) -> list[tuple[float, float]]:
    return [(x, y) for x, y in values.round(5).tolist()]


class _LearnablePrior(nn.Module):
    """A prior whose means, standard deviations and noise levels are parameters."""

    def __init__(self) -> None:
        super().__init__()
        self._mean_mask = torch.tensor([[name in names for names in _MEAN_INPUTS] for name in _ENTRY_NAMES])
        self._identity = torch.eye(len(_ENTRY_NAMES), 2) * torch.from_numpy(INPUT_SCALES[:2])
        self.mean_change = nn.Parameter(torch.zeros(len(_ENTRY_NAMES), 2, dtype=torch.float64))
        # Logarithms of factors on the initial values: for each entry and for the hidden units, and for each noise.
        self.log_std = nn.Parameter(torch.zeros(len(_ENTRY_NAMES) + 1, 2, dtype=torch.float64))
        self.log_noise = nn.Parameter(torch.zeros(len(_INITIAL_NOISE), 2, dtype=torch.float64))

    def _compute_values(self) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Return the weights' means, their standard deviations and the noise terms, each with columns for x and y."""
        mean = self._identity + _MEAN_CHANGE_SCALE * self.mean_change * self._mean_mask
        return mean, _INITIAL_WEIGHT_STD * self.log_std.exp(), _INITIAL_NOISE * self.log_noise.exp()

    @override
    def forward(self, problems: _ProblemBatch) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the mean test error, and each episode's cost per fitted value."""
        mean, std, noise = self._compute_values()
        mean = torch.cat([mean.new_zeros(HIDDEN_UNIT_COUNT, 2), mean[_ENTRY_INDICES], mean.new_zeros(1, 2)])
        variance = torch.cat(
            [std[[-1] * HIDDEN_UNIT_COUNT], std[_ENTRY_INDICES], std.new_full((1, 2), BIAS_STD)]
        ).square()
        relative_variance = noise[1] ** 2 + noise[2] ** 2 / problems.frame_counts
        noise_variance = noise[0] ** 2 + relative_variance * problems.gaze_std**2

        basis = problems.basis[:, None]
        scaled_basis = basis * variance.T[:, None]  # (episodes, 2, targets, weights)
        covariance = scaled_basis @ basis.mT + torch.diag_embed(noise_variance.mT)
        residuals = (problems.expected - problems.basis @ mean).mT
        coefficients = torch.linalg.solve(covariance, residuals[..., None])[..., 0]
        weights = mean + (coefficients[..., None] * scaled_basis).sum(2).mT
        errors = ((problems.test_basis @ weights - problems.test_expected).square().sum(-1) + _SMOOTHING_RAD**2).sqrt()
        return (errors * problems.test_weights).mean(), (coefficients * residuals).mean((1, 2))

    def to_schema(self, scale: float = 1) -> PriorSchema:
        """Return the current prior, with every standard deviation multiplied by `scale`."""
        mean, std, noise = (values.detach().numpy() for values in self._compute_values())
        *weight_stds, hidden_std = _round_pairs(scale * std)
        constant_noise, target_noise, frame_noise = _round_pairs(scale * noise)
        return PriorSchema(
            weight_mean=dict(zip(_ENTRY_NAMES, _round_pairs(mean), strict=True)),
            weight_std=dict(zip(_ENTRY_NAMES, weight_stds, strict=True)),
            hidden_std=hidden_std,
            constant_noise=constant_noise,
            target_noise=target_noise,
            frame_noise=frame_noise,
        )


def learn_prior(episodes: Sequence[Episode], estimate_indices: Sequence[int]) -> PriorSchema:
    """Return the prior that the estimates `estimate_indices` share.

    Predictions depend only on the ratio of the noise to the weights' standard deviations. Their common scale is set
    so that the median calibration has a cost of 1 per fitted value.
    """
    prior = _LearnablePrior()
    scale = 1.0
    for _ in range(_ROUND_COUNT):
        batches = list(_build_problem_batches(episodes, estimate_indices, Prior.from_schema(prior.to_schema(scale))))
        optimizer = torch.optim.Adam(prior.parameters(), _LEARNING_RATE)
        for _ in range(_STEP_COUNT):
            optimizer.zero_grad()
            error = torch.stack([prior(problems)[0] for problems in batches]).mean()
            penalty = _LOG_STD_PENALTY * (prior.log_std.square().mean() + prior.log_noise.square().mean())
            (error + penalty).backward()
            optimizer.step()
        scale = torch.cat([prior(problems)[1] for problems in batches]).median().sqrt().item()
    return prior.to_schema(scale)

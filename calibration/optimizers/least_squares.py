"""The regularized least-squares problem that every optimizer solves.

The cost is the sum of the squared residuals and the squared weights. Residuals must therefore be in units of their
expected noise, and weights in units of their prior standard deviation.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

CONVERGENCE_TOLERANCE = 1e-7  # optimization stops when an epoch lowers the cost by a smaller fraction


class OptimizationResult(NamedTuple):
    """The solution of an optimizer, and its learning curve."""

    weights: np.ndarray
    mse_history: list[float]  # the mean squared residual at the start and after each epoch

    @property
    def epoch_count(self) -> int:
        """Return the number of accepted steps."""
        return len(self.mse_history) - 1


# Maps weights (w,) to residuals (n,) and their Jacobian (n, w).
type ResidualFunction = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
# Takes a residual function and the initial weights (w,).
type Optimizer = Callable[[ResidualFunction, np.ndarray], OptimizationResult]


def compute_mse(residuals: np.ndarray) -> float:
    """Return the mean of the squared `residuals`."""
    return float(np.mean(residuals**2))

"""The optimizers that train the calibration network. The `--trainer` option selects one by name."""

from .bayesian_regularization import minimize_bayesian_regularization
from .least_squares import OptimizationResult, Optimizer
from .levenberg_marquardt import minimize_levenberg_marquardt
from .scaled_conjugate_gradient import minimize_scaled_conjugate_gradient

OPTIMIZERS: dict[str, Optimizer] = {
    "lm": minimize_levenberg_marquardt,
    "br": minimize_bayesian_regularization,
    "scg": minimize_scaled_conjugate_gradient,
}
DEFAULT_OPTIMIZER = "br"

__all__ = ["DEFAULT_OPTIMIZER", "OPTIMIZERS", "OptimizationResult", "Optimizer", "get_optimizer"]


def get_optimizer(name: str) -> Optimizer:
    """Return `OPTIMIZERS[name]`. Raise `ValueError` if `name` is unknown."""
    if name not in OPTIMIZERS:
        raise ValueError(f"trainer must be one of {', '.join(OPTIMIZERS)}; got {name!r:.60}")
    return OPTIMIZERS[name]

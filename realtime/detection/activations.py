"""Activation functions for raw network outputs."""

import numpy as np


def compute_sigmoid(logits: np.ndarray) -> np.ndarray:
    """Return the logistic sigmoid of `logits`. The tanh form does not overflow."""
    return 0.5 + 0.5 * np.tanh(logits / 2)

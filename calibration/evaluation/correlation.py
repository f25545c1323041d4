"""Pearson correlation."""

import numpy as np

_EPSILON = 1e-9


def compute_correlation(values_a: np.ndarray, values_b: np.ndarray) -> np.ndarray:
    """Return the correlation (k,) of each column of `values_a` (n, k) with that of `values_b`; 0 if one is constant."""
    centered_a = values_a - values_a.mean(axis=0)
    centered_b = values_b - values_b.mean(axis=0)
    norm_product = np.linalg.norm(centered_a, axis=0) * np.linalg.norm(centered_b, axis=0)
    return (centered_a * centered_b).sum(axis=0) / (norm_product + _EPSILON)

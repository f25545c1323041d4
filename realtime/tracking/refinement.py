"""Iterative refinement for landmark networks, which are most accurate on a centered object."""

from collections.abc import Callable


def refine_until_converged[Region, Prediction](
    predict: Callable[[Region], tuple[Prediction, Region | None]],
    region: Region,
    is_converged: Callable[[Region, Region], bool],
    max_iterations: int,
    min_iterations: int = 1,
) -> Prediction:
    """Call `predict` repeatedly, each time on the region that the previous prediction suggests.

    Args:
        predict: Returns the prediction for a region, and the next region, or None to stop at once.
        region: The initial region.
        is_converged: Takes the region of the last prediction and the next region, and returns whether to stop.
        max_iterations: The maximum number of calls of `predict`.
        min_iterations: The number of calls of `predict` before `is_converged` is consulted.

    Returns:
        The last prediction.
    """
    for iteration in range(1, max_iterations):
        prediction, next_region = predict(region)
        if next_region is None or (iteration >= min_iterations and is_converged(region, next_region)):
            return prediction
        region = next_region
    return predict(region)[0]

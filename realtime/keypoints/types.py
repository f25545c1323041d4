"""The result types of the `keypoints` kind."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, override

import numpy as np

from ..frames import Detection, Result
from .skeleton import PointPairs


@dataclass(frozen=True, slots=True, eq=False)
class Pose(Detection):
    """The keypoints of one subject. A point is None if its confidence is below `min_score`.

    `score` is the mean confidence of the other points, and `box` is their bounding box.

    Attributes:
        confidence: The confidence of each point from 0 to 1, including the points that are None.
        second_animal: Whether another subject is visible. The points are those of the subject that was being tracked.
        edges: The pairs of point names that the skeleton connects.
    """

    confidence: Mapping[str, float]
    second_animal: bool
    edges: PointPairs

    @property
    def lines(self) -> list[Sequence[Sequence[float]]]:
        """The (start, end) positions of each edge whose points are both visible."""
        endpoints = [(self.points[start_name], self.points[end_name]) for start_name, end_name in self.edges]
        return [(start, end) for start, end in endpoints if start and end]

    @override
    def to_json(self) -> dict[str, Any]:
        """Return the keys of `Detection.to_json`, and `confidence` and `second_animal`."""
        confidence = {name: round(value, 4) for name, value in self.confidence.items()}
        return {**Detection.to_json(self), "confidence": confidence, "second_animal": self.second_animal}


@dataclass(frozen=True, slots=True, eq=False)
class Poses(Result):
    """The `Result` of the `keypoints` kind for one frame.

    Attributes:
        objects: One `Pose`, or none if no point reaches `min_score`.
        confidence: The confidence of each point from 0 to 1, even if `objects` is empty.
        maps: Returns the confidence heatmaps at the frame's size: uint8, of shape (points, height, width).
    """

    objects: Sequence[Pose]
    confidence: Mapping[str, float]
    maps: Callable[[], np.ndarray]

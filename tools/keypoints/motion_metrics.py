"""Distance, speed and time in zones, computed from confident keypoints only."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from ...engines.common.csv_files import format_csv_row
from .arena import Arena
from .predictions import PredictionRow, get_confident_points

_MIN_DISPLACEMENT_PX = 2  # Without this dead zone, the jitter of a stationary keypoint would accumulate as distance.


@dataclass
class MotionAccumulator:
    """The totals of one keypoint, over intervals between consecutive frames in both of which it is confident."""

    tracked_s: float = 0
    distance_px: float = 0
    zone_durations_s: dict[str, float] = field(default_factory=dict)
    anchor: Sequence[float] | None = None  # the position at which `distance_px` last increased

    def add_interval(
        self, start: Sequence[float], end: Sequence[float], duration_s: float, zones: Mapping[str, np.ndarray]
    ) -> None:
        """Add a movement from `start` to `end`, which are NaN if not confident. `zones` are float32 polygons."""
        if math.isnan(start[0] + start[1] + end[0] + end[1]):
            self.anchor = None
            return
        self.tracked_s += duration_s
        if self.anchor is None:
            self.anchor = start
        displacement_px = math.dist(self.anchor, end)
        if displacement_px >= _MIN_DISPLACEMENT_PX:
            self.distance_px += displacement_px
            self.anchor = end
        for name, polygon in zones.items():
            if cv2.pointPolygonTest(polygon, start, False) >= 0:
                self.zone_durations_s[name] = self.zone_durations_s.get(name, 0) + duration_s


def _round_significant(value: float) -> float | None:
    return None if math.isnan(value) else float(f"{value:.6g}")


@dataclass
class MotionMetrics:
    """The totals of one video. `second_animal_s` is NaN if the table does not record a second animal."""

    keypoints: dict[str, MotionAccumulator]
    arena: Arena
    total_s: float = 0
    second_animal_s: float = 0

    def format_csv(self) -> str:
        """Return one row per keypoint. A keypoint that was never tracked has empty cells, not zeros."""
        unit = self.arena.unit
        columns = ["total_s", "second_animal_s", "tracked_s", f"distance_{unit}", f"speed_{unit}_s"]
        columns += [f"in_{zone}_s" for zone in self.arena.zones]
        lines = [format_csv_row(["point", *columns])]
        for name, motion in self.keypoints.items():
            values = [self.total_s, self.second_animal_s, motion.tracked_s]
            if motion.tracked_s:
                distance = motion.distance_px * self.arena.units_per_pixel
                values += [distance, distance / motion.tracked_s]
                values += [motion.zone_durations_s.get(zone, 0) for zone in self.arena.zones]
            values += [math.nan] * (len(columns) - len(values))
            lines.append(format_csv_row([name, *map(_round_significant, values)]))
        return "".join(lines)


def compute_motion_metrics(
    keypoint_names: Sequence[str], rows: Iterable[PredictionRow], arena: Arena, min_score: float
) -> MotionMetrics:
    """Accumulate the rows that have a time, ignoring keypoints whose likelihood is below `min_score`."""
    metrics = MotionMetrics({name: MotionAccumulator() for name in keypoint_names}, arena)
    zones = {name: np.array(vertices, np.float32) for name, vertices in arena.zones.items()}
    previous_row = None
    previous_points = []
    for row in rows:
        if math.isnan(row.time_s):
            continue
        points = get_confident_points(row, min_score).tolist()
        if previous_row is not None and row.time_s > previous_row.time_s:
            duration_s = row.time_s - previous_row.time_s
            second_animal = previous_row.second_animal
            metrics.total_s += duration_s
            metrics.second_animal_s += math.nan if second_animal is None else duration_s * second_animal
            for accumulator, start, end in zip(metrics.keypoints.values(), previous_points, points, strict=True):
                accumulator.add_interval(start, end, duration_s, zones)
        previous_row = row
        previous_points = points
    return metrics

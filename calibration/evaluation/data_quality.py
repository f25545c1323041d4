"""Accuracy, precision and data loss per validation target, as ETDQualitizer (Niehorster et al.) defines them."""

import math
from dataclasses import dataclass
from typing import NamedTuple, override

import numpy as np

from ...engines.common.text_table import format_cells, format_table
from ..screen import Screen

_TABLE_HEADER = ("Dot", "Accuracy", "RMS-S2S", "STD", "Loss, %", "Valid Hz")
_TABLE_MIN_WIDTHS = (12, 7, 7, 7, 7, 7)


class DataQualityMetrics(NamedTuple):
    """The data quality on one target, or its mean over targets. A metric with too few samples is NaN.

    Attributes:
        accuracy_deg: The angle from the target to the mean gaze direction.
        rms_s2s_deg: The root mean square of the angles between consecutive samples.
        std_deg: The standard deviation of the gaze direction.
        data_loss_percent: The percentage of the samples that are invalid.
        valid_hz: The number of valid samples per second. Unlike the data loss, it reflects dropped frames.
    """

    accuracy_deg: float
    rms_s2s_deg: float
    std_deg: float
    data_loss_percent: float
    valid_hz: float


@dataclass(frozen=True, eq=False)
class ValidationSamples:
    """All gaze samples on one target after the settling time, without smoothing or outlier rejection."""

    target_px: tuple[float, float]
    times_s: np.ndarray  # (n,)
    gaze_px: np.ndarray  # (n, 2), NaN for an invalid sample


@dataclass(frozen=True, eq=False)
class Validation:
    """The gaze samples on a set of validation targets, and their data quality. `str()` returns a table.

    Attributes:
        created: The time of the validation, in ISO 8601.
        screen: The screen, with its `size_mm` and `distance_mm`.
        distance_estimated: Whether the distance was estimated from the size of the face. The distance and all
            angles may then have an error of about 10%.
        samples: The samples of each target.
    """

    created: str
    screen: Screen
    distance_estimated: bool
    samples: tuple[ValidationSamples, ...]

    @property
    def by_dot(self) -> list[DataQualityMetrics]:
        """Return the metrics of each target, in the order of `samples`."""
        return [_compute_metrics(target_samples, self.screen) for target_samples in self.samples]

    @property
    def mean(self) -> DataQualityMetrics:
        """Return the mean of each metric over the targets, ignoring NaN."""
        return DataQualityMetrics(*map(_compute_nan_mean, np.array(self.by_dot).T))

    def list_labeled_metrics(self) -> list[tuple[str, DataQualityMetrics]]:
        """Return the rows of a table: each target's position as text with its metrics, and then the mean."""
        labels = ["{:.0f}, {:.0f}".format(*target_samples.target_px) for target_samples in self.samples]
        return [*zip(labels, self.by_dot, strict=True), ("Mean", self.mean)]

    @override
    def __str__(self) -> str:
        rows = [[label, *format_cells(*metrics, decimals=2)] for label, metrics in self.list_labeled_metrics()]
        table = format_table([_TABLE_HEADER, *rows], _TABLE_MIN_WIDTHS)
        distance_source = "an estimated" if self.distance_estimated else "the given"
        return f"{table}\nIn degrees, at {distance_source} distance of {self.screen.distance_mm:.0f} mm."


def _compute_metrics(samples: ValidationSamples, screen: Screen) -> DataQualityMetrics:
    gaze_vectors = _compute_unit_vectors(samples.gaze_px, screen)
    is_valid = ~np.isnan(gaze_vectors[:, 0])
    valid_count = int(is_valid.sum())
    times_s = samples.times_s
    duration_s = float(np.ptp(times_s) + np.median(np.diff(times_s))) if len(times_s) > 1 else math.nan
    data_loss_percent = 100 * float(1 - is_valid.mean())
    valid_hz = valid_count / (duration_s or math.nan)
    if not valid_count:
        return DataQualityMetrics(math.nan, math.nan, math.nan, data_loss_percent, valid_hz)

    (target_vector,) = _compute_unit_vectors(np.array(samples.target_px), screen)
    mean_vector = gaze_vectors[is_valid].mean(axis=0)
    accuracy_rad = math.atan2(np.linalg.norm(np.cross(mean_vector, target_vector)), mean_vector @ target_vector)

    azimuths_rad = np.arctan2(gaze_vectors[:, 0], gaze_vectors[:, 2])
    elevations_rad = np.arcsin(gaze_vectors[:, 1])
    fick_angles_deg = np.degrees([azimuths_rad, elevations_rad]).T
    rms_s2s_deg = math.sqrt(_compute_nan_mean(np.square(np.diff(fick_angles_deg, axis=0)).sum(axis=1)))
    std_deg = math.sqrt(fick_angles_deg[is_valid].var(axis=0).sum()) if valid_count > 1 else math.nan
    return DataQualityMetrics(math.degrees(accuracy_rad), rms_s2s_deg, std_deg, data_loss_percent, valid_hz)


def _compute_unit_vectors(points_px: np.ndarray, screen: Screen) -> np.ndarray:
    """Return the unit vectors (n, 3) to `points_px` from an eye in front of the center of `screen`."""
    points_mm = (np.reshape(points_px, (-1, 2)) / screen.size_px - 0.5) * screen.effective_size_mm
    rays = np.column_stack([points_mm, np.full(len(points_mm), screen.distance_mm)])
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)


def _compute_nan_mean(values: np.ndarray) -> float:
    """Return the mean of the `values` that are not NaN. Unlike `np.nanmean`, it does not warn if there are none."""
    valid_values = values[~np.isnan(values)]
    return float(valid_values.mean()) if valid_values.size else math.nan

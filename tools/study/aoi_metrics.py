"""The fixations and data loss of each trial, and the metrics of each of its areas of interest (AOIs)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...engines.common.csv_files import format_csv_row
from .fixations import Fixation, compute_dispersion_radius_px, find_fixations
from .types import Box, RecordingData, Trial

FULL_TRIAL_AREA_NAME = "(whole trial)"
_RESULTS_COLUMNS = (
    "participant",
    "recording",
    "number",
    "trial",
    "stimulus",
    "duration_s",
    "data_loss_percent",
    "area",
    "dwell_s",
    "fixations",
    "first_fixation_s",
    "stimulus_path",
)
RESULTS_HEADER_PREFIX = ",".join(_RESULTS_COLUMNS)  # the entire header in version 0.4.0
RESULTS_HEADER = format_csv_row((*_RESULTS_COLUMNS, "out_of_range_percent"))
_TIME_DECIMALS = 3


class AreaMetrics(NamedTuple):
    """The metrics of one area in one trial. All are None if the trial has no valid sample."""

    area_name: str
    dwell_s: float | None = None
    fixation_count: int | None = None
    first_fixation_s: float | None = None  # from the start of the trial; None if there is no fixation


@dataclass(frozen=True, eq=False)
class TrialResult:
    """The analysis of one trial."""

    trial: Trial
    sample_indices: slice  # in the recording
    valid_sample_count: int
    data_loss_percent: float  # of the samples that are expected in the trial's duration, so dropped frames count
    out_of_range_percent: float  # the part of `data_loss_percent` with the head outside the profile's range
    fixations: list[Fixation]


def analyze_trials(recording: RecordingData, trials: Sequence[Trial]) -> Iterator[TrialResult]:
    """Yield the fixations and the data loss of each of `trials`."""
    radius_px = compute_dispersion_radius_px(recording)
    for trial in trials:
        sample_indices = recording.find_samples(trial.start_s, trial.end_s)
        gaze_px = recording.gaze_px[sample_indices]
        valid_count = int((~np.isnan(gaze_px[:, 0])).sum())
        expected_count = round(trial.duration_s / recording.interval_s)
        if expected_count <= len(gaze_px) + 1:  # one sample can fall just outside either end
            expected_count = len(gaze_px)
        data_loss_percent = 100 * (1 - valid_count / max(1, expected_count))
        out_of_range_percent = 100 * int(recording.is_out_of_range[sample_indices].sum()) / max(1, expected_count)
        fixations = find_fixations(recording.times_s[sample_indices], gaze_px, radius_px, recording.interval_s)
        yield TrialResult(trial, sample_indices, valid_count, data_loss_percent, out_of_range_percent, fixations)


def compute_area_metrics(result: TrialResult) -> list[AreaMetrics]:
    """Return the metrics of the full trial, and then those of each of its areas."""
    metrics = [_summarize_fixations(result, FULL_TRIAL_AREA_NAME, result.fixations)]
    for area_name, boxes in result.trial.areas.items():
        fixations = [fixation for fixation in result.fixations if _is_in_area(fixation, boxes)]
        metrics.append(_summarize_fixations(result, area_name, fixations))
    return metrics


def format_result_rows(recording: RecordingData, result: TrialResult) -> str:
    """Return the lines of the results file for one trial, with the columns of `RESULTS_HEADER`."""
    trial = result.trial
    trial_cells = (
        recording.participant,
        recording.name,
        trial.number,
        trial.name,
        trial.stimulus_name,
        round(trial.duration_s, _TIME_DECIMALS),
        round(result.data_loss_percent, 1),
    )
    last_cells = (trial.stimulus_path, round(result.out_of_range_percent, 1))
    rows = ((*trial_cells, *metrics, *last_cells) for metrics in compute_area_metrics(result))
    return "".join(map(format_csv_row, rows))


def _is_in_area(fixation: Fixation, boxes: Sequence[Box]) -> bool:
    return any(left <= fixation.x < right and top <= fixation.y < bottom for left, top, right, bottom in boxes)


def _summarize_fixations(result: TrialResult, area_name: str, fixations: Sequence[Fixation]) -> AreaMetrics:
    if not result.valid_sample_count:
        return AreaMetrics(area_name)
    trial = result.trial
    dwell_s = sum(min(fixation.end_s, trial.end_s) - fixation.start_s for fixation in fixations)
    first_fixation_s = round(fixations[0].start_s - trial.start_s, _TIME_DECIMALS) if fixations else None
    return AreaMetrics(area_name, round(dwell_s, _TIME_DECIMALS), len(fixations), first_fixation_s)

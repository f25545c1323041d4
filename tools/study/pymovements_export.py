"""Export of recordings as CSV files for pymovements."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...calibration.storage.participants import escape_file_name
from ...engines.common.csv_files import format_csv_row
from .resampling import resample_gaze
from .types import ExportedFile, RecordingData, SegmentedRecording, Trial

_COLUMNS = ("time", "x", "y", "number", "trial", "stimulus", "in_range")


def generate_pymovements_files(recordings: Iterable[SegmentedRecording]) -> Iterator[ExportedFile]:
    """Yield one CSV file per recording, in a directory per participant."""
    for recording, trials, _ in recordings:
        relative_path = f"{escape_file_name(recording.participant)}/{recording.path.stem}.csv"
        yield relative_path, "".join(_generate_lines(recording, trials)).encode()


def _generate_lines(recording: RecordingData, trials: Sequence[Trial]) -> Iterator[str]:
    """Yield the header, and a line for each resampled sample in `trials`. Times are in milliseconds."""
    _, times_s, gaze_px, in_range = resample_gaze(recording)
    yield format_csv_row(_COLUMNS)
    for trial in trials:
        start, end = np.searchsorted(times_s, (trial.start_s, trial.end_s))
        trial_cells = format_csv_row((trial.number, trial.name, trial.stimulus_name)).removesuffix("\n")
        samples = zip(times_s[start:end].tolist(), gaze_px[start:end].tolist(), in_range[start:end], strict=True)
        for time_s, (x, y), flag in samples:
            gaze_cells = "," if math.isnan(x) else f"{x},{y}"
            flag_cell = "" if flag is None else flag
            yield f"{1000 * time_s:.3f},{gaze_cells},{trial_cells},{flag_cell}\n"

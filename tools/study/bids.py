"""Export of recordings as a BIDS 1.11 eye-tracking dataset."""

import gzip
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np

from ...engines.common.errors import EyecontactError
from ...engines.common.json_files import encode_json
from ...engines.common.parameters import format_parameter
from .aoi_metrics import analyze_trials
from .resampling import resample_gaze
from .types import ExportedFile, RecordingData, SegmentedRecording

BIDS_VERSION = "1.11.0"
_MISSING_CELL = "n/a"
_CELL_DECIMALS = 6
_GZIP_LEVEL = 6

type _PhysioEvent = tuple[float, float, str, str]  # onset, duration, type and message


def generate_bids_files(
    recordings: Iterable[SegmentedRecording],
    task: str,
    screen_mm: tuple[float, float] | None,
    distance_mm: float | None,
) -> Iterator[ExportedFile]:
    """Yield the files of a BIDS dataset with one run per recording.

    `screen_mm` and `distance_mm` override the geometry in the recordings' metadata unless they are None.

    Raises:
        EyecontactError: If the screen geometry of a recording is incomplete.
    """
    task_label = _create_label(task)
    label_by_participant: dict[str, str] = {}
    run_counts = Counter[str]()
    for segmented in recordings:
        segmented.recording.override_geometry(screen_mm, distance_mm)
        participant = segmented.recording.participant
        if participant not in label_by_participant:
            label_by_participant[participant] = _create_label(participant, label_by_participant.values())
        subject = f"sub-{label_by_participant[participant]}"
        run_counts[subject] += 1
        path_prefix = f"{subject}/beh/{subject}_task-{task_label}_run-{run_counts[subject]}"
        yield from _generate_run_files(segmented, path_prefix, task)

    participant_rows = [(f"sub-{label}", participant) for participant, label in label_by_participant.items()]
    yield "participants.tsv", _encode_tsv([("participant_id", "code"), *participant_rows])
    yield "participants.json", _encode_sidecar({"code": {"Description": "The name under which they were recorded"}})
    description = {
        "Name": task,
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "eyecontact", "Version": version("eyecontact")}],
    }
    yield "dataset_description.json", _encode_sidecar(description)
    yield "README", f"Gaze on a screen during the task {task}, recorded through a webcam with eyecontact.\n".encode()


def _create_label(name: str, existing_labels: Iterable[str] = ()) -> str:
    """Return a label of ASCII letters and digits, as BIDS requires, that differs from `existing_labels` in any case."""
    base_label = re.sub("[^a-zA-Z0-9]", "", unicodedata.normalize("NFKD", name)) or "p"
    folded_labels = {label.casefold() for label in existing_labels}
    label = base_label
    number = 1
    while label.casefold() in folded_labels:
        number += 1
        label = f"{base_label}x{number}"
    return label


def _generate_run_files(segmented: SegmentedRecording, path_prefix: str, task: str) -> Iterator[ExportedFile]:
    recording = segmented.recording
    eye_prefix = f"{path_prefix}_recording-eye1"
    rate_hz, times_s, gaze_px, in_range = resample_gaze(recording)
    sample_rows = zip(times_s.tolist(), *gaze_px.T.tolist(), in_range, strict=True)
    yield f"{eye_prefix}_physio.tsv.gz", _encode_gzipped_tsv(sample_rows)
    yield f"{eye_prefix}_physio.json", _encode_sidecar(_build_physio_sidecar(recording, task, rate_hz))

    event_rows = [
        (trial.start_s - times_s[0], trial.duration_s, trial.name, trial.stimulus_name) for trial in segmented.trials
    ]
    yield f"{path_prefix}_events.tsv", _encode_tsv([("onset", "duration", "trial_type", "stimulus"), *event_rows])
    yield f"{path_prefix}_events.json", _encode_sidecar(_build_events_sidecar(recording, task))

    physio_events = sorted(_generate_physio_events(segmented))
    if physio_events:
        yield f"{eye_prefix}_physioevents.tsv.gz", _encode_gzipped_tsv(physio_events)
        sidecar = {
            "TaskName": task,
            "Description": "Fixations, blinks and markers",
            "Columns": ["onset", "duration", "trial_type", "message"],
            "OnsetSource": "timestamp",
        }
        yield f"{eye_prefix}_physioevents.json", _encode_sidecar(sidecar)


def _build_physio_sidecar(recording: RecordingData, task: str, rate_hz: float) -> dict[str, Any]:
    sidecar = {
        "TaskName": task,
        "SamplingFrequency": rate_hz,
        "StartTime": 0,
        "Columns": ["timestamp", "x_coordinate", "y_coordinate", "in_range"],
        "PhysioType": "eyetrack",
        "RecordedEye": "cyclopean",
        "SampleCoordinateSystem": "gaze-on-screen",
        "timestamp": {"Units": "s"},
        "x_coordinate": {"Units": "pixel"},
        "y_coordinate": {"Units": "pixel"},
        "in_range": {
            "Description": "Whether the head pose was within the calibrated range",
            "Levels": {"0": "Out of range, so the coordinates are n/a", "1": "In range"},
        },
        "Manufacturer": "eyecontact",
        "RawDataFilters": "The nearest unsmoothed sample on an even grid",
    }
    if recording.validations:
        validation = recording.validations[-1]
        errors_deg = [metrics.accuracy_deg for metrics in validation.by_dot if not math.isnan(metrics.accuracy_deg)]
        if errors_deg:
            sidecar["AverageCalibrationError"] = validation.mean.accuracy_deg
            sidecar["MaximalCalibrationError"] = max(errors_deg)
    return sidecar


def _build_events_sidecar(recording: RecordingData, task: str) -> dict[str, Any]:
    screen = recording.screen
    if not screen or not screen.size_mm or not recording.distance_mm:
        raise EyecontactError(
            f"BIDS needs the screen's geometry, and {recording.path} lacks some of it. "
            f"Give {format_parameter('screen')}, {format_parameter('screen_mm')} and {format_parameter('distance_mm')}."
        )
    return {
        "TaskName": task,
        "stimulus": {"Description": "The name of the image that was shown"},
        "StimulusPresentation": {
            "ScreenDistance": recording.distance_mm / 1000,
            "ScreenOrigin": ["top", "left"],
            "ScreenResolution": screen.size_px,
            "ScreenSize": [length_mm / 1000 for length_mm in screen.size_mm],
        },
    }


def _generate_physio_events(segmented: SegmentedRecording) -> Iterator[_PhysioEvent]:
    recording, trials, markers = segmented
    for result in analyze_trials(recording, trials):
        for fixation in result.fixations:
            yield fixation.start_s, fixation.duration_s, "fixation", ""
    blink_ranges = np.flatnonzero(np.diff(recording.is_blink, prepend=False, append=False)).reshape(-1, 2)
    for start, stop in blink_ranges.tolist():
        onset_s = recording.times_s[start]
        yield onset_s, recording.times_s[stop - 1] - onset_s + recording.interval_s, "blink", ""
    for marker in markers:
        yield marker.time_s, 0.0, "", marker.text


def _format_cell(value: object) -> str:
    if value is None:
        return _MISSING_CELL
    if isinstance(value, float):
        return _MISSING_CELL if math.isnan(value) else str(round(value, _CELL_DECIMALS))
    text = " ".join(str(value).split())  # the validator splits at every tab and newline, even inside quotes
    if '"' in text:
        return '"' + text.replace('"', '""') + '"'
    return text or _MISSING_CELL


def _encode_tsv(rows: Iterable[Sequence[object]]) -> bytes:
    return "".join("\t".join(map(_format_cell, row)) + "\n" for row in rows).encode()


def _encode_gzipped_tsv(rows: Iterable[Sequence[object]]) -> bytes:
    return gzip.compress(_encode_tsv(rows), _GZIP_LEVEL, mtime=0)


def _encode_sidecar(document: dict[str, Any]) -> bytes:
    return encode_json(document, indent=2)

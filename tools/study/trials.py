"""Segmentation of recordings into trials, by their marker files."""

import logging
import math
from collections.abc import Iterator, Sequence

from ...calibration import Screen
from ...engines.common.errors import DataFormatError, EyecontactError
from ...realtime.gaze.event_tables import get_table_path
from .areas import Area, assign_areas, read_areas
from .marker_reader import Event, find_table, read_events
from .recording_reader import read_recording
from .types import Marker, RecordingData, RecordingFile, SegmentedRecording, Trial

log = logging.getLogger(__name__)


def read_segmented_recordings(
    files: Sequence[RecordingFile],
    failures: list[str],
    default_screen: Screen | None = None,
    areas: Sequence[Area] = (),
) -> Iterator[SegmentedRecording]:
    """Yield the recording in each of `files` with its trials, holding only one in memory at a time.

    The error message of an unusable recording is appended to `failures`, and the remaining files are still read.

    Raises:
        EyecontactError: If all recordings are unusable.
    """
    for file in files:
        try:
            segmented = segment_recording(read_recording(file, default_screen), areas)
        except DataFormatError as error:
            failures.append(str(error))
            continue
        for warning in segmented.recording.warnings:
            log.warning("%s: %s", file.path, warning)
        yield segmented
    if len(failures) == len(files):
        raise EyecontactError("\n".join(failures))


def segment_recording(recording: RecordingData, areas: Sequence[Area] = ()) -> SegmentedRecording:
    """Split `recording` into trials, with the areas of its own area file and then `areas`.

    A recording without start events is one trial.
    """
    events = read_events(recording)
    markers = [Marker(event.time_s, event.text) for event in events if event.event_type == "marker"]
    boundary_events = [event for event in events if event.event_type != "marker"]
    _check_boundaries(recording, boundary_events)
    trials = _build_trials(recording, boundary_events)
    areas_path = find_table(recording, "areas")
    if areas_path:
        unmatched_areas = assign_areas(recording, trials, read_areas(areas_path, recording.warnings))
        _check_unmatched_areas(recording, boundary_events, unmatched_areas)
    assign_areas(recording, trials, areas)
    return SegmentedRecording(recording, trials, markers)


def _has_trial_numbers(events: Sequence[Event]) -> bool:
    return any(event.trial_number for event in events if event.event_type == "start")


def _check_boundaries(recording: RecordingData, boundary_events: Sequence[Event]) -> None:
    """Raise for an end event without a start event, and for trial numbers that are incomplete or repeated."""
    path = get_table_path(recording.path, "markers")
    has_numbers = _has_trial_numbers(boundary_events)
    trial_numbers: set[int] = set()
    open_trial_count = 0  # a script can nest trials, which writes consecutive end events
    for event in boundary_events:
        open_trial_count += 1 if event.event_type == "start" else -1
        if open_trial_count < 0:
            raise DataFormatError("an end has no start. Restore the start, or delete this row", path, event.line_number)
        if has_numbers and event.event_type == "start":
            if event.trial_number is None or event.trial_number in trial_numbers:
                raise DataFormatError("number is empty or repeated. Give each start its own", path, event.line_number)
            trial_numbers.add(event.trial_number)


def _check_unmatched_areas(recording: RecordingData, boundary_events: Sequence[Event], areas: Sequence[Area]) -> None:
    """Raise if the unmatched `areas` of the recording's own file show that deleted rows shifted the trial numbers."""
    if not areas or _has_trial_numbers(boundary_events):
        return
    start_count = sum(event.event_type == "start" for event in boundary_events)
    for area in areas:
        # Truncation removes only the last trials, which shifts no number.
        if int(area.selector.number or 0) > start_count and not recording.is_truncated:
            raise area.create_error(
                f"number is {area.selector.number}, but the number of starts in "
                f"{get_table_path(recording.path, 'markers').name} is {start_count}, so trials could get the "
                "areas of others. Restore its deleted rows, or add a column called number with each start's number"
            )
    recording.warnings.append(f"No trial matches line {areas[0].line_number} of {areas[0].path.name}.")


def _build_trials(recording: RecordingData, boundary_events: Sequence[Event]) -> list[Trial]:
    """Return the trials between the sorted start and end events. A start event also ends the previous trial."""
    trials: list[Trial] = []
    for event in boundary_events:
        if trials:
            trials[-1].end_s = min(trials[-1].end_s, event.time_s)
        if event.event_type == "start":
            trial = Trial(
                number=event.trial_number or len(trials) + 1,
                name=event.text,
                start_s=event.time_s,
                stimulus_path=event.stimulus_path,
                stimulus_box=event.stimulus_box,
            )
            trials.append(trial)
    if not trials:
        return [Trial(1, "whole recording", float(recording.times_s[0]), recording.end_s)]
    if trials[-1].end_s == math.inf:
        trials[-1].end_s = max(trials[-1].start_s, recording.end_s)
        recording.warnings.append(
            f"Trial {trials[-1].number} has no end marker, and is taken to last as long as the samples."
        )
    return trials

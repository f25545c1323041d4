"""Reading of a recording's marker file, and validation of its events against the samples."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...calibration import Screen
from ...engines.common.csv_files import CsvReader, unescape_formula
from ...engines.common.errors import DataFormatError
from ...engines.common.limits import to_bounded_array
from ...engines.common.numbers import NumberKind
from ...realtime.gaze.event_tables import BOX_COLUMNS, get_table_path
from ...realtime.gaze.recording_metadata import get_metadata_path
from .csv_tables import convert_to_box, iter_validated_rows, open_table, parse_edges, parse_trial_number
from .types import Box, RecordingData

EVENT_TYPES = ("marker", "start", "end")
_KNOWN_COLUMNS = ("time_s", "event", "text", "number", "stimulus", *BOX_COLUMNS)

# An event may follow the last sample, because the camera's latency and stalls delay the samples.
_WARNING_MARGIN_S = 1
_ERROR_MARGIN_S = 10
_RECORDED_ERROR_MARGIN_S = 300  # a recording has no samples while dots are shown
_RECORDED_TIME_DECIMALS = 6
_MAX_TIME_RATIO = 10  # of the last event's time to the last sample's; frame indices give 30, and milliseconds 1,000
_MIN_MILLISECOND_COUNT = 1000


class Event(NamedTuple):
    """One row of a marker file."""

    time_s: float
    event_type: str  # one of `EVENT_TYPES`
    text: str
    trial_number: int | None
    stimulus_path: str
    stimulus_box: Box | None
    line_number: int


def find_table(recording: RecordingData, table_name: str) -> Path | None:
    """Return the path of the sidecar table `table_name` of `recording`, or None if it is missing or empty."""
    path = get_table_path(recording.path, table_name)
    return path if path.exists() and path.stat().st_size else None  # a crash can leave it empty


def read_events(recording: RecordingData) -> list[Event]:
    """Return the events in the marker file of `recording`, sorted by time.

    A truncated marker file sets `recording.is_truncated`.

    Raises:
        DataFormatError: If the file is malformed or on another clock, or if it has no events although the metadata's
            `has_markers` is true and nothing is truncated.
    """
    path = get_table_path(recording.path, "markers")
    events = []
    truncation_warnings: list[str] = []
    if find_table(recording, "markers"):
        with open_table(path, ("time_s", "event"), truncation_warnings) as reader:
            # A loop retains the events that precede a truncated row.
            for row in iter_validated_rows(reader, _KNOWN_COLUMNS):
                events.append(_parse_event(reader, row, recording.screen))
    if events:
        events.sort(key=lambda event: event.time_s)
        _check_clock(recording, events, path)
    if truncation_warnings:
        recording.warnings += truncation_warnings
        recording.is_truncated = True
    if recording.has_markers and not events:
        _report_missing_markers(recording, path)
    return events


def _report_missing_markers(recording: RecordingData, path: Path) -> None:
    """Warn if an interrupted write explains why the marker file `path` has no events, and otherwise raise."""
    if not (recording.is_truncated and path.exists()):
        raise DataFormatError(
            f"it has markers, but {path.name} is missing or empty. Restore that file, or set has_markers to false in "
            f"{get_metadata_path(recording.path).name} to analyze the recording as one trial",
            recording.path,
        )
    recording.warnings.append(f"The markers in {path.name} are lost, so the recording is analyzed as one trial.")


def _parse_event(reader: CsvReader, row: dict[str, str], screen: Screen | None) -> Event:
    event_type = row.get("event", "").lower()
    if event_type not in EVENT_TYPES:
        raise ValueError(f"event must be one of {', '.join(EVENT_TYPES)}; got {event_type[:20]!r}")
    time_s = reader.parse_number(row.get("time_s", ""), "time_s", NumberKind.DECIMAL)
    has_box = any(row.get(column) for column in BOX_COLUMNS)
    return Event(
        time_s=to_bounded_array(time_s).item(),
        event_type=event_type,
        text=unescape_formula(row.get("text", "")),
        trial_number=parse_trial_number(reader, row),
        stimulus_path=unescape_formula(row.get("stimulus", "")),
        stimulus_box=convert_to_box(parse_edges(reader, row), screen) if has_box else None,
        line_number=reader.line_number,
    )


def _has_recorded_precision(events: Sequence[Event]) -> bool:
    """Return whether the times have six decimals, as `Recording` writes them. As milliseconds, they have only three."""
    times_s = [round(event.time_s, _RECORDED_TIME_DECIMALS) for event in events]
    is_rounded = times_s == [event.time_s for event in events]
    return is_rounded and any(time_s != round(time_s, _RECORDED_TIME_DECIMALS - 3) for time_s in times_s)


def _check_clock(recording: RecordingData, events: Sequence[Event], path: Path) -> None:
    """Raise if the sorted `events` have another unit or origin than the samples. Warn if only some are outside."""
    start_s = float(recording.times_s[0])
    end_s = recording.end_s
    sample_span = f"the samples, which span {start_s:g} to {end_s:g} s"
    distances_s = [max(start_s - event.time_s, event.time_s - end_s) for event in events]
    last_event = events[-1]
    are_integers = all(event.time_s.is_integer() for event in events)
    has_other_unit = last_event.time_s > end_s + _ERROR_MARGIN_S and (
        last_event.time_s > _MAX_TIME_RATIO * end_s or (are_integers and last_event.time_s >= _MIN_MILLISECOND_COUNT)
    )
    if recording.has_markers and _has_recorded_precision(events):  # a trial can outlast the camera by any duration
        has_other_clock = min(distances_s) > _RECORDED_ERROR_MARGIN_S
    else:
        has_other_clock = has_other_unit or min(distances_s) > _ERROR_MARGIN_S
    if has_other_clock and not recording.is_truncated:
        raise DataFormatError(
            f"time_s is {last_event.time_s:g}, far outside {sample_span}. Give seconds on the clock of "
            f"{recording.path.name}, not milliseconds, frames or the time of day",
            path,
            last_event.line_number,
        )
    outside_count = sum(distance_s > _WARNING_MARGIN_S for distance_s in distances_s)
    if outside_count:
        recording.warnings.append(f"Rows of {path.name} outside {sample_span}: {outside_count:,}.")

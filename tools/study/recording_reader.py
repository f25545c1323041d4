"""Finding and reading recordings, including truncated ones, ones without metadata, and spreadsheet exports."""

import logging
import math
import os
from array import array
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from ...calibration import Screen
from ...calibration.storage.participants import PROFILE_FILE_NAME
from ...engines.common.csv_files import CsvReader
from ...engines.common.errors import DataFormatError
from ...engines.common.limits import MAX_MAGNITUDE
from ...engines.common.numbers import NumberKind
from ...realtime.defaults import STILL_FRAME_RATE_HZ
from ...realtime.gaze.recording_metadata import get_metadata_path
from ...realtime.gaze.staging import find_original_recording
from ...realtime.sources.image_io import get_natural_sort_key
from .csv_tables import open_table
from .metadata_reader import load_metadata
from .types import RecordingData, RecordingFile

log = logging.getLogger(__name__)

REQUIRED_COLUMNS = ("time_s", "valid", "x", "y")
MAX_FRAME_RATE_HZ = 5000
_RATE_WINDOW_S = 0.1
_TRUE_CELLS = ("1", "1.0", "1,0", "1.00", "1,00", "true")
_FALSE_CELLS = ("0", "0.0", "0,0", "0.00", "0,00", "false")

# The frame index, the time, x, y, is_blink and is_out_of_range. A plain tuple is faster to create than a NamedTuple.
type _Sample = tuple[float, float, float, float, bool, bool]
_SAMPLE_LENGTH = 6


def find_recordings(paths: Collection[Path]) -> list[RecordingFile]:
    """Return the distinct recordings that `paths` name. A directory is searched recursively.

    The search skips, with a warning, the staged recording of an incomplete overwrite if the original still exists.

    Raises:
        DataFormatError: If a directory contains no recording.
    """
    recording_paths: list[Path] = []
    explicit_paths = {path.resolve() for path in paths}
    for path in paths:
        for recording_path in _search_directory(path) if path.is_dir() else [path]:
            original_path = find_original_recording(recording_path)
            if original_path is None or recording_path.resolve() in explicit_paths:
                recording_paths.append(recording_path)
            else:
                log.warning(
                    "%s is skipped: it is from an incomplete run that was to replace %s. To include it, pass its path.",
                    recording_path,
                    original_path.name,
                )
    path_by_resolved = {path.resolve(): path for path in recording_paths}

    common_parent = None
    if len({resolved.anchor for resolved in path_by_resolved}) == 1:  # different drives have no common parent
        common_parent = os.path.commonpath([resolved.parent for resolved in path_by_resolved])
    return [
        RecordingFile(path, (resolved.relative_to(common_parent) if common_parent else resolved).as_posix())
        for resolved, path in path_by_resolved.items()
    ]


def _search_directory(directory: Path) -> list[Path]:
    csv_paths = sorted(
        directory.rglob("[!.]*.[cC][sS][vV]"),
        key=lambda path: (get_natural_sort_key(path.parent), get_natural_sort_key(path)),
    )
    recording_paths = [path for path in csv_paths if _is_possible_recording(path)]
    if not recording_paths:
        raise DataFormatError("it holds no gaze recordings", directory)
    return recording_paths


def _is_possible_recording(path: Path) -> bool:
    """Return whether `path` is a recording or may be a damaged one, whose error `read_recording` then reports."""
    try:
        with open_table(path, REQUIRED_COLUMNS):
            return True
    except DataFormatError as error:
        is_unreadable = isinstance(error.__cause__, UnicodeError | OSError)
        return get_metadata_path(path).exists() or (is_unreadable and "." not in path.stem)


def read_recording(file: RecordingFile, default_screen: Screen | None = None) -> RecordingData:
    """Read a recording and its metadata. `default_screen` applies if the metadata has no screen.

    Raises:
        DataFormatError: If the samples are unusable, or if the metadata is too large or from a newer version.
    """
    warnings: list[str] = []
    frame_indices, times_s, x_px, y_px, blink_flags, out_of_range_flags = _read_samples(file.path, warnings).T
    recording = RecordingData(
        path=file.path,
        name=file.name,
        participant=_infer_participant(file),
        frame_indices=frame_indices.copy(),
        times_s=times_s.copy(),
        gaze_px=np.column_stack([x_px, y_px]),
        is_blink=blink_flags > 0,
        is_out_of_range=out_of_range_flags > 0,
        is_truncated=bool(warnings),
        warnings=warnings,
    )
    if recording.is_out_of_range.any():
        warnings.append(
            f"The head was out of the profile's range in {recording.is_out_of_range.sum():,} of {len(times_s):,} "
            "samples. They count as lost."
        )
    _check_frame_rate(recording)
    load_metadata(recording)
    recording.screen = recording.screen or default_screen
    return recording


def _read_samples(path: Path, warnings: list[str]) -> np.ndarray:
    """Return an array with one `_Sample` per row of the CSV file `path`."""
    values = array("d")
    required_columns: set[str] = set(REQUIRED_COLUMNS)
    previous_time_s = -math.inf
    with open_table(path, REQUIRED_COLUMNS, warnings) as reader:
        for row_index, row in enumerate(reader.iter_rows()):
            if "status" in row:  # this column follows y, so a later row without it may have a truncated y
                required_columns.add("status")
            if "confidence" in row and "in_range" in row:  # this column follows in_range
                required_columns.add("in_range")
            if not required_columns <= row.keys():
                raise ValueError("there are too few cells")
            sample = _parse_sample(row, row_index, reader)
            time_s = sample[1]
            if time_s < previous_time_s:
                raise ValueError("time runs backwards. Sort the rows by time_s")
            if max(map(abs, sample)) > MAX_MAGNITUDE:
                raise ValueError(f"a number is beyond {MAX_MAGNITUDE:g}")
            values.extend(sample)
            previous_time_s = time_s
    if not values:
        raise DataFormatError("it has no samples", path)
    return np.frombuffer(values).reshape(-1, _SAMPLE_LENGTH)


def _parse_sample(row: dict[str, str], row_index: int, reader: CsvReader) -> _Sample:
    frame_index = reader.parse_number(row["frame"], "frame", NumberKind.COUNT) if row.get("frame") else row_index
    if row["time_s"]:
        time_s = reader.parse_number(row["time_s"], "time_s", NumberKind.DECIMAL)
    else:  # still images have no times
        time_s = row_index / STILL_FRAME_RATE_HZ

    if not _parse_flag(row, "valid"):
        is_blink = row.get("status", "").lower() == "eyes_shut"
        return frame_index, time_s, math.nan, math.nan, is_blink, row.get("in_range", "").lower() in _FALSE_CELLS
    if row.get("in_range") and not _parse_flag(row, "in_range"):
        return frame_index, time_s, math.nan, math.nan, False, True
    return frame_index, time_s, reader.parse_number(row["x"], "x"), reader.parse_number(row["y"], "y"), False, False


def _parse_flag(row: dict[str, str], column: str) -> bool:
    cell = row[column].lower()
    if cell in _TRUE_CELLS:
        return True
    if cell in _FALSE_CELLS:
        return False
    raise ValueError(f"{column} must be 1 or 0; got {cell[:20]!r}")


def _infer_participant(file: RecordingFile) -> str:
    """Return the participant whose directory contains `file`, or else the recording's name without its suffix."""
    directory = file.path.resolve().parent
    if (directory / PROFILE_FILE_NAME).exists():
        return unquote(directory.name)
    return file.name.rpartition(".")[0] or file.name


def _check_frame_rate(recording: RecordingData) -> None:
    """Detect times that are in another unit, or that a spreadsheet rounded. Both would yield wrong fixations."""
    times_s = recording.times_s
    window_length = round(MAX_FRAME_RATE_HZ * _RATE_WINDOW_S)
    window_durations_s = times_s[window_length:] - times_s[:-window_length]
    if recording.interval_s < 1 / MAX_FRAME_RATE_HZ or (window_durations_s < _RATE_WINDOW_S).any():
        raise DataFormatError(
            f"it has over {MAX_FRAME_RATE_HZ:,} frames per second. Check its time_s and frame columns", recording.path
        )
    if 2 * len(np.unique(times_s)) <= len(times_s):
        recording.warnings.append(
            "Most samples have the same time as another, so fixations are missed. Was it rounded?"
        )

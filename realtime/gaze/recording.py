"""The writer of a gaze recording: a CSV file that grows by complete rows, with its metadata and event tables."""

import logging
import math
import os
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, Self

import platformdirs

from ...calibration import Dot, Profile, Validation
from ...engines.common.atomic_files import (
    can_create_file,
    commit_file_set,
    generate_numbered_paths,
    write_all_atomically,
)
from ...engines.common.csv_files import append_line
from ...engines.common.json_files import encode_json, save_json
from ...engines.common.parameters import format_parameter
from ..errors import OutputError
from ..sinks.output_lock import check_output_unlocked, lock_output
from .event_tables import BOX_COLUMNS, TABLE_COLUMNS, EventTables, get_table_path
from .gaze_csv import CSV_HEADER, format_gaze_row
from .recording_metadata import (
    RECORDING_FORMAT,
    RecordedDriftCorrection,
    RecordedValidation,
    RecordingMetadata,
    create_recording_metadata,
    get_metadata_path,
)
from .staging import generate_staging_path
from .types import Gaze

log = logging.getLogger(__name__)

Box = Sequence[float]  # left, top, right and bottom, in screen pixels
_JSON_INDENT = 2
_FORMAT_PREFIX_BYTES = 100  # a metadata file names its format within this many bytes


def generate_recording_path(name: str, directory: Path | None = None) -> Path:
    """Return an unused path `NAME-DATE-TIME.csv` in `directory`, which defaults to one in the user's documents."""
    directory = directory or platformdirs.user_documents_path() / "eyecontact"
    candidates = generate_numbered_paths(directory / f"{name}-{datetime.now():%Y%m%d-%H%M%S}.csv")
    return next(path for path in candidates if not path.exists())


class Recording:
    """A writer of a gaze recording. Use it as a context manager, or call `close`.

    The path is checked at once, but no file is created until the first row is written. From then on, the path is
    locked against other runs. An existing recording is replaced only by `close`; until then, the rows go to
    `NAME.incomplete.csv`. If the `with` block raises, both recordings are kept, except for Ctrl-C on a live source.

    Args:
        path: The CSV file to write. The metadata goes to the same path with ".json" appended.
        overwrite: Whether an existing recording may be replaced.
        participant: The participant's name, for the metadata.

    Raises:
        OutputError: `path` is not writable, another run is writing it, it exists and `overwrite` is false, or an
            unrelated file has the metadata's path.

    Attributes:
        path: The path of the CSV file. If the existing recording was kept, it changes to that of the new rows.
        metadata_path: The path of the metadata file.
        row_count: The number of rows written so far.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, overwrite: bool = False, participant: str | None = None
    ) -> None:
        self.path = Path(path)
        self.row_count = 0
        self._overwrite = overwrite
        self._participant_name = participant
        self._output_path = self.path  # differs from `path` while an existing recording awaits replacement
        self._absolute_path = self.path  # set with the first row, since the working directory may change before `close`
        self._locks = ExitStack()
        self._replaces_tables = False  # false if the existing tables were written by the user
        self._file: BinaryIO | None = None
        self._metadata: RecordingMetadata | None = None
        self._event_tables = EventTables(self.path)
        self._clock_origin: float | None = None  # the `time.perf_counter` value at which `time_s` was 0
        self._last_event_time_s = -math.inf
        self._trial_count = 0
        self._last_drift: Dot | None = None
        self._last_validation: Validation | None = None
        self._check_paths()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: type[BaseException] | None, *_: object) -> None:
        is_live = self._clock_origin is not None
        self.close(is_complete=exception_type is None or (is_live and exception_type is KeyboardInterrupt))

    @property
    def metadata_path(self) -> Path:
        return get_metadata_path(self.path)

    @property
    def _is_staged(self) -> bool:
        return self._output_path != self.path

    def write(self, result: Gaze) -> None:
        """Append the row of `result`, and add a new drift correction or validation of its profile to the metadata.

        Raises:
            OutputError: A file cannot be written. The earlier rows are kept.
        """
        frame = result.frame
        with self._translate_os_errors():
            file = self._file or self._create_files(result)
            if result.profile:
                self._record_profile_changes(result.profile, frame.index)
            append_line(file, format_gaze_row(result))
        self._clock_origin = frame.captured_at - frame.timestamp_s if frame.is_live and not frame.is_still else None
        self.row_count += 1

    def mark(self, text: str, timestamp: float | None = None) -> float:
        """Write a marker.

        Args:
            text: The marker's text.
            timestamp: The marker's time on the clock of `time.perf_counter`. None is the current time.

        Returns:
            The marker's time in seconds, on the clock of the `time_s` column.

        Raises:
            OutputError: The source is not live, no row has been written yet, or the file cannot be written.
        """
        return self._write_event(timestamp, "marker", text)

    def start_trial(
        self,
        name: str,
        stimulus: str | os.PathLike[str] | None = None,
        box: Box | None = None,
        areas: Mapping[str, Box] | None = None,
        timestamp: float | None = None,
    ) -> None:
        """Write the start of a trial. The arguments are those of `Experiment.trial`, and `timestamp` as in `mark`."""
        timestamp = timestamp or time.perf_counter()
        area_rows = [(str(area_name), *_parse_box(area_box)) for area_name, area_box in (areas or {}).items()]
        stimulus_path = stimulus and str(Path(stimulus).absolute())
        stimulus_edges = [None] * len(BOX_COLUMNS) if box is None else _parse_box(box)
        self._append_event(timestamp, "start", name, stimulus_path, *stimulus_edges, self._trial_count + 1)
        self._trial_count += 1  # before the metadata is saved, so that a failure there repeats no number
        self._declare_markers()
        with self._translate_os_errors():
            for row in area_rows:
                self._append_table_row("areas", (self._trial_count, *row))

    def end_trial(self, timestamp: float | None = None) -> None:
        """Write the end of the current trial, with `timestamp` as in `mark`."""
        self._write_event(timestamp, "end")

    def close(self, *, is_complete: bool = True) -> None:
        """Close the files, and release the lock.

        Args:
            is_complete: Whether the run succeeded. Only then is an existing recording replaced.

        Raises:
            OutputError: The existing recording cannot be replaced. Both recordings are kept.
        """
        with self._locks:
            self._event_tables.close()
            if self._file:
                self._file.close()
            if not self._is_staged:
                return
            if not self.row_count:
                for staged_path in self._map_staged_paths():
                    staged_path.unlink(missing_ok=True)
                self._output_path = self.path
                self._file = None
                return
            try:
                if is_complete:
                    with self._translate_os_errors():
                        commit_file_set(self._map_staged_paths())
            finally:
                if self._output_path.exists():
                    self.path = self._output_path
                self._output_path = self.path

    def _map_staged_paths(self) -> dict[Path, Path]:
        """Return the final path of each staged file, including tables that only the replaced recording has."""
        final_paths = {
            self._output_path: self._absolute_path.resolve(),
            get_metadata_path(self._output_path): get_metadata_path(self._absolute_path).resolve(),
        }
        for table_name in TABLE_COLUMNS:
            staged_path = get_table_path(self._output_path, table_name)
            if self._replaces_tables or staged_path.exists():  # old times are on the clock of the old recording
                final_paths[staged_path] = get_table_path(self._absolute_path, table_name)
        return final_paths

    def _check_paths(self) -> None:
        path = self.path
        if not can_create_file(path) or (path.exists() and not os.access(path, os.W_OK)):
            raise OutputError(
                f"{path} cannot be written: it is not a regular file, or it is read-only. Choose another path."
            )
        check_output_unlocked(path)
        if self.metadata_path.is_file():
            with self.metadata_path.open("rb") as file:
                prefix = file.read(_FORMAT_PREFIX_BYTES)
            if RECORDING_FORMAT.encode() not in prefix:
                raise OutputError(
                    f"{self.metadata_path} exists and is not the metadata of a recording. Choose another name."
                )
        if path.exists() and not self._overwrite:
            raise OutputError(
                f"{path} already exists. "
                f"Choose another name, or add {format_parameter('overwrite', True)} to replace it."
            )

    @contextmanager
    def _translate_os_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            suffix = f" The {self.row_count} rows so far are kept." if self.row_count else ""
            failed_path = self.path if self._is_staged else error.filename or self.path
            raise OutputError(
                f"{failed_path} cannot be written ({error.strerror}). Free some space, or choose another path.{suffix}"
            ) from error

    def _create_files(self, first_result: Gaze) -> BinaryIO:
        """Create the CSV and metadata files. A failure keeps any earlier recording, and leaves no empty file."""
        self._last_drift = first_result.profile.drift if first_result.profile else None
        self._metadata = create_recording_metadata(first_result, self._participant_name)
        self._absolute_path = self.path.absolute()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as locks, ExitStack() as rollback:
            locks.enter_context(lock_output(self.path))
            output_path = self.path
            if self._overwrite and (self.path.exists() or self.metadata_path.exists()):
                old_metadata = self.metadata_path.read_bytes() if self.metadata_path.exists() else b""
                self._replaces_tables = b'"has_markers": true' in old_metadata
                output_path = generate_staging_path(self.path)
                locks.enter_context(lock_output(output_path))
            output_path.resolve().touch(exist_ok=False)
            rollback.callback(output_path.resolve().unlink)
            metadata_bytes = encode_json(self._metadata, indent=_JSON_INDENT)
            try:
                write_all_atomically({output_path: CSV_HEADER.encode(), get_metadata_path(output_path): metadata_bytes})
            except OSError as error:
                error.filename = str(self.path)
                raise
            self._file = output_path.open("ab", buffering=0)
            self._output_path = output_path
            self._event_tables = EventTables(output_path)
            rollback.pop_all()
            if self._is_staged:  # the finalizer also runs if `close` is never called
                locks.callback(weakref.finalize(self, _warn_if_not_replaced, self.path, output_path))
            self._locks = locks.pop_all()
        return self._file

    def _append_table_row(self, table_name: str, cells: Sequence[object]) -> None:
        table_path = get_table_path(self._absolute_path, table_name)
        if self._is_staged and not self._replaces_tables and table_path.exists():
            raise OutputError(f"{table_path} exists and was not written by a recording. Move it.")
        self._event_tables.append_row(table_name, cells)

    def _record_profile_changes(self, profile: Profile, frame_index: int) -> None:
        assert self._metadata is not None
        if profile.drift and profile.drift is not self._last_drift:
            self._last_drift = profile.drift
            self._metadata.drift_corrections.append(RecordedDriftCorrection(frame_index, profile.drift.target_px))
            self._save_metadata()
        if profile.validation and profile.validation is not self._last_validation:
            self._last_validation = profile.validation
            self._metadata.validations.append(RecordedValidation.from_validation(profile.validation, frame=frame_index))
            self._save_metadata()

    def _write_event(self, timestamp: float | None, *cells: object) -> float:
        """Write a row to the markers table and declare the table in the metadata. Return the row's `time_s`."""
        time_s = self._append_event(timestamp, *cells)
        self._declare_markers()
        return time_s

    def _append_event(self, timestamp: float | None, *cells: object) -> float:
        """Append a row to the markers table, and return its `time_s`, which never decreases."""
        timestamp = timestamp or time.perf_counter()
        if self._clock_origin is None or self._metadata is None:
            raise OutputError("A marker needs a live recording that has its first row.")
        self._last_event_time_s = max(self._last_event_time_s, round(timestamp - self._clock_origin, 6))
        with self._translate_os_errors():
            self._append_table_row("markers", (self._last_event_time_s, *cells))
        return self._last_event_time_s

    def _declare_markers(self) -> None:
        assert self._metadata is not None
        if not self._metadata.has_markers:
            self._metadata.has_markers = True
            with self._translate_os_errors():
                self._save_metadata()

    def _save_metadata(self) -> None:
        save_json(get_metadata_path(self._output_path), self._metadata, indent=_JSON_INDENT)


def _warn_if_not_replaced(path: Path, staged_path: Path) -> None:
    if staged_path.exists():
        log.warning("%s is unchanged. The new rows are in %s.", path, staged_path)


def _parse_box(box: Box) -> list[float]:
    edges = [float(edge) for edge in box]
    if len(edges) == 4 and math.isfinite(sum(edges)):
        left, top, right, bottom = edges
        if left < right and top < bottom:
            return edges
    raise ValueError(
        f"A box must be (left, top, right, bottom), finite, with left < right and top < bottom; got {box}."
    )

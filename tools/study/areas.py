"""Areas of interest (AOIs): reading them from CSV files, and matching them to trials."""

import itertools
import math
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ...calibration import Screen
from ...engines.common.csv_files import CsvReader, unescape_formula
from ...engines.common.errors import DataFormatError
from ...engines.common.numbers import Coordinate
from ...realtime.gaze.event_tables import BOX_COLUMNS
from .csv_tables import convert_to_box, iter_validated_rows, open_table, parse_edges, parse_trial_number
from .types import Box, RecordingData, Trial, split_stimulus_path

_REQUIRED_COLUMNS = ("area", *BOX_COLUMNS)
_KNOWN_COLUMNS = (*_REQUIRED_COLUMNS, "stimulus", "trial", "number")
_SUMMARY_NAMES = ("total", "totals", "subtotal", "grand total", "sum", "average")
_MAX_WARNING_COUNT = 10
_UNNAMED_AREA = "(unnamed)"
_UNIT_REMEDY = "Give whole pixels from the top left, or percentages such as 50%"
_MAX_NORMALIZED_LENGTH = 2  # normalized coordinates span 0 to 1, or -1 to 1


class TrialSelector(NamedTuple):
    """The case-folded properties of the trials to which an area applies. An empty string matches any value."""

    number: str
    name: str
    stimulus: str


class Area(NamedTuple):
    """One row of an area file. Rows with the same name form one area."""

    name: str
    edges: tuple[Coordinate, ...]  # in the order of `BOX_COLUMNS`
    selector: TrialSelector
    path: Path
    line_number: int
    is_recorded: bool  # whether the row is next to a recording and formatted as `Recording` writes it

    def create_error(self, reason: str) -> DataFormatError:
        """Return an error with `reason`, and the path and line number of this row."""
        return DataFormatError(reason, self.path, self.line_number)


def read_areas(path: Path, warnings: list[str] | None = None) -> list[Area]:
    """Read the area file `path`. Pass the `warnings` of the recording if it is that recording's own file.

    A truncated last row is then reported in `warnings` instead of raising.

    Raises:
        DataFormatError: If the file is unreadable or malformed.
    """
    areas = []
    with open_table(path, _REQUIRED_COLUMNS, warnings) as reader:
        for row in iter_validated_rows(reader, _KNOWN_COLUMNS):
            edges = parse_edges(reader, row)
            is_recorded = warnings is not None and _has_recorded_format(row, edges)
            name = unescape_formula(row.get("area", ""))
            if not name and not is_recorded:
                raise ValueError("an area has no name")
            area = Area(
                name or _UNNAMED_AREA, edges, _parse_selector(reader, row), path, reader.line_number, is_recorded
            )
            if not any(edge.is_percentage for edge in edges):
                convert_to_box(edges, None)  # an empty box in the last row is attributed to truncation
            areas.append(area)
    _check_summary_rows(areas)
    return areas


def _has_recorded_format(row: dict[str, str], edges: Sequence[Coordinate]) -> bool:
    """Return whether `row` is formatted as `Recording` writes it. The last cell is ignored, as it may be truncated."""
    cells = [row[column] for column in BOX_COLUMNS[:-1]]
    return row.get("number", "").isdecimal() and cells == [repr(edge.value) for edge in edges[:-1]]


def _parse_selector(reader: CsvReader, row: dict[str, str]) -> TrialSelector:
    number = parse_trial_number(reader, row)
    name = unescape_formula(row.get("trial", ""))
    stimulus = "/".join(split_stimulus_path(unescape_formula(row.get("stimulus", ""))))
    return TrialSelector(str(number or ""), name.casefold(), stimulus.casefold())


def _check_summary_rows(areas: Sequence[Area]) -> None:
    """Raise for a row that is named like a spreadsheet's summary row, or a last row that holds the column sums."""
    for area in areas:
        if not area.is_recorded and area.name.casefold().rstrip(" :") in _SUMMARY_NAMES:
            raise area.create_error(f"{area.name} is the name of a summary row. Delete the row, or rename the area")
    if len(areas) <= 2:
        return
    *other_areas, last_area = areas
    if not (last_area.is_recorded or last_area.selector.name or last_area.selector.stimulus):
        sums = [
            sum(edge.value for edge in column) for column in zip(*(area.edges for area in other_areas), strict=True)
        ]
        if all(math.isclose(edge.value, total) for edge, total in zip(last_area.edges, sums, strict=True)):
            raise last_area.create_error(
                f"{last_area.name[:30]} holds the sums of the rows above it. Delete the row, or move it to the top"
            )


def list_selectors(trial: Trial) -> list[TrialSelector]:
    """Return all selectors that match `trial`. Its stimulus matches any tail of its path, with or without suffix."""
    parts = split_stimulus_path(trial.stimulus_path.casefold())
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    tails_without_suffix = [tail.removesuffix(PureWindowsPath(tail).suffix) for tail in tails]
    numbers = ("", str(trial.number))
    names = dict.fromkeys(("", trial.name.casefold()))
    stimuli = dict.fromkeys(("", *tails, *tails_without_suffix))
    return list(itertools.starmap(TrialSelector, itertools.product(numbers, names, stimuli)))


def assign_areas(recording: RecordingData, trials: Sequence[Trial], areas: Sequence[Area]) -> list[Area]:
    """Add the matching `areas` to each of `trials`. An area replaces one that the trial has under the same name.

    Returns:
        The areas that match no trial.

    Raises:
        DataFormatError: If a matching area is not a plausible region of the screen of `recording`. A recorded area
            only adds a warning to `recording`, because `Experiment.trial` accepts any non-empty box.
    """
    areas_by_selector: dict[TrialSelector, list[Area]] = {}
    for area in areas:
        areas_by_selector.setdefault(area.selector, []).append(area)
    box_by_area: dict[Area, Box] = {}
    warning_by_name: dict[str, str] = {}
    for trial in trials:
        boxes_by_name: dict[str, list[Box]] = {}
        for selector in list_selectors(trial):
            for area in areas_by_selector.get(selector, ()):
                if area not in box_by_area:
                    box_by_area[area] = _resolve_box(area, recording, warning_by_name)
                boxes_by_name.setdefault(area.name, []).append(box_by_area[area])
        trial.areas |= boxes_by_name
    recording.warnings.extend(itertools.islice(warning_by_name.values(), _MAX_WARNING_COUNT))
    return [area for area in areas if area not in box_by_area]


def _resolve_box(area: Area, recording: RecordingData, warning_by_name: dict[str, str]) -> Box:
    """Return the box of `area` in pixels. A recorded area that is implausible adds an entry to `warning_by_name`."""
    try:
        box = convert_to_box(area.edges, recording.screen)
    except ValueError as error:
        raise area.create_error(str(error)) from None
    defect = _describe_defect(box, recording.screen)
    if defect and not area.is_recorded:
        raise area.create_error(f"{area.name[:30]} is {defect} in {recording.name}. {_UNIT_REMEDY}")
    if defect:
        warning_by_name.setdefault(area.name, f"The script's area {area.name[:30]} is {defect}.")
    return box


def _describe_defect(box: Box, screen: Screen | None) -> str | None:
    """Return why `box` is probably not in pixels of `screen`, or None if it is plausible."""
    left, top, right, bottom = box
    if min(right - left, bottom - top) <= _MAX_NORMALIZED_LENGTH:
        return f"only {right - left:g} by {bottom - top:g} pixels"
    if _is_off_screen(box, screen):
        return f"off the {screen} screen" if screen else "off the screen"
    return None


def _is_off_screen(box: Box, screen: Screen | None) -> bool:
    """Return whether `box` is outside `screen`, or is centered on or before the origin, as in PsychoPy's units."""
    left, top, right, bottom = box
    width, height = screen.size_px if screen else (math.inf, math.inf)
    is_outside = right <= 0 or bottom <= 0 or left >= width or top >= height
    return is_outside or (left + right <= 0 and top + bottom <= 0 and right < width)

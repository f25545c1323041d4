"""The study report: one HTML page and one CSV file of results for a set of recordings."""

import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ...calibration import Screen
from . import report_html
from .aoi_metrics import RESULTS_HEADER, analyze_trials, format_result_rows
from .areas import Area, list_selectors
from .stimuli import StimulusCache
from .trials import read_segmented_recordings
from .types import RecordingFile

log = logging.getLogger(__name__)

_MAX_LISTED_AREA_COUNT = 10
_MAX_LISTED_STIMULUS_COUNT = 5


class Report(NamedTuple):
    """The content of a report's two files."""

    html: str
    results_csv: str
    failures: list[str]  # the error message of each recording that was skipped


def build_report(
    files: Sequence[RecordingFile],
    areas: Sequence[Area] = (),
    stimulus_directories: Sequence[Path] = (),
    default_screen: Screen | None = None,
    on_progress: Callable[[], object] = lambda: None,
) -> Report:
    """Analyze the recordings in `files`.

    Args:
        files: The recordings.
        areas: Areas of interest, in addition to those of each recording's own area file.
        stimulus_directories: Directories to search for stimulus images that have moved.
        default_screen: The screen of recordings whose metadata has none.
        on_progress: Called after each trial.

    Raises:
        EyecontactError: If no recording is usable.
    """
    stimuli = StimulusCache(stimulus_directories)
    unmatched_area_names = {area.selector: area.name for area in areas}
    csv_chunks = [RESULTS_HEADER]
    overview_rows = []
    sections = []
    failures: list[str] = []
    for recording, trials, markers in read_segmented_recordings(files, failures, default_screen, areas):
        results = list(analyze_trials(recording, trials))
        canvas_size_wh = report_html.compute_canvas_size(recording)
        sections.append(report_html.render_recording_section(recording, len(overview_rows)))
        overview_rows.append(report_html.build_overview_row(recording, results))
        for result in results:
            sections.append(report_html.render_trial_section(recording, result, markers, stimuli, canvas_size_wh))
            csv_chunks.append(format_result_rows(recording, result))
            for selector in list_selectors(result.trial):
                unmatched_area_names.pop(selector, None)
            on_progress()

    warnings = _format_warnings(list(unmatched_area_names.values()), stimuli.missing_names)
    for warning in warnings:
        log.warning("%s", warning)
    html_chunks = [
        report_html.HTML_HEAD,
        *map(report_html.render_note, failures + warnings),
        report_html.render_overview(overview_rows),
        stimuli.render_definitions(),
        *sections,
    ]
    return Report("\n".join(html_chunks), "".join(csv_chunks), failures)


def _format_warnings(unmatched_area_names: Sequence[str], missing_stimulus_names: Iterable[str]) -> list[str]:
    warnings = [
        f"No trial has the number, name or stimulus that is given for the area {name}."
        for name in unmatched_area_names[:_MAX_LISTED_AREA_COUNT]
    ]
    listed_names = sorted(missing_stimulus_names)[:_MAX_LISTED_STIMULUS_COUNT]
    if listed_names:
        warnings.append(f"No image was found for {', '.join(listed_names)}. Give its directory with --stimuli.")
    return warnings

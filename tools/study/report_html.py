"""The HTML of a report. It has no scripts, loads no other resource, and escapes all text from the user's files."""

import bisect
import math
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from ...calibration import Validation
from . import report_svg
from .aoi_metrics import TrialResult, compute_area_metrics
from .fixations import compute_dispersion_radius_px
from .stimuli import StimulusCache
from .types import Marker, RecordingData

HTML_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>eyecontact report</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1b212b; max-width: 1400px; margin: 2em auto; padding: 0 1.5em }
h2 { border-top: 2px solid #1b212b; margin-top: 2em; padding-top: .6em }
h2, h3, td { overflow-wrap: anywhere }
small, figcaption { color: #5c6778; font-weight: normal; font-size: 13px }
section { content-visibility: auto; contain-intrinsic-size: auto 420px }
.row { display: grid; grid-template-columns: repeat(auto-fill, minmax(340px, 1fr)); gap: 1em; align-items: start }
.wide { grid-template-columns: repeat(auto-fill, minmax(min(520px, 100%), 1fr)) }
.note { background: #fff3df; border-left: 4px solid #f29d26; padding: .4em .8em }
figure { margin: 0 }
figure svg { display: block; background: #f1f3f6; border-radius: 4px }
table { border-collapse: collapse; margin: .6em 0; font-variant-numeric: tabular-nums }
th, td { padding: .15em .7em; text-align: right; border-bottom: 1px solid #dde2e9 }
tr > :first-child { text-align: left; padding-left: 0 }
path, rect, circle { vector-effect: non-scaling-stroke; fill: none; stroke-linecap: round; stroke-linejoin: round }
circle { fill: #35d0ba88; stroke: #0b7d6e }
text { paint-order: stroke; stroke: #fff; stroke-width: .18em; stroke-linejoin: round }
.area { stroke: #d9480f; stroke-width: 1.5; stroke-dasharray: 5 3 } .name { fill: #d9480f; dominant-baseline: hanging }
.late { text-anchor: end }
.order { text-anchor: middle; dominant-baseline: central } .rule { stroke: #aab3c0 } .dot { stroke: #d9480f }
.scan, path.x { stroke: #0b7d6e } path.y { stroke: #5f3dc4 } text.x { fill: #0b7d6e } text.y { fill: #5f3dc4 }
</style>
<h1>Gaze report</h1>
"""

_OVERVIEW_HEADER = (
    "Participant",
    "Recording",
    "Minutes",
    "Trials",
    "Missing",
    "Accuracy, °",
    "RMS-S2S, °",
    "Loss, %",
    "Out of range, %",
)
_VALIDATION_HEADER = ("Dot", "Accuracy, °", "RMS-S2S, °", "STD, °", "Loss, %", "Valid, Hz")
_AREA_HEADER = ("Area", "Dwell, s", "Fixations", "First fixation, s")

# These determine the canvas of a recording whose screen is unknown.
_DEFAULT_CANVAS_SIZE_WH = (1920, 1080)
_MIN_CANVAS_SIDE_PX = 480
_CANVAS_PERCENTILE = 99
_CANVAS_MARGIN_FACTOR = 1.1


def compute_canvas_size(recording: RecordingData) -> np.ndarray:
    """Return the (width, height) of the screen, or if that is unknown, a size that contains nearly all of the gaze."""
    if recording.screen:
        return np.array(recording.screen.size_px)
    valid_gaze_px = recording.gaze_px[~np.isnan(recording.gaze_px[:, 0])]
    if not len(valid_gaze_px):
        return np.array(_DEFAULT_CANVAS_SIZE_WH)
    extent_px = np.percentile(valid_gaze_px, _CANVAS_PERCENTILE, axis=0)
    return (_CANVAS_MARGIN_FACTOR * extent_px).round().clip(_MIN_CANVAS_SIDE_PX)


def build_overview_row(recording: RecordingData, results: Sequence[TrialResult]) -> tuple[object, ...]:
    """Return the values of one recording for `render_overview`. The accuracy is that of its latest validation."""
    metrics = recording.validations[-1].mean if recording.validations else None
    return (
        recording.participant,
        recording.name,
        (recording.end_s - recording.times_s[0]) / 60,
        len(results),
        sum(not result.valid_sample_count for result in results),
        metrics.accuracy_deg if metrics else None,
        metrics.rms_s2s_deg if metrics else None,
        np.mean([result.data_loss_percent for result in results]),
        np.mean([result.out_of_range_percent for result in results]),
    )


def render_overview(rows: Sequence[Sequence[object]]) -> str:
    """Return the overview table. Each of `rows` links to the recording section with the same index."""
    return _render_table(_OVERVIEW_HEADER, rows, [_format_anchor(index) for index in range(len(rows))])


def render_note(text: str) -> str:
    """Return `text` as a highlighted paragraph."""
    return f'<p class="note">{escape(text)}</p>'


def render_recording_section(recording: RecordingData, recording_index: int) -> str:
    """Return the heading, the warnings and the validations of `recording`."""
    subtitle = _render_subtitle(
        recording.name,
        recording.started,
        f"screen {recording.screen}" if recording.screen else "",
        f"{1 / recording.interval_s:.1f} Hz",
        f"fixations within {compute_dispersion_radius_px(recording):.0f} px",
    )
    elements = [f'<h2 id="{_format_anchor(recording_index)}">{escape(recording.participant)} {subtitle}</h2>']
    elements += map(render_note, recording.warnings)
    elements += map(_render_validation, recording.validations)
    if not recording.validations:
        calibration_error = f" The calibration's error was {recording.quality}." if recording.quality else ""
        elements.append(render_note(f"It has no validation in degrees.{calibration_error}"))
    return "\n".join(elements)


def render_trial_section(
    recording: RecordingData,
    result: TrialResult,
    markers: Sequence[Marker],
    stimuli: StimulusCache,
    canvas_size_wh: np.ndarray,
) -> str:
    """Return the heatmap, scan path, time series and area metrics of one trial. `markers` are the recording's."""
    trial = result.trial
    subtitle = _render_subtitle(
        trial.stimulus_name,
        f"{trial.duration_s:.1f} s",
        f"{result.data_loss_percent:.0f}% lost",
        f"{result.out_of_range_percent:.0f}% out of range" if result.out_of_range_percent else "",
    )
    heading = f"<h3>{trial.number}. {escape(trial.name)} {subtitle}</h3>"
    if not result.valid_sample_count:
        return f"<section>{heading}{render_note('Missing: this trial has no valid samples.')}</section>"

    times_s = recording.times_s[result.sample_indices]
    gaze_px = recording.gaze_px[result.sample_indices]
    marker_start = bisect.bisect_left(markers, trial.start_s, key=lambda marker: marker.time_s)
    marker_stop = bisect.bisect_left(markers, trial.end_s, key=lambda marker: marker.time_s)
    size_wh = canvas_size_wh.tolist()

    stimulus = stimuli.render_stimulus(trial, recording.path, canvas_size_wh)
    areas = report_svg.render_areas(trial)
    heatmap = report_svg.render_heatmap(gaze_px, size_wh)
    scan_path = report_svg.render_scan_path(result.fixations, size_wh)
    scan_path_caption = f"Scan path: {len(result.fixations)} fixations"
    if len(result.fixations) > report_svg.MAX_FIXATION_COUNT:
        scan_path_caption += ", of which the first are shown"
    figures = (
        report_svg.render_figure(size_wh, "Heat map", stimulus, heatmap, areas),
        report_svg.render_figure(size_wh, scan_path_caption, stimulus, areas, scan_path),
        report_svg.render_time_series(times_s, gaze_px, trial, markers[marker_start:marker_stop], size_wh),
    )
    table = _render_table(_AREA_HEADER, compute_area_metrics(result))
    return f'<section>{heading}<div class="row">{"".join(figures)}</div>{table}</section>'


def _render_validation(validation: Validation) -> str:
    rows = [(label, *metrics) for label, metrics in validation.list_labeled_metrics()]
    table = _render_table(_VALIDATION_HEADER, rows)
    distance_source = "estimated from the face" if validation.distance_estimated else "as given"
    footnote = f"<small>At a distance of {validation.screen.distance_mm:.0f} mm, {distance_source}.</small>"
    return f'<div class="row wide">{report_svg.render_validation_plot(validation)}<div>{table}{footnote}</div></div>'


def _render_subtitle(*items: str) -> str:
    return f"<small>{escape(', '.join(item for item in items if item))}</small>"


def _format_anchor(recording_index: int) -> str:
    return f"r{recording_index}"


def _render_table(header: Sequence[str], rows: Iterable[Sequence[object]], anchors: Sequence[str] = ()) -> str:
    """Return a table. With `anchors`, the first cell of each row links to the element with that ID."""
    lines = ["<tr>" + "".join(f"<th>{escape(title)}" for title in header)]
    for row_index, row in enumerate(rows):
        cells = [_format_cell(value) for value in row]
        if anchors:
            cells[0] = f'<a href="#{anchors[row_index]}">{cells[0]}</a>'
        lines.append("<tr>" + "".join(f"<td>{cell}" for cell in cells))
    return f"<table>{''.join(lines)}</table>"


def _format_cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "\N{EN DASH}"
    return f"{value:.2f}" if isinstance(value, float) else escape(str(value))

"""The figures of a report, as SVG in screen pixels. A plotting library would take about a second per figure."""

import base64
import math
from collections.abc import Sequence
from html import escape
from typing import Literal

import cv2
import numpy as np

from ...calibration import Validation
from .fixations import Fixation
from .types import Marker, Trial

type Size = Sequence[float]  # width and height

MAX_FIXATION_COUNT = 300
_MAX_NUMBERED_FIXATION_COUNT = 30
_MAX_DRAWN_DURATION_S = 4
_MAX_VALIDATION_SAMPLE_COUNT = 300  # per target
_MAX_COORDINATE = 1e6
_JPEG_QUALITY = 80

# The width of a figure is divided by these to obtain sizes.
_FONT_SIZE_DIVISOR = 42
_FIXATION_RADIUS_DIVISOR = 32  # for a duration of one second
_CROSS_RADIUS_DIVISOR = 90
_SAMPLE_RADIUS_DIVISOR = 320

_HEATMAP_BIN_COUNT = 64  # along the longer side
_HEATMAP_SIGMA_BINS = _HEATMAP_BIN_COUNT / 40
_HEATMAP_MAX_ALPHA = 190
_HEATMAP_ALPHA_PER_LEVEL = 5
_HEATMAP_COLORS_BGRA = np.column_stack(
    [
        cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_TURBO)[:, 0],
        np.minimum(_HEATMAP_MAX_ALPHA, _HEATMAP_ALPHA_PER_LEVEL * np.arange(256)),
    ]
).astype(np.uint8)

_TIME_SERIES_SIZE_WH = (640, 300)
_MIN_GAP_S = 0.25  # a longer interval between samples breaks the line
_AXIS_LABEL_X = 6
_AXIS_LABEL_Y_FRACTION = 0.12
_MAX_MARKER_COUNT = 100
_MAX_MARKER_TEXT_LENGTH = 40
_MARKER_LINE_COUNT = 3  # labels cycle through this many lines, to reduce overlap
_MARKER_LINE_HEIGHT = 17
_MARKER_BOTTOM_MARGIN = 5


def encode_data_url(image: np.ndarray, image_format: Literal["jpeg", "png"]) -> str:
    """Return the BGR or BGRA `image` as a data URL."""
    parameters = (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY) if image_format == "jpeg" else ()
    _, encoded = cv2.imencode(f".{image_format}", image, parameters)
    return f"data:image/{image_format};base64,{base64.b64encode(encoded.tobytes()).decode()}"


def render_figure(size_wh: Size, caption: str, *elements: str) -> str:
    """Return an HTML figure with the SVG `elements`, the first at the bottom."""
    width, height = size_wh
    start_tag = f'<svg viewBox="0 0 {width:g} {height:g}" font-size="{width / _FONT_SIZE_DIVISOR:.0f}" role="img">'
    return f"<figure>{start_tag}{''.join(elements)}</svg><figcaption>{escape(caption)}</figcaption></figure>"


def render_areas(trial: Trial) -> str:
    """Return the labeled outlines of the areas of `trial`."""
    elements = []
    for name, boxes in trial.areas.items():
        for left, top, right, bottom in boxes:
            elements.append(
                f'<rect class="area" x="{left:g}" y="{top:g}" width="{right - left:g}" height="{bottom - top:g}"/>'
            )
            elements.append(_render_text(left, top, name, "name"))
    return "".join(elements)


def render_heatmap(gaze_px: np.ndarray, size_wh: Size) -> str:
    """Return the density of the valid `gaze_px` (n, 2), blurred by a fortieth of the screen's longer side."""
    column_count, row_count = (max(1, round(_HEATMAP_BIN_COUNT * length / max(size_wh))) for length in size_wh)
    columns, rows = np.floor(gaze_px / size_wh * (column_count, row_count)).T
    is_on_screen = (columns >= 0) & (columns < column_count) & (rows >= 0) & (rows < row_count)
    bin_indices = (rows * column_count + columns)[is_on_screen].astype(int)
    histogram = np.bincount(bin_indices, minlength=row_count * column_count).reshape(row_count, column_count)
    density = cv2.GaussianBlur(
        histogram.astype(np.float32), (0, 0), _HEATMAP_SIGMA_BINS, borderType=cv2.BORDER_CONSTANT
    )
    levels = (density * 255 / (density.max() or 1)).astype(np.uint8)
    url = encode_data_url(_HEATMAP_COLORS_BGRA[levels], "png")
    return f'<image width="{size_wh[0]:g}" height="{size_wh[1]:g}" preserveAspectRatio="none" href="{url}"/>'


def render_scan_path(fixations: Sequence[Fixation], size_wh: Size) -> str:
    """Return a line through the first `MAX_FIXATION_COUNT` `fixations`, and circles with an area per duration."""
    drawn_fixations = fixations[:MAX_FIXATION_COUNT]
    centers_px = np.array([(fixation.x, fixation.y) for fixation in drawn_fixations]).reshape(-1, 2)
    elements = [_render_polyline(centers_px, "scan")]
    for number, fixation in enumerate(drawn_fixations, 1):
        radius_px = size_wh[0] / _FIXATION_RADIUS_DIVISOR * math.sqrt(min(fixation.duration_s, _MAX_DRAWN_DURATION_S))
        elements.append(_render_circle(fixation.x, fixation.y, radius_px))
        if number <= _MAX_NUMBERED_FIXATION_COUNT:
            elements.append(_render_text(fixation.x, fixation.y, str(number), "order"))
    return "".join(elements)


def render_time_series(
    times_s: np.ndarray, gaze_px: np.ndarray, trial: Trial, markers: Sequence[Marker], screen_size_wh: Size
) -> str:
    """Return a figure of the gaze's x above its y. Each runs from 0 at the top to the screen's size at the bottom."""
    width, height = _TIME_SERIES_SIZE_WH
    duration_s = trial.duration_s or 1
    stride = max(1, len(times_s) // (2 * width))
    times_s = times_s[::stride]
    gaze_px = gaze_px[::stride]
    gap_indices = np.flatnonzero(np.diff(times_s) > _MIN_GAP_S + 2 * duration_s / width) + 1  # after dropped frames
    plot_x = np.insert((times_s - trial.start_s) / duration_s * width, gap_indices, np.nan)

    elements = [f'<path class="rule" d="M0 {height / 2:g}H{width}"/>']
    for axis, axis_name in enumerate("xy"):
        fractions = np.insert(gaze_px[:, axis] / screen_size_wh[axis], gap_indices, np.nan).clip(0, 1)
        plot_y = (fractions + axis) * height / 2
        elements.append(_render_polyline(np.column_stack([plot_x, plot_y]), axis_name))
        elements.append(_render_text(_AXIS_LABEL_X, (axis + _AXIS_LABEL_Y_FRACTION) * height / 2, axis_name, axis_name))
    for index, marker in enumerate(markers[:_MAX_MARKER_COUNT]):
        x = (marker.time_s - trial.start_s) / duration_s * width
        y = height - _MARKER_BOTTOM_MARGIN - _MARKER_LINE_HEIGHT * (index % _MARKER_LINE_COUNT)
        elements.append(f'<path class="rule" d="M{x:.0f} 0V{height}"/>')
        elements.append(_render_text(x, y, marker.text[:_MAX_MARKER_TEXT_LENGTH], "late" if x > width / 2 else ""))
    caption = f"Gaze over {duration_s:.1f} s, across the screen's width and height"
    return render_figure(_TIME_SERIES_SIZE_WH, caption, *elements)


def render_validation_plot(validation: Validation) -> str:
    """Return a figure of each target of `validation`, with its samples and a line to their mean."""
    size_wh = validation.screen.size_px
    cross_radius = size_wh[0] / _CROSS_RADIUS_DIVISOR
    sample_radius = size_wh[0] / _SAMPLE_RADIUS_DIVISOR
    elements = []
    for samples, metrics in zip(validation.samples, validation.by_dot, strict=True):
        x, y = samples.target_px
        valid_gaze_px = samples.gaze_px[~np.isnan(samples.gaze_px[:, 0])]
        for gaze_x, gaze_y in valid_gaze_px[:_MAX_VALIDATION_SAMPLE_COUNT].tolist():
            elements.append(_render_circle(gaze_x, gaze_y, sample_radius))
        horizontal_line = f"M{x - cross_radius:g} {y:g}h{2 * cross_radius:g}"
        vertical_line = f"M{x:g} {y - cross_radius:g}v{2 * cross_radius:g}"
        elements.append(f'<path class="dot" d="{horizontal_line}{vertical_line}"/>')
        if len(valid_gaze_px):
            elements.append(_render_polyline(np.array([(x, y), valid_gaze_px.mean(axis=0)]), "dot"))
            elements.append(_render_text(x + cross_radius, y - cross_radius, f"{metrics.accuracy_deg:.1f}°"))
    return render_figure(size_wh, f"Validation of {validation.created}: each dot, and the samples on it", *elements)


def _render_text(x: float, y: float, text: str, css_class: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{css_class}">{escape(text)}</text>'


def _render_circle(x: float, y: float, radius: float) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius:.0f}"/>'


def _render_polyline(points: np.ndarray, css_class: str) -> str:
    """Return a path through `points` (n, 2). A point with a NaN coordinate starts a new subpath after it."""
    is_valid = np.isfinite(points.sum(axis=1))
    starts_subpath = is_valid & ~np.r_[False, is_valid[:-1]]
    integer_points = points[is_valid].clip(-_MAX_COORDINATE, _MAX_COORDINATE).round().astype(int).tolist()
    # A subpath repeats its first point, so that an isolated point is visible as a zero-length line.
    commands = "".join(
        f"M{x} {y} {x} {y} " if is_start else f"{x} {y} "
        for is_start, (x, y) in zip(starts_subpath[is_valid].tolist(), integer_points, strict=True)
    )
    return f'<path class="{css_class}" d="{commands}"/>'

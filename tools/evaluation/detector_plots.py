"""Plot the precision-recall and cumulative error curves of a detector."""

import io
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from .box_metrics import compute_curves
from .detector import DetectorEvaluation
from .point_metrics import NORMALIZED_ERROR_THRESHOLDS

POINTS_TITLE = "points"
BOX_CENTERS_TITLE = "box centres"
FIGURE_SIZE_INCHES = (6, 4.5)
FIGURE_DPI = 120
MAX_LEGEND_ENTRIES = 20
_MAX_PLOTTED_ERROR = NORMALIZED_ERROR_THRESHOLDS[-1]
_POINT_ERROR_STEPS = np.linspace(0, _MAX_PLOTTED_ERROR, 401)
_IOU_STEPS: list[float] = np.linspace(0.95, 0.05, 19).tolist()
_CUMULATIVE_LABEL = "Fraction of objects"


class _Line(NamedTuple):
    title: str
    x: np.ndarray
    y: np.ndarray


def plot_precision_recall(evaluation: DetectorEvaluation) -> bytes | None:
    """Return a PNG with one curve per class and IoU threshold, or None if no annotation has a box."""
    lines = [
        _Line(f"{label}, IoU {iou:g}: AP {curve.average_precision:.3f}", curve.recalls, curve.precisions)
        for iou in evaluation.iou_thresholds
        for label, curve in compute_curves(evaluation.predictions, iou).items()
    ]
    return _render_plot(lines, "lower left", xlim=(0, 1.01), xlabel="Recall", ylabel="Precision")


def plot_cumulative_error(evaluation: DetectorEvaluation) -> bytes | None:
    """Return a PNG of the cumulative distribution of point errors or, without points, of box errors (1 - IoU)."""
    lines = _compute_point_error_lines(evaluation)
    if lines:
        unit = "the distance between the two points" if len(evaluation.point_names) == 2 else "the image's longer side"
        return _render_plot(
            lines,
            "lower right",
            xlim=(0, _MAX_PLOTTED_ERROR),
            xlabel=f"Error, normalized by {unit}",
            ylabel=_CUMULATIVE_LABEL,
        )
    lines = _compute_box_error_lines(evaluation)
    return _render_plot(lines, "lower right", xlim=(0, 1), xlabel="Box error, 1 - IoU", ylabel=_CUMULATIVE_LABEL)


def _compute_point_error_lines(evaluation: DetectorEvaluation) -> list[_Line]:
    matches_by_title = {POINTS_TITLE: evaluation.match_points()}
    if evaluation.has_box_center_baseline:
        matches_by_title[BOX_CENTERS_TITLE] = evaluation.match_points(use_box_center=True)
    lines = []
    for title, matches in matches_by_title.items():
        errors = sorted(error.normalized_max for error in matches.errors)
        if errors:
            lines.append(
                _Line(title, _POINT_ERROR_STEPS, np.searchsorted(errors, _POINT_ERROR_STEPS, "right") / len(errors))
            )
    return lines


def _compute_box_error_lines(evaluation: DetectorEvaluation) -> list[_Line]:
    recalls_by_label: dict[str, list[float]] = {}
    for iou in _IOU_STEPS:
        for label, curve in compute_curves(evaluation.predictions, iou).items():
            recall = curve.count_true_positives(evaluation.min_score) / curve.ground_truth_count
            recalls_by_label.setdefault(label, []).append(recall)
    return [_Line(label, np.subtract(1, _IOU_STEPS), np.array(recalls)) for label, recalls in recalls_by_label.items()]


def _render_plot(
    lines: list[_Line], legend_location: Literal["lower left", "lower right"], **axes_properties: Any
) -> bytes | None:
    if not lines:
        return None
    figure = Figure(FIGURE_SIZE_INCHES, layout="constrained")
    axes = figure.subplots()
    for line in lines:
        axes.plot(line.x, line.y)
    axes.set(ylim=(0, 1.02), **axes_properties)
    axes.grid(alpha=0.3)
    titles = [line.title for line in lines[:MAX_LEGEND_ENTRIES]]
    for text in axes.legend(axes.lines[:MAX_LEGEND_ENTRIES], titles, loc=legend_location).get_texts():
        text.set_parse_math(False)  # class names are user text, in which "$" is literal
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=FIGURE_DPI)
    return buffer.getvalue()

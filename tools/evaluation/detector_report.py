"""Report a detector's evaluation as a text table and as files."""

from collections.abc import Callable
from pathlib import Path

from ...engines.common.atomic_files import can_create_file, write_all_atomically
from ...engines.common.json_files import encode_json
from ...engines.common.text_table import format_cells, format_table
from ...realtime.errors import OutputError
from .box_metrics import BoxMetrics
from .detector import DetectorEvaluation, DetectorMetrics
from .detector_plots import BOX_CENTERS_TITLE, POINTS_TITLE, plot_cumulative_error, plot_precision_recall
from .point_metrics import NORMALIZED_ERROR_THRESHOLDS, PointMetrics
from .precision_recall import OperatingPoint
from .worst_cases import render_worst_cases

METRICS_FILE_NAME = "figures.json"
# Each function returns a PNG file's content, or None if there is nothing to plot.
_RENDERERS_BY_FILE_NAME: dict[str, Callable[[DetectorEvaluation], bytes | None]] = {
    "precision-recall.png": plot_precision_recall,
    "cumulative-error.png": plot_cumulative_error,
    "worst-cases.png": render_worst_cases,
}
_OPERATING_POINT_HEADER = ("Precision", "Recall", "F1")


def check_report_directory(output_directory: Path) -> None:
    """Raise `OutputError` if a report file exists in `output_directory` or cannot be created there."""
    for file_name in (METRICS_FILE_NAME, *_RENDERERS_BY_FILE_NAME):
        path = output_directory / file_name
        if path.exists() or not can_create_file(path):
            raise OutputError(
                f"{output_directory} already contains an evaluation, or cannot be written. Give a new directory."
            )


def write_detector_report(output_directory: Path, evaluation: DetectorEvaluation, metrics: DetectorMetrics) -> None:
    """Write the metrics, the plots and the worst cases to `output_directory`."""
    contents = {output_directory / METRICS_FILE_NAME: encode_json(metrics.to_json(), indent=2)}
    for file_name, render_image in _RENDERERS_BY_FILE_NAME.items():
        content = render_image(evaluation)
        if content is not None:
            contents[output_directory / file_name] = content
    write_all_atomically(contents)


def format_detector_metrics(metrics: DetectorMetrics) -> str:
    """Return `metrics` as text tables."""
    sections = []
    if metrics.boxes is not None:
        sections.append(_format_box_table(metrics.boxes))
    point_groups = {POINTS_TITLE: metrics.points, BOX_CENTERS_TITLE: metrics.box_centers}
    point_metrics_by_title = {title: group for title, group in point_groups.items() if group is not None}
    if point_metrics_by_title:
        sections.append(_format_point_table(point_metrics_by_title))
    sections.append(f"{metrics.image_count} images. Scores from {metrics.min_score:g} count as found.")
    return "\n\n".join(sections)


def _format_box_table(metrics: BoxMetrics) -> str:
    named_metrics = list(metrics.by_label.items())
    if len(named_metrics) > 1:
        named_metrics.append(("all", metrics.overall))
    rows = [["Boxes", "Objects", *(f"AP {iou:g}" for iou in metrics.overall.ap_by_iou), *_OPERATING_POINT_HEADER]]
    for name, class_metrics in named_metrics:
        ap_cells = format_cells(*class_metrics.ap_by_iou.values())
        rows.append(
            [name, str(class_metrics.object_count), *ap_cells, *_format_operating_point(class_metrics.operating_point)]
        )
    return f"{format_table(rows)}\nAP over IoU 0.5 to 0.95: {metrics.coco_ap:.3f}"


def _format_point_table(metrics_by_title: dict[str, PointMetrics]) -> str:
    threshold_header = [f"In {threshold}" for threshold in NORMALIZED_ERROR_THRESHOLDS]
    rows = [["Keypoints", "Objects", "Mean px", "Median px", *threshold_header, *_OPERATING_POINT_HEADER]]
    for title, metrics in metrics_by_title.items():
        error_cells = format_cells(metrics.mean_px, metrics.median_px, *metrics.fraction_within.values())
        rows.append([title, str(metrics.object_count), *error_cells, *_format_operating_point(metrics.operating_point)])
    return format_table(rows)


def _format_operating_point(operating_point: OperatingPoint) -> list[str]:
    return format_cells(operating_point.precision, operating_point.recall, operating_point.f1)

"""Report a keypoint model's metrics as text."""

from ...engines.common.text_table import format_cells, format_table
from .pose_metrics import PCK_THRESHOLDS_PX, PoseMetrics


def format_pose_metrics(metrics: PoseMetrics) -> str:
    """Return a table with one row per keypoint and one for all, followed by the OKS metrics."""
    pck_header = [f"PCK {threshold:g} px" for threshold in PCK_THRESHOLDS_PX]
    rows = [["Point", "Labelled", "Answered", "Mean px", "Median px", *pck_header]]
    for name, point in (*metrics.points.items(), ("all", metrics.overall)):
        cells = format_cells(point.detection_rate, point.mean_px, point.median_px, *point.pck.values())
        rows.append([name, str(point.labeled_count), *cells])
    oks = metrics.oks
    lines = [
        format_table(rows),
        f"OKS with sigma {oks.sigma:g}: mAP {oks.mean_ap:.3f}, AP 0.5 {oks.ap50:.3f}, AP 0.75 {oks.ap75:.3f}",
    ]
    if metrics.occluded_detection_rate is not None:
        lines.append(f"Points that are marked unseen, and were answered: {metrics.occluded_detection_rate:.3f}")
    lines.append(f"{metrics.frame_count} frames that the model was not trained on.")
    return "\n".join(lines)

"""Plot each keypoint's trajectory, and its coordinates and confidence over time."""

import io
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.figure import Figure

from ...realtime.visualization.annotators import generate_keypoint_colors
from .arena import Arena
from .predictions import PredictionRow
from .subsampling import subsample_evenly

_MAX_PLOTTED_POSITIONS = 200_000  # rows times keypoints
_MAX_LEGEND_ENTRIES = 24
_COLOR_DIVISOR = 300  # This is above 255, which darkens the colors for a white background.
_SERIES_NAMES = ("x, px", "y, px", "confidence")


def plot_trajectories(
    keypoint_names: Sequence[str], rows: Iterable[PredictionRow], background: np.ndarray, arena: Arena
) -> bytes:
    """Return the plot as a PNG file's content. The trajectories and zones are drawn over the BGR `background`."""
    sampled_rows = subsample_evenly(rows, _MAX_PLOTTED_POSITIONS // len(keypoint_names), lambda row: row)
    times_s = np.array([row.time_s for row in sampled_rows])
    has_times = not np.isnan(times_s).all()
    timeline = times_s if has_times else np.array([row.frame_index for row in sampled_rows], float)
    x, y, confidence = np.array([row.points for row in sampled_rows]).T  # each (keypoints, rows)

    figure = Figure((13, 6.5), layout="constrained")
    series_axes = figure.subplot_mosaic([["trajectories", name] for name in _SERIES_NAMES])
    trajectory_axes = series_axes.pop("trajectories")
    trajectory_axes.imshow(background[..., ::-1], alpha=0.45)
    line_format = "-" if has_times else "."
    colors_rgb = np.array(generate_keypoint_colors(len(keypoint_names)))[:, ::-1] / _COLOR_DIVISOR
    for index, color in enumerate(colors_rgb):
        trajectory_axes.plot(x[index], y[index], line_format, color=color, linewidth=0.8)
        for axes, values in zip(series_axes.values(), (x, y, confidence), strict=True):
            axes.plot(timeline, values[index], line_format, color=color, linewidth=0.8)
    for name, axes in series_axes.items():
        axes.set_ylabel(name)
        axes.grid(alpha=0.3)
    series_axes["confidence"].set(xlabel="Time, s" if has_times else "Image", ylim=(-0.02, 1.02))

    legend = figure.legend(
        trajectory_axes.lines[:_MAX_LEGEND_ENTRIES],
        keypoint_names[:_MAX_LEGEND_ENTRIES],
        loc="outside right upper",
        fontsize=9,
    )
    for text, name in zip(legend.get_texts(), keypoint_names, strict=False):
        text.set(text=name, parse_math=False)  # Names are user input, and may contain `$`.
    for name, vertices in arena.zones.items():
        trajectory_axes.fill(*zip(*vertices, strict=True), fill=False, linestyle="--")
        trajectory_axes.text(*vertices[0], name, va="bottom", parse_math=False)

    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110)
    return buffer.getvalue()

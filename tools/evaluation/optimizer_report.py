"""Report a comparison of the calibration's optimizers as a table and as a plot."""

import io
import itertools
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...calibration import Screen
from ...calibration.evaluation.optimizer_comparison import OptimizerBenchmark

FIGURE_WIDTH_INCHES = 11
ROW_HEIGHT_INCHES = 3.8
FIGURE_DPI = 110
_COLOR_BY_OPTIMIZER = {"lm": "#0072b2", "br": "#d55e00", "scg": "#009e73"}
_LINE_STYLES = ("-", "--", ":")
_BAR_OFFSET = 0.2
_BAR_WIDTH = 0.38
_TRAINING_BAR_ALPHA = 0.35


def format_optimizer_table(benchmarks: Sequence[OptimizerBenchmark], screen: Screen) -> str:
    """Return one row per benchmark, followed by the best optimizer for each number of targets."""
    lines = [f"Dots  Trainer  Epochs  {'Time':>9}  {'Training error':>17}  {'Unseen error':>17}"]
    for benchmark in benchmarks:
        lines.append(
            f"{benchmark.target_count:4}  {benchmark.optimizer_name:7}  {benchmark.epoch_count:6}  "
            f"{1000 * benchmark.elapsed_s:6.1f} ms  {_format_error(benchmark.training_error_px, screen)}  "
            f"{_format_error(benchmark.held_out_error_px, screen)}"
        )
    lines.append("")
    groups = _group_by_target_count(benchmarks)
    for group in groups:
        errors_px = {benchmark.optimizer_name: round(benchmark.held_out_error_px, 1) for benchmark in group}
        best_names = " and ".join(name for name, error_px in errors_px.items() if error_px == min(errors_px.values()))
        lines.append(
            f"Best with {group[0].target_count} dots, measured on {_describe_test_set(group[0])}: {best_names}."
        )
    if len(groups) == 1:
        lines.append("The recording has fewer than 9 usable dots.")
    return "\n".join(lines)


def plot_optimizer_comparison(benchmarks: Sequence[OptimizerBenchmark], screen: Screen, file_format: str) -> bytes:
    """Return the learning curves and errors as an image file's content. `file_format` is "png", "svg" or "pdf"."""
    groups = _group_by_target_count(benchmarks)
    figure = Figure((FIGURE_WIDTH_INCHES, ROW_HEIGHT_INCHES * len(groups)), layout="constrained")
    for (curve_axes, error_axes), group in zip(figure.subplots(len(groups), 2, squeeze=False), groups, strict=True):
        _draw_learning_curves(curve_axes, group)
        _draw_error_bars(error_axes, group, screen)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format, dpi=FIGURE_DPI)
    return buffer.getvalue()


def _group_by_target_count(benchmarks: Sequence[OptimizerBenchmark]) -> list[list[OptimizerBenchmark]]:
    return [list(group) for _, group in itertools.groupby(benchmarks, lambda benchmark: benchmark.target_count)]


def _describe_test_set(benchmark: OptimizerBenchmark) -> str:
    return "each dot left out in turn" if benchmark.is_cross_validated else f"{benchmark.held_out_count} other dots"


def _format_error(error_px: float, screen: Screen) -> str:
    return f"{error_px:7.1f} px {100 * error_px / screen.diagonal_px:5.2f}%"


def _draw_learning_curves(axes: Axes, group: Sequence[OptimizerBenchmark]) -> None:
    for benchmark, line_style in zip(group, _LINE_STYLES, strict=True):
        color = _COLOR_BY_OPTIMIZER[benchmark.optimizer_name]
        for index, result in enumerate(benchmark.optimization_results):
            axes.plot(result.mse_history, line_style, color=color, label=None if index else benchmark.optimizer_name)
    axes.set(yscale="log", xlim=(0, None), xlabel="Epoch", ylabel="Mean squared normalized residual")
    axes.set_title(f"{group[0].target_count} dots: training, one line per estimate")
    axes.legend()


def _draw_error_bars(axes: Axes, group: Sequence[OptimizerBenchmark], screen: Screen) -> None:
    tick_labels = []
    for index, benchmark in enumerate(group):
        errors_px = (benchmark.training_error_px, benchmark.held_out_error_px)
        errors_percent = [100 * error_px / screen.diagonal_px for error_px in errors_px]
        positions = [index - _BAR_OFFSET, index + _BAR_OFFSET]
        bars = axes.bar(positions, errors_percent, _BAR_WIDTH, color=_COLOR_BY_OPTIMIZER[benchmark.optimizer_name])
        bars[0].set_alpha(_TRAINING_BAR_ALPHA)
        axes.bar_label(bars, fmt="%.2f")
        tick_labels.append(
            f"{benchmark.optimizer_name}\n{benchmark.epoch_count} epochs, {1000 * benchmark.elapsed_s:.0f} ms"
        )
    axes.set_xticks(range(len(group)), tick_labels)
    axes.margins(y=0.12)
    axes.set(ylabel="Error, % of the diagonal", title=f"Training dots (pale), and {_describe_test_set(group[0])}")

"""`eyecontact trainers`."""

from pathlib import Path

import click

from .gaze_options import screen_mm_option
from .options import create_method_option, engine_option, source_argument
from .parameter_types import PATH, SCREEN_SIZE_PX
from .progress import show_progress

DEFAULT_PLOT_PATH = Path("trainers.png")
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


@click.command()
@source_argument
@click.option("--targets", "targets_path", type=PATH, required=True, help="A CSV of frame,x,y.")
@click.option("--screen", "screen_px", type=SCREEN_SIZE_PX, required=True, help="The screen's size in pixels.")
@screen_mm_option
@click.option("--plot", "plot_path", type=PATH, help=f"A .png, .svg or .pdf.  [default: a new {DEFAULT_PLOT_PATH}]")
@click.option("--overwrite", is_flag=True, help="Let --plot replace a file.")
@create_method_option()
@engine_option
def trainers(
    source_name: str,
    targets_path: Path,
    screen_px: tuple[int, int],
    screen_mm: tuple[float, float] | None,
    plot_path: Path | None,
    overwrite: bool,
    method: str,
    engine: str,
) -> None:
    """Compare the three calibration trainers on a recording.

    Each is fitted to 4 of the recording's dots, and to 9, and is measured on the others. No profile is changed.

    \b
    Example:
      eyecontact trainers dots.mp4 --targets dots.csv --screen 1920x1080
    """
    from ...calibration import Screen, fit_profile, read_targets
    from ...calibration.evaluation.optimizer_comparison import compare_optimizers
    from ...engines.common.atomic_files import write_atomically
    from ...realtime import open_source
    from ...realtime.gaze.procedure.offline import collect_samples
    from ...realtime.gaze.tracker import GazeTracker
    from ..evaluation.optimizer_report import format_optimizer_table, plot_optimizer_comparison

    plot_path = _resolve_plot_path(plot_path, overwrite)
    screen = Screen(screen_px, screen_mm)
    source = open_source(source_name)
    targets = read_targets(targets_path, screen)
    with show_progress(lambda: source.frame_count) as on_frame:
        collector, setup = collect_samples(source, targets, GazeTracker(method=method), engine, on_frame)
    # Fitting a profile rejects the same recordings as `calibrate`.
    profile = collector.fit_profile(targets, lambda target_samples: fit_profile("", target_samples, screen, setup))
    benchmarks = compare_optimizers(profile.dots, screen)
    try:
        click.echo(format_optimizer_table(benchmarks, screen))
    finally:  # the plot is written even if standard output is a closed pipe
        file_format = plot_path.suffix.removeprefix(".").lower()
        write_atomically(plot_path, plot_optimizer_comparison(benchmarks, screen, file_format))
        click.echo(f"The plot is in {plot_path}.", err=True)


def _resolve_plot_path(plot_path: Path | None, overwrite: bool) -> Path:
    """Return `plot_path`, or an unused default name, after checking that it can be written."""
    from ...engines.common.atomic_files import can_create_file, generate_numbered_paths

    plot_path = plot_path or next(path for path in generate_numbered_paths(DEFAULT_PLOT_PATH) if not path.exists())
    if plot_path.suffix.lower() not in PLOT_SUFFIXES:
        raise click.UsageError(f"--plot must end in one of {', '.join(PLOT_SUFFIXES)}; got {plot_path}.")
    if plot_path.exists() and not overwrite:
        raise click.ClickException(
            f"{plot_path} already exists. Choose another name, or add --overwrite to replace it."
        )
    if not can_create_file(plot_path):
        raise click.ClickException(f"{plot_path} cannot be written. Choose another path with --plot.")
    return plot_path

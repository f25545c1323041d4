"""`eyecontact report` and `eyecontact export`."""

import logging
from pathlib import Path

import click

from .gaze_options import distance_option, screen_mm_option
from .parameter_types import EXISTING_PATH, PATH, SCREEN_SIZE_PX
from .progress import show_progress
from .usage import reject_options

logger = logging.getLogger(__name__)

_FILE_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx", ".ods", ".json", ".html", ".zip", ".tar", ".gz")

_recordings_argument = click.argument(
    "input_paths", metavar="GAZE.csv|FOLDER...", type=EXISTING_PATH, nargs=-1, required=True
)
_screen_option = click.option(
    "--screen", "screen_px", type=SCREEN_SIZE_PX, help="The screen's size, for recordings that do not state it."
)


@click.command()
@_recordings_argument
@click.option("--out", "report_path", metavar="REPORT.html", type=PATH, required=True)
@click.option("--table", "table_path", type=PATH, help="The results, as CSV.  [default: REPORT.results.csv]")
@click.option(
    "--areas", "areas_path", type=EXISTING_PATH, help="A CSV of area,left,top,right,bottom, and stimulus or trial."
)
@click.option(
    "--stimuli",
    "stimulus_directories",
    metavar="FOLDER",
    type=EXISTING_PATH,
    multiple=True,
    help="Where the images are, if they moved.",
)
@_screen_option
@click.option("--overwrite", is_flag=True, help="Replace an earlier report and its table.")
def report(
    input_paths: tuple[Path, ...],
    report_path: Path,
    table_path: Path | None,
    areas_path: Path | None,
    stimulus_directories: tuple[Path, ...],
    screen_px: tuple[int, int] | None,
    overwrite: bool,
) -> None:
    """Make a page and a table of results from gaze recordings.

    \b
    Example:
      eyecontact report study --areas areas.csv --out report.html
    """
    from ...calibration import Screen
    from ...engines.common.atomic_files import write_all_atomically
    from ..study.aoi_metrics import RESULTS_HEADER_PREFIX
    from ..study.areas import read_areas
    from ..study.recording_reader import find_recordings
    from ..study.report import build_report
    from ..study.report_html import HTML_HEAD

    table_path = table_path or report_path.with_suffix(".results.csv")
    if table_path.resolve() == report_path.resolve():
        raise click.UsageError("--table and --out need different names.")
    _check_replaceable(report_path, HTML_HEAD.partition("</title>")[0], overwrite)
    _check_replaceable(table_path, RESULTS_HEADER_PREFIX, overwrite)
    _check_suffix(report_path, "--out", (".html", ".htm"))
    _check_suffix(table_path, "--table", (".csv", ".txt"))
    recording_paths = find_recordings(input_paths)
    areas = read_areas(areas_path) if areas_path else ()
    screen = Screen(screen_px) if screen_px else None
    with show_progress(unit="trials") as on_trial:
        study_report = build_report(recording_paths, areas, stimulus_directories, screen, on_trial)
    write_all_atomically(
        {
            report_path: study_report.html.encode(errors="replace"),
            table_path: study_report.results_csv.encode(errors="replace"),
        }
    )
    logger.info("Wrote %s and %s.", report_path, table_path)
    _report_failures(study_report.failures)


@click.command()
@_recordings_argument
@click.option("--out", "output_directory", metavar="FOLDER", type=PATH, required=True, help="A new directory.")
@click.option("--format", "format_name", type=click.Choice(["bids", "pymovements"]), default="bids")
@click.option("--task", "task_name", default="gaze", help="Its name in BIDS.")
@_screen_option
@screen_mm_option
@distance_option
def export(
    input_paths: tuple[Path, ...],
    output_directory: Path,
    format_name: str,
    task_name: str,
    screen_px: tuple[int, int] | None,
    screen_mm: tuple[float, float] | None,
    distance_mm: float | None,
) -> None:
    """Write gaze recordings as a BIDS dataset, or as tables for pymovements."""
    from ...calibration import Screen
    from ...engines.common.atomic_files import create_directory_atomically, write_unique_file
    from ..study.bids import generate_bids_files
    from ..study.pymovements_export import generate_pymovements_files
    from ..study.recording_reader import find_recordings
    from ..study.trials import read_segmented_recordings

    if output_directory.suffix.lower() in _FILE_SUFFIXES:
        raise click.UsageError(f"--out is a directory. Remove {output_directory.suffix} from {output_directory}.")
    recording_paths = find_recordings(input_paths)
    failures: list[str] = []  # filled while `recordings` is iterated
    recordings = read_segmented_recordings(recording_paths, failures, Screen(screen_px) if screen_px else None)
    if format_name == "bids":
        files = generate_bids_files(recordings, task_name, screen_mm, distance_mm)
    else:
        reject_options("is only for BIDS", "task_name", "screen_px", "screen_mm", "distance_mm")
        files = generate_pymovements_files(recordings)
    with create_directory_atomically(output_directory) as directory:
        for relative_path, content in files:
            write_unique_file(directory / relative_path, content)
    logger.info("Recordings written to %s: %d.", output_directory, len(recording_paths) - len(failures))
    _report_failures(failures)


def _check_suffix(path: Path, option: str, suffixes: tuple[str, ...]) -> None:
    """Raise if `path` has a suffix other than `suffixes`, of which the first names the format that is written."""
    if path.suffix and path.suffix.lower() not in suffixes:
        format_name = suffixes[0].removeprefix(".").upper()
        raise click.UsageError(
            f"{option} is written as {format_name}, not as {path.suffix}. Name it {path.with_suffix(suffixes[0])}."
        )


def _check_replaceable(path: Path, expected_prefix: str, overwrite: bool) -> None:
    """Raise unless `path` can be written. `overwrite` replaces only a file that starts with `expected_prefix`."""
    from ...engines.common.atomic_files import can_create_file

    if not can_create_file(path):
        raise click.ClickException(f"{path} cannot be written. Choose another path.")
    if not path.exists():
        return
    prefix = expected_prefix.encode()
    with path.open("rb") as file:
        is_previous_output = file.read(len(prefix)) == prefix
    if not is_previous_output:
        raise click.ClickException(f"{path} exists already. Choose another name.")
    if not overwrite:
        raise click.ClickException(f"{path} exists already. Choose another name, or add --overwrite.")


def _report_failures(failures: list[str]) -> None:
    if failures:
        raise click.ClickException("\n".join([f"Recordings left out: {len(failures)}.", *failures]))

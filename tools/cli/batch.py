"""`eyecontact batch`."""

import logging
from pathlib import Path
from typing import Any

import click

from ...realtime.kinds import Kind, list_kinds, load_kind
from .kind_options import detection_options, select_kind_options
from .options import engine_option, min_score_option
from .parameter_types import EXISTING_DIRECTORY, PATH
from .progress import show_progress
from .usage import reject_options

log = logging.getLogger(__name__)


@click.command()
@click.argument("kind_name", type=click.Choice(list_kinds("batch")))
@click.argument("input_directory", metavar="FOLDER", type=EXISTING_DIRECTORY)
@click.option("--out", "output_directory", metavar="FOLDER", type=PATH, required=True, help="Gets one file per video.")
@click.option("--profile", metavar="NAME|FILE", help="For gaze.  [default: the profile.json beside each video]")
@min_score_option
@detection_options
@click.option("--workers", "worker_count", type=click.IntRange(1, 1024), help="[default: one per core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, whose machines share the directories.")
@engine_option
def batch(
    kind_name: str,
    input_directory: Path,
    output_directory: Path,
    min_score: float,
    worker_count: int | None,
    scheduler: str | None,
    engine: str,
    **kind_options: Any,
) -> None:
    """Track gaze, or detect anything else, in every video under a directory.

    The same command resumes where an earlier one stopped.

    \b
    Examples:
      eyecontact batch gaze study --out gaze
      eyecontact batch hands videos --out hands --scheduler tcp://cluster:8786
    """
    from ..jobs.batch import BatchConfig, plan_batch, run_batch

    if scheduler:
        reject_options("has no effect with --scheduler", "worker_count")
    job_options = _resolve_job_options(load_kind(kind_name, "batch"), engine, min_score, kind_options)
    plan = plan_batch(BatchConfig(kind_name, input_directory.resolve(), job_options, engine), output_directory)
    with show_progress(lambda: len(plan.pending), "videos") as on_progress:
        failures = run_batch(plan, scheduler=scheduler, worker_count=worker_count, on_progress=on_progress)
    completed_count = plan.completed_count + len(plan.pending) - len(failures)
    log.info("Videos done in %s: %d, %d of them earlier.", output_directory, completed_count, plan.completed_count)
    if failures:
        raise click.ClickException("\n".join([f"{len(failures)} videos failed.", *sorted(failures)]))


def _resolve_job_options(kind: Kind, engine: str, min_score: float, kind_options: dict[str, Any]) -> dict[str, Any]:
    """Return the options for every job, with absolute paths.

    A model or profile is loaded here, so that an invalid one fails once and not for each video.
    """
    from ...calibration import ProfileStore

    options = select_kind_options(kind, **kind_options)
    if not kind.uses_min_score:
        reject_options(f"has no effect on {kind.name}", "min_score")
    if kind.requires_profile:
        profile_name = options.pop("profile")
        if profile_name:  # otherwise each job uses the profile beside its video
            store = ProfileStore()
            store.load(profile_name)
            options["profile"] = store.resolve_path(profile_name)
    else:
        kind.prepare(engine, min_score, **options)
    if kind.uses_min_score:
        options["min_score"] = min_score
    return {name: value.resolve() if isinstance(value, Path) else value for name, value in options.items()}

"""Run one kind on every video under a directory.

A result is written to a temporary file and renamed when it is complete, so an interrupted batch can be resumed.
"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...calibration import Profile, ProfileError, load_profile
from ...calibration.storage.participants import PROFILE_FILE_NAME
from ...engines.common.atomic_files import commit_file, remove_stale_temporary_files, reserve_temporary_path
from ...engines.common.errors import EyecontactError
from ...engines.common.parameters import format_parameter
from ...realtime.defaults import DEFAULT_MIN_SCORE
from ...realtime.errors import OutputError, SourceError
from ...realtime.gaze.recording_metadata import get_metadata_path
from ...realtime.kinds import load_kind
from ...realtime.pipeline import run_pipeline
from ...realtime.sources import open_source
from .dask_executor import execute_on_dask
from .manifest import InputSignature, compute_content_digest, update_manifest
from .runner import BatchPlan, run_jobs, skip_completed_jobs
from .video_files import list_videos_recursively


@dataclass(frozen=True)
class BatchConfig:
    """What a batch computes. Paths are absolute, and must be the same on every worker.

    Attributes:
        kind: The name of a kind in the registry.
        input_directory: The directory that is searched for videos.
        options: `min_score` and the kind's options, as saved in the manifest. `profile` is a path; without it, each
            video uses the profile in its own directory.
        engine: The name of the inference engine.
    """

    kind: str
    input_directory: Path
    options: dict[str, Any]
    engine: str = "auto"

    def get_profile_path(self, video_path: Path) -> Path:
        """Return the path of the profile for `video_path`."""
        return self.options.get("profile") or video_path.with_name(PROFILE_FILE_NAME)

    def get_participant_name(self, video_path: Path) -> str:
        """Return the name of the video's directory, or of the video itself if all videos use one profile."""
        if "profile" in self.options:
            return video_path.relative_to(self.input_directory).with_suffix("").as_posix()
        return unquote(video_path.parent.name)

    def load_video_profile(self, video_path: Path) -> Profile:
        """Load the profile for `video_path`, and check that it is not another participant's."""
        path = self.get_profile_path(video_path)
        if not path.exists():
            raise ProfileError(f"It has no {PROFILE_FILE_NAME} beside it. Give one with {format_parameter('profile')}.")
        profile = load_profile(path)
        participant_name = self.get_participant_name(video_path)
        if "profile" not in self.options and profile.name not in (participant_name, path.stem):
            raise ProfileError(f"{path} is the profile of {profile.name}, not {participant_name}.")
        return profile


def _write_results(config: BatchConfig, video_path: Path, output_path: Path) -> None:
    kind = load_kind(config.kind)
    options = dict(config.options)
    min_score = options.pop("min_score", DEFAULT_MIN_SCORE)
    participant_name = None
    if kind.requires_profile:
        options["profile"] = config.load_video_profile(video_path)
        participant_name = config.get_participant_name(video_path)
    processor_factory = kind.prepare(config.engine, min_score, **options)
    with (
        closing(run_pipeline(open_source(video_path), processor_factory, keep_all=False)) as results,
        kind.output_format.open_writer(output_path, participant_name) as write_result,
    ):
        for result in results:
            write_result(result)


def _commit_result(temporary_path: Path, path: Path) -> None:
    """Rename the metadata sidecar first, because the result's existence marks the job as complete."""
    if get_metadata_path(temporary_path).exists():
        commit_file(get_metadata_path(temporary_path), get_metadata_path(path))
    commit_file(temporary_path, path)


def _write_results_atomically(config: BatchConfig, video_path: Path, result_path: Path) -> None:
    partial_path = result_path.with_name(f"{result_path.name}.partial")
    with reserve_temporary_path(result_path, include_name=True) as temporary_path:
        try:
            _write_results(config, video_path, temporary_path)
            _commit_result(temporary_path, result_path)
        except SourceError:
            if temporary_path.exists() and temporary_path.stat().st_size:
                _commit_result(temporary_path, partial_path)
            raise
        finally:
            get_metadata_path(temporary_path).unlink(missing_ok=True)
    partial_path.unlink(missing_ok=True)
    get_metadata_path(partial_path).unlink(missing_ok=True)


def process_video(config: BatchConfig, video_path: Path, result_path: Path) -> str | None:
    """Write the results of `video_path` to `result_path`, and return None or an error message.

    The results of a damaged video's readable frames are kept under the suffix `.partial`.
    """
    try:
        if not video_path.exists():
            return "The worker cannot access it. Every machine needs the same paths."
        _write_results_atomically(config, video_path, result_path)
    except Exception as error:  # No error in one video may stop the others.
        cause = error.__cause__ if isinstance(error, OutputError) else error
        if isinstance(cause, OSError):
            return f"{result_path} cannot be made ({cause.strerror}). Check the path and the free space."
        return str(error) if isinstance(error, EyecontactError) else repr(error)
    return None


@dataclass(frozen=True)
class VideoJob:
    """The `Job` that processes one video of a batch."""

    config: BatchConfig
    video_path: Path
    result_path: Path

    @property
    def name(self) -> str:
        return str(self.video_path)

    @property
    def is_complete(self) -> bool:
        return self.result_path.exists()

    def run(self) -> str | None:
        failure = process_video(self.config, self.video_path, self.result_path)
        if failure is None or self.name in failure:
            return failure
        return f"{self.name}: {failure}"


def plan_batch(config: BatchConfig, output_directory: Path) -> BatchPlan[VideoJob]:
    """Find the videos, record them in the manifest of `output_directory`, and return those without a result."""
    output_directory = output_directory.resolve()
    video_paths = list_videos_recursively(config.input_directory)
    if not video_paths:
        raise SourceError(f"{config.input_directory} holds no videos.")
    kind = load_kind(config.kind)
    jobs = []
    signatures: dict[Path, InputSignature] = {}
    for video_path in video_paths:
        result_directory = output_directory / video_path.parent.relative_to(config.input_directory)
        result_path = result_directory / (video_path.name + kind.output_format.suffix)
        profile_digest = compute_content_digest(config.get_profile_path(video_path)) if kind.requires_profile else None
        signatures[result_path] = (video_path.stat().st_size, profile_digest)
        jobs.append(VideoJob(config, video_path, result_path))
    update_manifest(output_directory, {"kind": config.kind, **config.options}, signatures)
    return skip_completed_jobs(jobs)


def run_batch(
    plan: BatchPlan[VideoJob],
    *,
    scheduler: str | None = None,
    worker_count: int | None = None,
    on_progress: Callable[[], object] = lambda: None,
) -> list[str]:
    """Run the pending jobs of `plan` on Dask, largest video first, and return the messages of those that failed."""
    jobs = sorted(plan.pending, key=lambda job: -job.video_path.stat().st_size)
    executor = partial(execute_on_dask, scheduler=scheduler, worker_count=worker_count)
    try:
        return run_jobs(jobs, executor, on_progress)
    finally:  # A worker that was killed could not remove its temporary file.
        remove_stale_temporary_files({job.result_path for job in jobs})

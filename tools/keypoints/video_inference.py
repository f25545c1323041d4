"""Track keypoints in a video, a directory or a camera, and write the tables, plots and metrics."""

import logging
import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np

from ...engines.common.atomic_files import can_create_file, commit_file_set, generate_numbered_paths, write_atomically
from ...engines.common.errors import DataFormatError
from ...engines.common.parameters import format_parameter
from ...realtime.errors import OutputError, SourceError
from ...realtime.keypoints.csv_writer import open_track_writer
from ...realtime.keypoints.tracker import KeypointTrackerFactory
from ...realtime.keypoints.types import Poses
from ...realtime.pipeline import run_pipeline
from ...realtime.sinks.output_lock import check_output_unlocked, lock_output
from ...realtime.sources import Source, open_source
from ...realtime.sources.images import ImageSource
from ...realtime.sources.video import VideoSource
from ...realtime.visualization.annotated_output import open_annotated_output
from ..datasets import LabelError
from ..jobs.runner import run_jobs, skip_completed_jobs
from ..jobs.video_files import list_videos
from .arena import Arena
from .motion_metrics import compute_motion_metrics
from .predictions import convert_to_hdf5, open_predictions, require_hdf5
from .track_metadata import TrackMetadata, compute_job_digest, read_track_metadata, save_track_metadata

log = logging.getLogger(__name__)
_SUFFIXES = (".csv", ".frames.csv", ".json", ".h5", ".measures.csv", ".paths.png", ".drawn.mp4", ".drawn", ".maps")


@dataclass(frozen=True)
class TrackingOptions:
    """The arena to measure in, and which optional outputs to write."""

    arena: Arena
    draw: bool = False  # annotated frames
    maps: bool = False  # heatmaps
    hdf5: bool = False
    overwrite: bool = False


def open_sources(name: str, open_single_source: Callable[[str], Source] = open_source) -> dict[str, Source]:
    """Return the sources of `name`, by the stem of their outputs. A directory with videos is expanded to them."""
    video_paths = list_videos(Path(name)) if name else []
    if not video_paths:
        source = open_single_source(name)
        stem = Path(name).resolve().stem if source.is_recording else f"live-{datetime.now():%Y%m%d-%H%M%S}"
        return {stem: source}
    has_duplicate_stems = len({path.stem.casefold() for path in video_paths}) < len(video_paths)
    return {path.name if has_duplicate_stems else path.stem: open_source(path) for path in video_paths}


class _TrackingJob:
    """The `Job` that tracks one source."""

    def __init__(
        self,
        source: Source,
        tracker_factory: KeypointTrackerFactory,
        output_stem: Path,
        options: TrackingOptions,
        on_frame: Callable[[Source], object],
    ) -> None:
        self.name = source.name
        self._source = source
        self._tracker_factory = tracker_factory
        self._options = options
        self._on_frame = on_frame
        self._paths = {suffix: output_stem.with_name(output_stem.name + suffix) for suffix in _SUFFIXES}
        self._table_path = self._paths[".csv"]
        self._output_stem = output_stem
        self._staging_directory: Path | None = None  # holds the new outputs until they replace the existing ones
        self._locks = ExitStack()
        self._first_image: np.ndarray | None = None
        video_size_bytes = Path(source.name).stat().st_size if isinstance(source, VideoSource) else None
        self._metadata = TrackMetadata(
            source_name=source.name,
            model_fingerprint=tracker_factory.model.fingerprint,
            min_score=tracker_factory.min_score,
            job_digest=compute_job_digest(
                video_size_bytes, options.arena, draw=options.draw, maps=options.maps, hdf5=options.hdf5
            ),
        )
        self._has_existing_metadata = False
        self.is_complete = False
        self._may_replace_outputs = False
        self._inspect_existing_outputs()

    def _inspect_existing_outputs(self) -> None:
        existing = read_track_metadata(self._table_path)
        self._has_existing_metadata = existing is not None
        self._may_replace_outputs = False
        if existing is not None and self._options.overwrite:
            self._may_replace_outputs = True
        elif existing is not None and self._source.is_recording and existing.is_same_job(self._metadata):
            self.is_complete = existing.complete
            self._may_replace_outputs = not existing.complete

    def check_outputs(self) -> None:
        """Raise OutputError if the outputs cannot be written, or would replace files that must be kept."""
        if not can_create_file(self._table_path):
            raise OutputError(f"{self._table_path} cannot be written. Choose another directory.")
        check_output_unlocked(self._table_path)
        self._check_replaceable()

    def _check_replaceable(self) -> None:
        existing_path = next(filter(Path.exists, self._paths.values()), None)
        if existing_path and not self._may_replace_outputs:
            remedy = f"add {format_parameter('overwrite', True)}" if self._has_existing_metadata else "move it"
            raise OutputError(f"{existing_path} exists already. Choose another directory, or {remedy}.")

    def run(self) -> str | None:
        """Track the source. If it fails, the results of the frames before the failure are kept.

        With `overwrite`, the existing outputs are replaced only if it succeeds.
        """
        with self._locks:
            try:
                failure = self._track_until_end()
                if self._first_image is not None and self._metadata.frame_count:
                    self._write_summaries(self._first_image)
                    self._metadata.complete = failure is None
                    save_track_metadata(self._metadata, self._get_output_path(".csv"))
                    if self._staging_directory and self._metadata.complete:
                        commit_file_set({self._get_output_path(suffix): path for suffix, path in self._paths.items()})
                        self._staging_directory.rmdir()
                        self._staging_directory = None
                    self._log_summary()
            except (DataFormatError, LabelError) as error:
                return str(error)
            finally:
                self._close_staging_directory()
        return failure

    def _get_output_path(self, suffix: str) -> Path:
        """Return the path to which this run writes the output with `suffix`."""
        path = self._paths[suffix]
        return self._staging_directory / path.name if self._staging_directory else path

    def _create_staging_directory(self) -> None:
        candidates = generate_numbered_paths(self._output_stem.with_name(f"{self._output_stem.name}.incomplete.tracks"))
        directory = next(path for path in candidates if not path.exists())
        directory.mkdir()
        self._staging_directory = directory

    def _close_staging_directory(self) -> None:
        """Report the outputs of a failed run, or delete them if they have no rows."""
        if self._staging_directory is None:
            return
        if self._metadata.frame_count:
            log.warning("%s is unchanged. The new rows are in %s.", self._table_path, self._staging_directory)
        else:
            shutil.rmtree(self._staging_directory, ignore_errors=True)

    def _track_until_end(self) -> str | None:
        try:
            self._track_frames()
        except KeyboardInterrupt:  # Ctrl-C is the normal way to end a live source.
            if self._source.is_recording:
                raise
        except SourceError as error:
            return str(error)
        return None

    def _track_frames(self) -> None:
        with ExitStack() as stack:
            results = stack.enter_context(closing(run_pipeline(self._source, self._tracker_factory, keep_all=True)))
            writers = []
            for result in results:
                self._check_frame_size(result.frame.size_wh)
                if not writers:  # No file is replaced until there is a first result.
                    writers = self._open_writers(result, stack)
                for write_result in writers:
                    write_result(result)
                self._metadata.frame_count += 1
                self._metadata.second_animal_frame_count += any(pose.second_animal for pose in result.objects)
                self._on_frame(self._source)

    def _check_frame_size(self, size_wh: tuple[int, int]) -> None:
        """Reject a change of size in a video, because its distances would mix two scales."""
        first_size_wh = self._metadata.frame_size_wh or size_wh
        if size_wh != first_size_wh and not isinstance(self._source, ImageSource):
            sizes = "{}x{} to {}x{}".format(*first_size_wh, *size_wh)
            raise SourceError(f"{self.name} changes its size from {sizes}, so its tracks end there.")
        self._options.arena.check_frame_size(size_wh, self.name)

    def _open_writers(self, first_result: Poses, stack: ExitStack) -> list[Callable[[Poses], None]]:
        self._first_image = first_result.frame.bgr()
        self._metadata.frame_size_wh = first_result.frame.size_wh
        self._locks.enter_context(lock_output(self._table_path))
        self._inspect_existing_outputs()  # another run may have written them since `check_outputs`
        self._check_replaceable()
        if self._may_replace_outputs and self._options.overwrite:
            self._create_staging_directory()
        table_path = self._get_output_path(".csv")
        # Save the sidecar first. On a full disk this fails before anything is deleted, and after a crash it marks
        # the outputs as incomplete and replaceable.
        save_track_metadata(self._metadata, table_path)
        if self._may_replace_outputs and not self._staging_directory:  # an incomplete run of the same job
            self._remove_outputs()
        keypoint_names = self._tracker_factory.subject_spec.skeleton.points
        writers = [stack.enter_context(open_track_writer(table_path, keypoint_names))]
        if self._options.draw:
            annotated_path = self._get_output_path(".drawn" if isinstance(self._source, ImageSource) else ".drawn.mp4")
            writers.append(stack.enter_context(open_annotated_output(annotated_path, self._source)))
        if self._options.maps:
            writers.append(self._write_heatmaps)
        return writers

    def _remove_outputs(self) -> None:
        for suffix, path in self._paths.items():
            if suffix == ".json":
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    def _write_heatmaps(self, result: Poses) -> None:
        path = self._get_output_path(".maps") / f"frame-{result.frame.index:06d}.tif"
        write_atomically(path, cv2.imencodemulti(".tif", list(result.maps()))[1].tobytes())

    def _write_summaries(self, background: np.ndarray) -> None:
        from .plots import plot_trajectories  # Matplotlib is slow to import.

        arena = self._options.arena
        table_path = self._get_output_path(".csv")
        if self._options.hdf5:
            convert_to_hdf5(table_path, self._get_output_path(".h5"))
        with open_predictions(table_path) as (keypoint_names, rows):
            plot = plot_trajectories(keypoint_names, rows, background, arena)
            write_atomically(self._get_output_path(".paths.png"), plot)
        if not isinstance(self._source, ImageSource):
            with open_predictions(table_path) as (keypoint_names, rows):
                # The table has no position for a keypoint below the tracker's threshold.
                metrics = compute_motion_metrics(keypoint_names, rows, arena, min_score=0)
            write_atomically(self._get_output_path(".measures.csv"), metrics.format_csv().encode())

    def _log_summary(self) -> None:
        second_animal_count = self._metadata.second_animal_frame_count
        suffix = f" A second animal is in view in {second_animal_count} of them." if second_animal_count else ""
        log.info("Wrote %s: %d frames.%s", self._get_output_path(".csv"), self._metadata.frame_count, suffix)


def track_sources(
    sources: Mapping[str, Source],
    tracker_factory: KeypointTrackerFactory,
    output_directory: Path,
    options: TrackingOptions,
    on_frame: Callable[[Source], object] = lambda source: None,
) -> None:
    """Track each source into files in `output_directory` whose stem is its key in `sources`.

    If there are several sources, those that are complete are skipped, and one that fails does not stop the others.

    Raises:
        OutputError: An output cannot be written or must not be replaced. This is checked before any tracking.
        SourceError: Some sources failed. The message has one line for each.
    """
    if options.hdf5:
        require_hdf5()
    jobs = [
        _TrackingJob(source, tracker_factory, output_directory / stem, options, on_frame)
        for stem, source in sources.items()
    ]
    if len(jobs) > 1:
        plan = skip_completed_jobs(jobs)
        jobs = plan.pending
        if plan.completed_count:
            log.info(
                "%d of the videos have been tracked already. %s would track them again.",
                plan.completed_count,
                format_parameter("overwrite", True),
            )
    for job in jobs:
        job.check_outputs()
    failures = run_jobs(jobs)
    if failures:
        raise SourceError("\n".join(failures))

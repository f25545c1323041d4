"""Copy another project's labels into an eyecontact project, and export labels for other programs."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from ...engines.common.atomic_files import generate_numbered_paths, write_atomically, write_unique_file
from ...realtime.sources.image_io import read_image
from .dataset import KeypointSample, load_samples
from .formats.coco import COCO_FILE_NAME, format_coco_json
from .formats.deeplabcut import LABELED_DATA_DIRECTORY, write_label_tables
from .frame_images import encode_png
from .media import add_media_source
from .project import Project, ProjectFrame
from .project_store import FRAMES_DIRECTORY, PROJECT_FILE_NAME, create_project, edit_project

log = logging.getLogger(__name__)


def _get_copy_path(image_path: str) -> PurePosixPath:
    """Return the last two components of `image_path`, with the suffix `.png`."""
    path = PurePosixPath(image_path)
    directory_name = re.sub(r"^\.*$", "images", path.parent.name)
    return PurePosixPath(directory_name, f"{path.name.removesuffix('.png')}.png")


def _can_store_image(path: Path, image: np.ndarray | None) -> bool:
    """Return whether `path` is unused, or already has the pixels of `image`."""
    if not path.exists():
        return True
    existing_image = read_image(path)
    return image is not None and existing_image is not None and np.array_equal(existing_image, image)


def _import_image(project: Project, source_project: Project, frame: ProjectFrame) -> str:
    """Copy the image of `frame` into `project`, and return its relative path there."""
    source_path = source_project.directory / frame.image_path
    image = read_image(source_path)
    if image is None:
        log.warning("%s is missing or damaged. Its labels are kept without it.", source_path)
    preferred_path = project.directory / FRAMES_DIRECTORY / _get_copy_path(frame.image_path)
    path = next(path for path in generate_numbered_paths(preferred_path) if _can_store_image(path, image))
    if image is not None and not path.exists():
        write_atomically(path, encode_png(image))
    return path.relative_to(project.directory).as_posix()


def import_project(source_project: Project, directory: Path) -> Project:
    """Merge `source_project` into the new or existing project in `directory`. An existing label is never replaced."""
    exists = (directory / PROJECT_FILE_NAME).exists()
    with edit_project(directory) if exists else create_project(directory, source_project.skeleton) as project:
        project.set_skeleton(project.skeleton.merge_skeleton(source_project.skeleton))
        frames_by_path = {frame.image_path: frame for frame in project.frames}
        for source_frame in source_project.frames:
            image_path = _import_image(project, source_project, source_frame)
            frame = frames_by_path.setdefault(image_path, ProjectFrame(image_path))
            frame.labels = source_frame.labels | frame.labels
            frame.set_proposals(frame.proposals)  # Drop the proposals of keypoints that are now labeled.
        project.add_frames(frames_by_path.values())
        for media_source in source_project.media_sources:
            if media_source not in source_project.missing_sources:
                add_media_source(project, source_project.directory / media_source.path)
    return project


def _export_images(samples: Sequence[KeypointSample], directory: Path, subdirectory: str) -> list[str]:
    """Write the images under `subdirectory`, and return their paths relative to `directory`."""
    image_paths = []
    for sample in samples:
        preferred_path = directory / subdirectory / _get_copy_path(sample.path.as_posix())
        path = write_unique_file(preferred_path, encode_png(sample.load_image()))
        image_paths.append(path.relative_to(directory).as_posix())
    return image_paths


def export_project(project: Project, directory: Path, format_name: str) -> int:
    """Write the labeled frames to `directory` in the format "coco" or "deeplabcut", and return their count."""
    samples = load_samples(project)
    if format_name == "coco":
        image_paths = _export_images(samples, directory, "images")
        write_atomically(directory / COCO_FILE_NAME, format_coco_json(project.skeleton, samples, image_paths).encode())
    else:
        image_paths = _export_images(samples, directory, LABELED_DATA_DIRECTORY)
        write_label_tables(directory, project.skeleton, samples, image_paths)
    return len(samples)

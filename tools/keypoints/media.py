"""A project's media sources: adding a video or a directory of images, and recognizing it after a move."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from ...engines.common.atomic_files import generate_numbered_paths
from ...engines.common.hashing import compute_digest
from ...engines.common.limits import MB
from ...realtime.sources import Source, open_source
from ...realtime.sources.image_io import get_natural_sort_key
from ..datasets import LabelError
from ..datasets.file_names import is_image_file
from ..jobs.video_files import list_videos
from .project import MediaSource, Project
from .project_store import FRAMES_DIRECTORY

log = logging.getLogger(__name__)
_FINGERPRINT_CHUNK_BYTES = MB


def _compute_fingerprint(path: Path) -> str:
    """Hash a file's size and two chunks, from its start and its midpoint. A directory uses its first image."""
    image_paths = sorted(filter(is_image_file, path.glob("[!.]*")), key=get_natural_sort_key)
    file_path = image_paths[0] if image_paths else path
    if not file_path.is_file():
        raise LabelError(f"{file_path} is neither a video nor a directory of images. Check the path.")
    size = file_path.stat().st_size
    chunks = [str(size).encode()]
    with file_path.open("rb") as file:
        for offset in (0, size // 2):
            file.seek(offset)
            chunks.append(file.read(_FINGERPRINT_CHUNK_BYTES))
    return compute_digest(*chunks)


def _format_source_path(project: Project, path: Path) -> str:
    path = path.absolute()
    directory = project.directory.absolute()
    return (path.relative_to(directory) if path.is_relative_to(directory) else path.resolve()).as_posix()


def _generate_source_name(project: Project, path: Path) -> str:
    """Return an unused name. The source's frames are saved in a directory of that name, which must be new."""
    used_names = {source.name.casefold() for source in project.media_sources}
    used_names |= {entry.name.casefold() for entry in project.directory.glob(f"{FRAMES_DIRECTORY}/*")}
    base_name = re.sub(r"[^\w-]", "_", path.resolve().stem) or "frames"
    names = (candidate.name for candidate in generate_numbered_paths(Path(base_name)))
    return next(name for name in names if name.casefold() not in used_names)


def add_media_source(project: Project, path: Path) -> MediaSource:
    """Add the video or image directory at `path`. If the project already has it, update its path instead."""
    fingerprint = _compute_fingerprint(path)
    stored_path = _format_source_path(project, path)
    for source in project.media_sources:
        has_same_content = source.fingerprint == fingerprint and (path.is_file() or source in project.missing_sources)
        is_same_directory = path.is_dir() and source.path == stored_path  # Its images may have changed.
        if has_same_content or is_same_directory:
            source.path = stored_path
            source.fingerprint = fingerprint
            return source
    source = MediaSource(_generate_source_name(project, path), stored_path, fingerprint)
    project.media_sources.append(source)
    return source


def add_media_sources(project: Project, paths: Iterable[Path]) -> list[MediaSource]:
    """Add each of `paths`, and return the distinct sources. A directory that contains videos is expanded to them."""
    sources_by_name = {}
    for path in paths:
        for media_path in list_videos(path) or [path]:
            source = add_media_source(project, media_path)
            sources_by_name[source.name] = source
    return list(sources_by_name.values())


def relocate_media_source(project: Project, source: MediaSource, path: Path) -> None:
    """Point `source` to `path`. A video must have the same fingerprint."""
    if not path.is_dir() and _compute_fingerprint(path) != source.fingerprint:
        raise LabelError(f"{path} is not the same as {source.path}. Choose that one, or add this as a new video.")
    source.path = _format_source_path(project, path)


def get_available_sources(project: Project) -> list[MediaSource]:
    """Return the media sources that exist, and warn about the others. Raise LabelError if none exists."""
    missing_sources = project.missing_sources
    messages = [
        f"{source.path} has been moved or deleted. Its labels are kept. "
        "Give its new path with: eyecontact keypoints add PROJECT VIDEO --frames 0"
        for source in missing_sources
    ]
    if len(missing_sources) == len(project.media_sources):
        raise LabelError("\n".join(messages) or f"{project.directory} has no video or images. Add some.")
    for message in messages:
        log.warning("%s", message)
    return [source for source in project.media_sources if source not in missing_sources]


def open_media_source(project: Project, source: MediaSource) -> Source:
    """Return the frame source that reads `source`."""
    return open_source(project.directory / source.path)

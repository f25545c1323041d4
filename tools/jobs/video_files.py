"""Find the videos in a directory."""

import re
from pathlib import Path

from ...realtime.sources.image_io import get_natural_sort_key

VIDEO_SUFFIXES = (".avi", ".h264", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv")
_ANNOTATED_VIDEO_STEM = re.compile(r"(\.drawn|DLC.*_labeled)$")


def list_videos(directory: Path) -> list[Path]:
    """Return the videos in `directory` in natural order, except annotated copies from eyecontact or DeepLabCut."""
    videos = [
        path
        for path in directory.glob("[!.]*")
        if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file() and not _ANNOTATED_VIDEO_STEM.search(path.stem)
    ]
    return sorted(videos, key=get_natural_sort_key)


def list_videos_recursively(directory: Path) -> list[Path]:
    """Return the videos in `directory`, followed by those in each of its subdirectories."""
    directories = [directory, *sorted(directory.glob("**/[!.]*/"))]
    return [video_path for subdirectory in directories for video_path in list_videos(subdirectory)]

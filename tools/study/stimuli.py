"""The stimulus images of a report. Each is embedded once, regardless of how many trials display it."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ...realtime.sources.image_io import read_image
from .report_svg import encode_data_url
from .types import Trial, split_stimulus_path

log = logging.getLogger(__name__)

MAX_EMBEDDED_SIDE_PX = 960


class _EmbeddedImage(NamedTuple):
    element_id: str
    original_size_wh: np.ndarray


class StimulusCache:
    """The embedded stimuli of one report. Images that have moved are searched for in `search_directories`.

    Attributes:
        missing_names: The file names of the stimuli that were not found or not readable.
    """

    def __init__(self, search_directories: Sequence[Path]) -> None:
        self.missing_names: set[str] = set()
        self._search_directories = search_directories
        self._image_by_path: dict[Path, _EmbeddedImage | None] = {}
        self._definitions: list[str] = []

    def render_stimulus(self, trial: Trial, recording_path: Path, screen_size_wh: np.ndarray) -> str:
        """Return an SVG reference to the stimulus of `trial`, or an empty string if there is none.

        Without a `stimulus_box`, the image is centered at its original size, and scaled down if it exceeds the screen.
        """
        if not trial.stimulus_path:
            return ""
        image = self._load_image(trial.stimulus_path, recording_path.parent)
        if image is None:
            self.missing_names.add(trial.stimulus_name)
            return ""
        size_wh = image.original_size_wh * min(1, *(screen_size_wh / image.original_size_wh))
        centered_box = np.concatenate([screen_size_wh - size_wh, screen_size_wh + size_wh]) / 2
        left, top, right, bottom = trial.stimulus_box or centered_box
        transform = f"translate({left:g} {top:g}) scale({right - left:g} {bottom - top:g})"
        return f'<use href="#{image.element_id}" transform="{transform}"/>'

    def render_definitions(self) -> str:
        """Return an invisible SVG element that defines every image that `render_stimulus` has referenced."""
        return f'<svg width="0" height="0"><defs>{"".join(self._definitions)}</defs></svg>'

    def _load_image(self, stimulus_path: str, recording_directory: Path) -> _EmbeddedImage | None:
        path = self._find_file(stimulus_path, recording_directory)
        if path is None:
            return None
        if path not in self._image_by_path:
            self._image_by_path[path] = self._embed_image(path)
        return self._image_by_path[path]

    def _find_file(self, stimulus_path: str, recording_directory: Path) -> Path | None:
        """Return the file at `stimulus_path`, or else at the longest tail of that path in any search directory."""
        parts = split_stimulus_path(stimulus_path)
        directories = (*self._search_directories, recording_directory)
        moved_paths = [directory.joinpath(*parts[start:]) for start in range(len(parts)) for directory in directories]
        # Unlike `Path.is_file`, this function returns False for a stimulus that is a long text rather than a path.
        path = next(filter(os.path.isfile, [recording_directory / stimulus_path, *moved_paths]), None)
        return path.resolve() if path else None

    def _embed_image(self, path: Path) -> _EmbeddedImage | None:
        image = read_image(path)
        if image is None:
            log.warning("The stimulus %s cannot be read as an image.", path)
            return None
        size_wh = np.array(image.shape[1::-1])
        scale = min(1, MAX_EMBEDDED_SIDE_PX / size_wh.max())
        embedded_size_wh = (size_wh * scale).round().clip(1).astype(int).tolist()
        url = encode_data_url(cv2.resize(image, embedded_size_wh, interpolation=cv2.INTER_AREA), "jpeg")
        element_id = f"s{len(self._definitions)}"
        self._definitions.append(
            f'<image id="{element_id}" width="1" height="1" preserveAspectRatio="none" href="{url}"/>'
        )
        return _EmbeddedImage(element_id, size_wh)

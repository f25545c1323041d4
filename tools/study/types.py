"""The data types of a study: recordings, trials and markers."""

import dataclasses
import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from ...calibration import Quality, Screen, Validation
from ...engines.common.limits import MAX_PATH_PARTS
from ...realtime.defaults import STILL_FRAME_RATE_HZ

# An interval between samples is a stall or a pause if it exceeds both of these.
_MIN_STALL_S = 0.25
_MIN_STALL_MEDIANS = 3

type Box = tuple[float, float, float, float]  # left, top, right and bottom, in screen pixels
type ExportedFile = tuple[str, bytes]  # a path relative to the output directory, and the file's content


class RecordingFile(NamedTuple):
    """The location of a recording."""

    path: Path
    name: str  # the path relative to the common parent of all recordings, which is unique


@dataclass(eq=False)
class RecordingData:
    """The samples and the metadata of one recording."""

    path: Path
    name: str
    participant: str
    frame_indices: np.ndarray  # (n,)
    times_s: np.ndarray  # (n,), non-decreasing
    gaze_px: np.ndarray  # (n, 2), unsmoothed; NaN for a sample that is invalid or out of range
    is_blink: np.ndarray  # (n,)
    is_out_of_range: np.ndarray  # (n,), whether the head pose is outside the profile's calibrated range
    is_truncated: bool = False  # whether the sample file or the marker file ends inside a row
    has_markers: bool = False  # according to the metadata
    warnings: list[str] = field(default_factory=list)  # about missing or skipped data
    screen: Screen | None = None
    quality: Quality | None = None
    validations: list[Validation] = field(default_factory=list)
    started: str = ""  # ISO 8601

    @cached_property
    def interval_s(self) -> float:
        """Return the mean frame interval without stalls and pauses. Frames arriving in bursts would bias a median."""
        intervals_s = np.diff(self.times_s)
        if len(intervals_s):
            is_regular = intervals_s <= max(_MIN_STALL_S, _MIN_STALL_MEDIANS * np.median(intervals_s))
            if intervals_s[is_regular].any():
                frame_counts = np.diff(self.frame_indices).clip(1)
                return float(intervals_s[is_regular].sum() / frame_counts[is_regular].sum())
        return 1 / STILL_FRAME_RATE_HZ

    @property
    def end_s(self) -> float:
        """Return the time at which the last sample ends."""
        return float(self.times_s[-1]) + self.interval_s

    @property
    def distance_mm(self) -> float | None:
        """Return the measured viewing distance, or else that of the latest validation. It is None without a screen."""
        if self.screen is None:
            return None
        if self.screen.distance_mm or not self.validations:
            return self.screen.distance_mm
        return self.validations[-1].screen.distance_mm

    def find_samples(self, start_s: float, end_s: float) -> slice:
        """Return the indices of the samples from `start_s` up to, but excluding, `end_s`."""
        return slice(*np.searchsorted(self.times_s, (start_s, end_s)).tolist())

    def override_geometry(self, size_mm: tuple[float, float] | None, distance_mm: float | None) -> None:
        """Replace the reported screen size and the estimated distance, here and in the validations. None keeps one."""

        def override_screen(screen: Screen) -> Screen:
            return dataclasses.replace(
                screen, size_mm=size_mm or screen.size_mm, distance_mm=distance_mm or screen.distance_mm
            )

        if self.screen:
            self.screen = override_screen(self.screen)
        self.validations = [
            dataclasses.replace(validation, screen=override_screen(validation.screen))
            for validation in self.validations
        ]


@dataclass
class Trial:
    """A time interval of a recording, with its stimulus and areas of interest."""

    number: int  # from the marker file's `number` column, or else counted from 1
    name: str
    start_s: float
    end_s: float = math.inf
    stimulus_path: str = ""
    stimulus_box: Box | None = None  # where the stimulus was drawn
    areas: dict[str, list[Box]] = field(default_factory=dict)

    @property
    def duration_s(self) -> float:
        """Return the time from the start of the trial to its end."""
        return self.end_s - self.start_s

    @property
    def stimulus_name(self) -> str:
        """Return the file name of the stimulus."""
        return PureWindowsPath(self.stimulus_path).name  # this class accepts both separators


class Marker(NamedTuple):
    """An event that the experiment script recorded."""

    time_s: float
    text: str


class SegmentedRecording(NamedTuple):
    """A recording with its trials and markers, both sorted by time."""

    recording: RecordingData
    trials: list[Trial]
    markers: list[Marker]


def split_stimulus_path(path: str) -> tuple[str, ...]:
    """Return the last `MAX_PATH_PARTS` components of a POSIX or Windows `path`, without its drive or root."""
    windows_path = PureWindowsPath(path)
    parts = windows_path.parts[1:] if windows_path.anchor else windows_path.parts
    return parts[-MAX_PATH_PARTS:]

"""The immutable values that pass through the pipeline: a frame, a detection, and the result for a frame."""

import dataclasses
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import cv2
import numpy as np

Point = tuple[float, float]


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """One upright, unmirrored image from a source. Its arrays must not be modified.

    Attributes:
        source: The name of the camera, stream or file.
        index: The frame number within the source, from 0.
        time_s: Seconds since the source's first frame, or None for a still image.
        grey: The grayscale image: uint8, of shape (height, width).
        bgr: Returns the color image: uint8, of shape (height, width, 3). It is a function because the color conversion
            costs more than tracking the eyes.
        is_live: Whether the pipeline may drop the frame in favor of a newer one.
        has_signal: False for the black frames that mark a gap while a camera is disconnected.
        captured_at: The capture time, on the clock of `time.perf_counter`.
    """

    source: str
    index: int
    time_s: float | None
    grey: np.ndarray
    bgr: Callable[[], np.ndarray]
    is_live: bool = False
    has_signal: bool = True
    captured_at: float = field(default_factory=time.perf_counter)

    @classmethod
    def from_bgr(cls, source: str, index: int, time_s: float | None, bgr: np.ndarray, *, is_live: bool = False) -> Self:
        """Return a frame of the color image `bgr`, captured now. The other arguments are the attributes."""
        captured_at = time.perf_counter()
        gray = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        return cls(source, index, time_s, gray, lambda: bgr, is_live, captured_at=captured_at)

    @property
    def is_still(self) -> bool:
        """Whether the frame is a still image, which is unrelated to the frame before it."""
        return self.time_s is None

    @property
    def timestamp_s(self) -> float:
        """`time_s`, or 0 for a still image."""
        return self.time_s or 0.0

    @property
    def size_wh(self) -> tuple[int, int]:
        """The width and height in pixels."""
        return self.grey.shape[1], self.grey.shape[0]

    def create_blank_copy(self) -> Self:
        """Return a black copy without a signal, which marks a gap."""
        black = np.zeros((*self.grey.shape, 3), np.uint8)
        return dataclasses.replace(self, grey=black[..., 0].copy(), bgr=lambda: black, has_signal=False)


@dataclass(frozen=True, slots=True, eq=False)
class Detection:
    """One object in a frame. Coordinates are in pixels of the frame, with (0, 0) at the center of the top-left pixel.

    Attributes:
        score: The confidence, from 0 to 1.
        box: The bounding box (x0, y0, x1, y1).
        points: The (x, y) of each keypoint by name, or None if it is not visible.
        label: The class name.
    """

    score: float
    box: Sequence[float]
    points: Mapping[str, Sequence[float] | None]
    label: str

    def to_json(self) -> dict[str, Any]:
        """Return the rounded `score`, `box` and `points` as JSON-serializable values."""
        points = {name: point and [round(point[0], 2), round(point[1], 2)] for name, point in self.points.items()}
        return {"score": round(self.score, 4), "box": [round(edge, 1) for edge in self.box], "points": points}


@dataclass(frozen=True, slots=True, eq=False)
class Result:
    """The output of a frame processor for one frame.

    Attributes:
        frame: The processed frame.
        objects: The detections in it.
    """

    frame: Frame
    objects: Sequence[Detection]

    def to_json(self) -> dict[str, Any]:
        """Return the JSON line of `eyecontact detect` as a dict: `source`, `frame`, `time_s` and `objects`."""
        frame = self.frame
        objects = [detection.to_json() for detection in self.objects]
        return {"source": frame.source, "frame": frame.index, "time_s": frame.time_s, "objects": objects}


def compute_elapsed_s(start_s: float, end_s: float) -> float:
    """Return `end_s - start_s`, rounded so that a replay on a shifted clock makes the live run's decisions."""
    return round(end_s - start_s, 6)

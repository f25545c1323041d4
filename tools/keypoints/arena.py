"""The arena of a fixed camera, which is a length scale and named zones, and its file `arena.json`."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec

from ...engines.common.json_files import Number, load_json, save_json
from ...realtime.frames import Point
from ..datasets import LabelError
from ..datasets.parsing import parse_name
from .errors import create_read_error

ARENA_FILE_NAME = "arena.json"
MIN_ZONE_VERTEX_COUNT = 3
_FORMAT = "eyecontact-arena"
_VERSION = 1


@dataclass(frozen=True)
class Scale:
    """A line between two `endpoints`, in pixels, whose real length is `length` of `unit`."""

    endpoints: tuple[Point, Point]
    length: float
    unit: str

    def __post_init__(self) -> None:
        if not 0 < self.length < math.inf:
            raise ValueError(f"the scale's length must be a number above 0; got {self.length:g}")
        if math.dist(*self.endpoints) < 1:
            raise ValueError(f"the scale's ends must be at least 1 px apart; got {self.endpoints}")


@dataclass
class Arena:
    """The scale and zones of frames of `frame_size_wh`. The default has neither, and fits frames of any size."""

    frame_size_wh: tuple[int, int] | None = None
    scale: Scale | None = None
    zones: dict[str, tuple[Point, ...]] = field(default_factory=dict)  # the vertices of each polygon, by name

    @property
    def unit(self) -> str:
        return self.scale.unit if self.scale else "px"

    @property
    def units_per_pixel(self) -> float:
        return self.scale.length / math.dist(*self.scale.endpoints) if self.scale else 1

    def check_frame_size(self, frame_size_wh: tuple[int, int], source_name: object) -> None:
        """Raise LabelError, naming `source_name`, if the arena was defined on frames of another size."""
        if self.frame_size_wh and self.frame_size_wh != frame_size_wh:
            expected = "x".join(map(str, self.frame_size_wh))
            actual = "x".join(map(str, frame_size_wh))
            raise LabelError(f"The scale and zones were set on a {expected} image, and {source_name} is {actual}.")


class _ScaleSchema(msgspec.Struct):
    endpoints: tuple[tuple[Number, Number], tuple[Number, Number]] = msgspec.field(name="ends")
    length: Number
    unit: str


type _Polygon = Annotated[tuple[tuple[Number, Number], ...], msgspec.Meta(min_length=MIN_ZONE_VERTEX_COUNT)]


class _ArenaSchema(msgspec.Struct):
    format: str
    version: int | float
    frame_size_wh: tuple[Number, Number]
    scale: _ScaleSchema | None = None
    zones: dict[str, _Polygon] = msgspec.field(default_factory=dict)


def load_arena(path: Path | None) -> Arena:
    """Load the arena at `path`, or return the default arena if `path` is None."""
    if path is None:
        return Arena()
    try:
        document = load_json(path, _ArenaSchema, format_name=_FORMAT, max_version=_VERSION)
        scale = None
        if document.scale:
            scale = Scale(document.scale.endpoints, document.scale.length, parse_name(document.scale.unit))
        zones = {parse_name(name): vertices for name, vertices in document.zones.items()}
    except ValueError as error:
        raise create_read_error(path, "a scale and zones", error) from error
    width, height = document.frame_size_wh
    return Arena((int(width), int(height)), scale, zones)


def save_arena(arena: Arena, path: Path) -> None:
    """Save `arena`, which must have a frame size, to `path` atomically."""
    if arena.frame_size_wh is None:
        raise ValueError("arena.frame_size_wh must be (width, height); got None")
    scale = _ScaleSchema(arena.scale.endpoints, arena.scale.length, arena.scale.unit) if arena.scale else None
    save_json(path, _ArenaSchema(_FORMAT, _VERSION, arena.frame_size_wh, scale, arena.zones))

"""The schema of `project.json`, and its conversion to and from a `Project`."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec

from ...engines.common.json_files import Number
from ...engines.common.limits import MAX_MAGNITUDE
from ...realtime.keypoints.skeleton import Skeleton
from .project import MediaSource, Project, ProjectFrame

PROJECT_FORMAT = "eyecontact-keypoints"
PROJECT_VERSION = 1

type _Position = tuple[Number, Number]
type _FrameIndex = Annotated[int, msgspec.Meta(ge=-int(MAX_MAGNITUDE), le=int(MAX_MAGNITUDE))]


class _MediaSourceSchema(msgspec.Struct):
    name: str
    path: str
    fingerprint: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]+", self.name):  # The source's frames are saved in a directory of this name.
            raise ValueError(f"a video's name may contain only letters, digits, _ and -; got {self.name[:100]!r}")


class _FrameSchema(msgspec.Struct):
    image_path: str = msgspec.field(name="image")
    labels: dict[str, _Position | Literal["unseen", "deleted"]] = msgspec.field(name="marks")
    proposals: dict[str, _Position]
    source_name: str | None = msgspec.field(name="footage")
    frame_index: _FrameIndex | None = msgspec.field(name="frame")


class ProjectSchema(msgspec.Struct):
    """The content of `project.json`."""

    format: str
    version: int | float
    points: tuple[str, ...]
    edges: tuple[tuple[str, str], ...] = msgspec.field(name="skeleton")
    pairs: tuple[tuple[str, str], ...]
    media_sources: list[_MediaSourceSchema] = msgspec.field(name="footage")
    frames: list[_FrameSchema]

    @classmethod
    def from_project(cls, project: Project) -> Self:
        """Return the document that saves `project`."""
        skeleton = project.skeleton
        sources = [_MediaSourceSchema(source.name, source.path, source.fingerprint) for source in project.media_sources]
        frames = [
            _FrameSchema(frame.image_path, frame.labels, frame.proposals, frame.source_name, frame.frame_index)
            for frame in project.frames
        ]
        return cls(PROJECT_FORMAT, PROJECT_VERSION, skeleton.points, skeleton.edges, skeleton.pairs, sources, frames)

    def to_project(self, directory: Path) -> Project:
        """Return the project in `directory`. Raise ValueError if the skeleton is invalid or lacks a labeled name."""
        skeleton = Skeleton(self.points, self.edges, self.pairs)
        for frame in self.frames:
            unknown_names = {*frame.labels, *frame.proposals} - set(skeleton.points)
            if unknown_names:
                raise ValueError(
                    f"{frame.image_path} has a label for {min(unknown_names)!r}, which is not one of the points"
                )
        frames = [
            ProjectFrame(frame.image_path, frame.labels, frame.proposals, frame.source_name, frame.frame_index)
            for frame in self.frames
        ]
        sources = [MediaSource(source.name, source.path, source.fingerprint) for source in self.media_sources]
        return Project(directory, skeleton, frames, sources)

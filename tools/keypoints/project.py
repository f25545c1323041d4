"""A keypoint project in memory: its skeleton, its media sources, and its frames with their labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Literal

from ...realtime.frames import Point
from ...realtime.keypoints.skeleton import Skeleton
from ..datasets import LabelError

NOT_VISIBLE: Final = "unseen"  # The model is trained to report the keypoint as not visible.
DELETED: Final = "deleted"  # Training ignores the keypoint, as if it were unlabeled, but it gets no proposal.
# This is low, because a slightly wrong proposal is still faster to drag than a new label is to create.
MIN_PROPOSAL_CONFIDENCE = 0.15

type KeypointLabel = Point | Literal["unseen", "deleted"]
type Proposals = Mapping[str, Mapping[str, Point]]  # by image path, then by keypoint name


@dataclass
class ProjectFrame:
    """An image to label.

    Attributes:
        image_path: The path relative to the project's directory, with forward slashes.
        labels: The user's labels, by keypoint name.
        proposals: A model's positions for keypoints that have no label.
        source_name: The name of the media source that the image was extracted from.
        frame_index: The image's index in that source.
    """

    image_path: str
    labels: dict[str, KeypointLabel] = field(default_factory=dict)
    proposals: dict[str, Point] = field(default_factory=dict)
    source_name: str | None = None
    frame_index: int | None = None

    @property
    def visible_points(self) -> dict[str, Point]:
        """The labels that are positions."""
        return {name: label for name, label in self.labels.items() if not isinstance(label, str)}

    @property
    def is_labeled(self) -> bool:
        """Whether the frame has any label to train on."""
        return any(label != DELETED for label in self.labels.values())

    def set_proposals(self, points: Mapping[str, Point]) -> None:
        """Replace the proposals with those of `points` whose keypoint has no label."""
        self.proposals = {name: position for name, position in points.items() if name not in self.labels}


@dataclass
class MediaSource:
    """A video, or a directory of images."""

    name: str
    path: str  # relative to the project's directory if it is inside it, and otherwise absolute
    fingerprint: str  # identifies the content after a move


@dataclass
class Project:
    """The labeled frames of one subject. An external project is read from another program's files and never saved."""

    directory: Path
    skeleton: Skeleton
    frames: list[ProjectFrame] = field(default_factory=list)
    media_sources: list[MediaSource] = field(default_factory=list)
    is_external: bool = False

    @property
    def labeled_frames(self) -> list[ProjectFrame]:
        return [frame for frame in self.frames if frame.is_labeled]

    @property
    def incomplete_frames(self) -> list[ProjectFrame]:
        return list(filter(self.is_incomplete, self.frames))

    @property
    def image_paths(self) -> set[str]:
        return {frame.image_path for frame in self.frames}

    @property
    def missing_sources(self) -> list[MediaSource]:
        """The media sources that have been moved or deleted."""
        return [source for source in self.media_sources if not (self.directory / source.path).exists()]

    def is_incomplete(self, frame: ProjectFrame) -> bool:
        """Return whether some keypoint has no label in `frame`."""
        return len(frame.labels) < len(self.skeleton.points)

    def add_frames(self, frames: Iterable[ProjectFrame]) -> None:
        """Append those of `frames` whose image is not yet in the project."""
        existing_paths = self.image_paths
        self.frames += [frame for frame in frames if frame.image_path not in existing_paths]

    def set_proposals(self, proposals: Proposals) -> None:
        """Replace the proposals of each frame in `proposals`, ignoring keypoints that the skeleton lacks."""
        for frame in self.frames:
            points = proposals.get(frame.image_path)
            if points is not None:
                frame.set_proposals({name: point for name, point in points.items() if name in self.skeleton.points})

    def set_skeleton(self, skeleton: Skeleton) -> None:
        """Replace the skeleton. If the name lists differ at exactly one index, that keypoint is renamed.

        Raises:
            LabelError: A keypoint that has a labeled position would be removed.
        """
        old_names = self.skeleton.points
        new_names = skeleton.points
        renames = {old: new for old, new in zip(old_names, new_names, strict=False) if old != new}
        if len(renames) == 1 and len(old_names) == len(new_names):
            for frame in self.frames:
                frame.labels = {renames.get(name, name): label for name, label in frame.labels.items()}
        removed_names = {name for frame in self.frames for name in frame.visible_points} - set(new_names)
        if removed_names:
            raise LabelError(f"{min(removed_names)!r} has labels, which would be lost. Keep it among the points.")
        self.skeleton = skeleton
        for frame in self.frames:
            frame.labels = {name: label for name, label in frame.labels.items() if name in new_names}
        self.set_proposals({frame.image_path: frame.proposals for frame in self.frames})

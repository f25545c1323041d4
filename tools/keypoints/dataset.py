"""A project's labeled frames as arrays, validated against their images."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...engines.common.hashing import compute_digest
from ...realtime.sources.image_io import read_image
from ..datasets import LabelError
from ..datasets.loader import truncate_messages
from ..datasets.validation import BOUNDS_TOLERANCE_PX
from .project import NOT_VISIBLE, Project, ProjectFrame

log = logging.getLogger(__name__)
_DIGEST_LENGTH = 12  # Model cards store these digests.


@dataclass(frozen=True, eq=False)
class KeypointSample:
    """A labeled image. A keypoint that is neither `visible` nor `not_visible` is unlabeled.

    Attributes:
        path: The image file.
        size_wh: The image size in pixels.
        xy: (keypoints, 2) positions in pixels; NaN unless the keypoint is visible.
        not_visible: (keypoints,) mask of those that are labeled as not visible.
        digest: A hash of the pixels, which identifies a model's training images under any file name.
    """

    path: Path
    size_wh: tuple[int, int]
    xy: np.ndarray
    not_visible: np.ndarray
    digest: str

    @property
    def visible(self) -> np.ndarray:
        """The (keypoints,) mask of those that have a position."""
        return np.isfinite(self.xy[:, 0])

    def load_image(self) -> np.ndarray:
        """Return the BGR image."""
        image = read_image(self.path)
        if image is None:
            raise LabelError(f"{self.path} can no longer be read.")
        return image


def _load_sample(project: Project, frame: ProjectFrame, warnings: list[str]) -> KeypointSample | None:
    path = project.directory / frame.image_path
    image = read_image(path)
    if image is None:
        warnings.append(f"{path} is missing or damaged, and is skipped.")
        return None
    height, width = image.shape[:2]
    names = project.skeleton.points
    visible_points = frame.visible_points
    xy = np.array([visible_points.get(name, (np.nan, np.nan)) for name in names])
    out_of_bounds = (xy < -BOUNDS_TOLERANCE_PX) | (xy > np.add((width, height), BOUNDS_TOLERANCE_PX))
    for index in np.flatnonzero(out_of_bounds.any(axis=1)):
        warnings.append(f"{path}: {names[index]} is outside the {width}x{height} image, and is skipped.")
        xy[index] = np.nan
    not_visible = np.array([frame.labels.get(name) == NOT_VISIBLE for name in names])
    digest = compute_digest(image.tobytes(), length=_DIGEST_LENGTH)
    return KeypointSample(path, (width, height), xy, not_visible, digest)


def load_samples(project: Project) -> list[KeypointSample]:
    """Return a sample for each labeled frame of `project`, and log a warning for each unusable image or keypoint.

    Raises:
        LabelError: No keypoint has a position, or more than half of the labeled frames are unusable.
    """
    warnings: list[str] = []
    frames = project.labeled_frames
    samples = list(filter(None, (_load_sample(project, frame, warnings) for frame in frames)))
    if not any(sample.visible.any() for sample in samples) or 2 * len(samples) < len(frames):
        reason = "most of its labeled frames cannot be used" if frames else "no frame is labeled"
        raise LabelError("\n".join([f"In {project.directory}, {reason}.", *truncate_messages(warnings)]))
    for warning in truncate_messages(warnings):
        log.warning("%s", warning)
    return samples

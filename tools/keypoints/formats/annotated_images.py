"""Read keypoints from any format of detection datasets, such as YOLO pose, labelme, CVAT and Label Studio."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from pathlib import Path

from ....engines.common.json_files import read_json
from ....realtime.keypoints.skeleton import Skeleton, infer_symmetric_pairs
from ...datasets import Annotation, LabelError
from ...datasets.image_index import ImageIndex
from ...datasets.loader import read_dominant_format, truncate_messages
from ...datasets.records import Record
from ...datasets.validation import UnusableImageError, validate_record
from ..errors import create_multi_animal_error, create_read_error
from ..project import NOT_VISIBLE, KeypointLabel, Project, ProjectFrame
from .coco_skeleton import parse_coco_skeletons

log = logging.getLogger(__name__)
SUBJECT_LABEL = "subject"


def index_images(path: Path) -> ImageIndex:
    """Index the directory `path`, or that of the file `path`, or its parent if the directory is named `annotations`."""
    if path.is_dir():
        return ImageIndex(path)
    return ImageIndex(path.parent.parent if path.parent.name.lower() == "annotations" else path.parent)


def create_frames(
    records: Sequence[Record], image_index: ImageIndex, skeleton: Skeleton
) -> tuple[list[ProjectFrame], list[str]]:
    """Return a frame for each usable record of at most one subject, and the warnings."""
    image_index.reserve_images(records)
    warnings: list[str] = []
    frames = [_create_frame(record, image_index, skeleton, warnings) for record in records]
    return list(filter(None, frames)), truncate_messages(warnings)


def _create_frame(
    record: Record, image_index: ImageIndex, skeleton: Skeleton, warnings: list[str]
) -> ProjectFrame | None:
    if len(record.annotations) > 1:
        raise create_multi_animal_error(record.label_path)
    try:
        if record.error:
            raise UnusableImageError(record.error)
        image, image_warnings = validate_record(record, image_index.find_image(record), "train")
    except UnusableImageError as error:
        warnings.append(f"{record.location}: {error}. The image is skipped.")
        return None
    warnings += [f"{record.location}: {warning}." for warning in image_warnings]
    labels: dict[str, KeypointLabel] = {
        name: annotation.points.get(name, NOT_VISIBLE) for annotation in image.annotations for name in skeleton.points
    }
    return ProjectFrame(image.path.relative_to(image_index.root).as_posix(), labels)


def _has_points(record: Record) -> bool:
    return any(annotation.points for annotation in record.annotations)


def _merge_points(record: Record) -> Record:
    """Return `record` with all its points in one annotation without a box. Most tools do not group points."""
    annotations = [annotation for annotation in record.annotations if annotation.points]
    points = {name: point for annotation in annotations for name, point in annotation.points.items()}
    box_counts = Counter(annotation.label for annotation in annotations if annotation.box)
    has_repeated_name = len(points) < sum(len(annotation.points) for annotation in annotations)
    if has_repeated_name or max(box_counts.values(), default=0) > 1:
        raise create_multi_animal_error(record.label_path)
    return replace(record, annotations=[Annotation(SUBJECT_LABEL, None, points)] if points else [])


def _create_skeleton(records: Sequence[Record]) -> Skeleton:
    declared_names = (name for record in records for name in record.point_names)
    labeled_names = (name for record in records for annotation in record.annotations for name in annotation.points)
    names = Skeleton(tuple(dict.fromkeys(chain(declared_names, labeled_names)))).points  # Validate the names first.
    declared_pairs = tuple(dict.fromkeys(pair for record in records for pair in record.symmetric_pairs))
    return Skeleton(names, (), declared_pairs).merge_skeleton(Skeleton(names, (), infer_symmetric_pairs(names)))


def _read_coco_skeleton(records: Sequence[Record]) -> Skeleton:
    paths = dict.fromkeys(record.label_path for record in records if _has_points(record))
    skeletons = [skeleton for path in paths for skeleton in parse_coco_skeletons(read_json(path))]
    return reduce(Skeleton.merge_skeleton, skeletons) if skeletons else _create_skeleton(records)


def _remove_duplicates(path: Path, frames: list[ProjectFrame]) -> list[ProjectFrame]:
    """Return one frame per image. A file without keypoints, such as COCO's instances, does not override one with."""
    frames_by_path: dict[str, ProjectFrame] = {}
    for frame in frames:
        first_frame = frames_by_path.setdefault(frame.image_path, frame)
        first_frame.labels = first_frame.labels or frame.labels
        if frame.labels and frame.labels != first_frame.labels:
            raise LabelError(f"{path} labels {frame.image_path} twice, and differently. Keep one.")
    return list(frames_by_path.values())


def load_dataset_project(path: Path) -> Project | None:
    """Read a dataset's directory, its YAML file or one label file as an external project.

    Return None if there are no labels in any format.
    """
    path = path.absolute()
    is_label_file = path.is_file() and path.suffix.lower() not in (".yaml", ".yml")
    image_index = index_images(path)
    labels = read_dominant_format(image_index, [path] if is_label_file else image_index.files, _has_points)
    if labels is None:
        return None
    format_name, records = labels
    if not any(map(_has_points, records)):
        errors = truncate_messages([f"{record.location}: {record.error}." for record in records if record.error])
        raise LabelError("\n".join([f"{path} was read as {format_name}, but no keypoint is labeled.", *errors]))
    try:
        skeleton = _read_coco_skeleton(records) if format_name == "COCO" else _create_skeleton(records)
    except ValueError as error:
        raise create_read_error(path, f"{format_name} keypoints", error) from error
    frames, warnings = create_frames(list(map(_merge_points, records)), image_index, skeleton)
    if not any(frame.labels for frame in frames):
        raise LabelError("\n".join([f"{path} was read as {format_name}, but no labeled image can be used.", *warnings]))
    for warning in warnings:
        log.warning("%s", warning)
    return Project(image_index.root, skeleton, _remove_duplicates(path, frames), is_external=True)

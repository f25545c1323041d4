"""Import and export COCO keypoints."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ....engines.common.json_files import read_json
from ....realtime.geometry.boxes import compute_bounding_box
from ....realtime.keypoints.skeleton import Skeleton
from ...datasets import Annotation
from ...datasets.formats.coco_parser import CocoAnnotation, parse_records
from ..dataset import KeypointSample
from ..errors import create_read_error
from ..project import Project
from .annotated_images import SUBJECT_LABEL, create_frames, index_images
from .coco_skeleton import parse_coco_skeletons

log = logging.getLogger(__name__)
COCO_FILE_NAME = "keypoints.json"  # the name of an exported file
_CATEGORY_ID = 1
_VISIBLE_FLAG = 2
_BOX_PADDING_PX = np.array([-1, -1, 1, 1])


def _convert_annotation(annotation: CocoAnnotation) -> Annotation | None:
    """Keep only the keypoints: a project has no use for boxes or category names."""
    return Annotation(SUBJECT_LABEL, None, annotation.points) if annotation.points else None


def load_coco_project(path: Path) -> Project:
    """Read the COCO keypoints file at `path` as an external project.

    Images are searched for under the file's directory, or under its parent if the directory is named `annotations`.
    """
    path = path.absolute()
    try:
        document = read_json(path)
        skeletons = parse_coco_skeletons(document)
        if len(skeletons) != 1:
            raise ValueError(f"exactly one category must have keypoints; got {len(skeletons)}")
        records = parse_records(path, document, _convert_annotation)
    except ValueError as error:
        raise create_read_error(path, "COCO keypoints", error) from error
    (skeleton,) = skeletons
    image_index = index_images(path)
    frames, warnings = create_frames(records, image_index, skeleton)
    for warning in warnings:
        log.warning("%s", warning)
    return Project(image_index.root, skeleton, frames, is_external=True)


def _create_annotation_json(image_id: int, sample: KeypointSample) -> dict[str, Any]:
    xy = sample.xy + 0.5  # COCO's origin is the image's corner, not the center of its first pixel.
    visible = sample.visible
    box = compute_bounding_box(xy[visible]) + _BOX_PADDING_PX
    left, top, right, bottom = box.clip(0, np.tile(sample.size_wh, 2)).tolist()
    keypoints: list[float] = []
    for (x, y), is_visible in zip(xy.round(3).tolist(), visible, strict=True):
        keypoints += [x, y, _VISIBLE_FLAG] if is_visible else [0, 0, 0]
    return {
        "id": image_id,
        "image_id": image_id,
        "category_id": _CATEGORY_ID,
        "bbox": [left, top, right - left, bottom - top],
        "area": (right - left) * (bottom - top),
        "iscrowd": 0,
        "keypoints": keypoints,
        "num_keypoints": int(visible.sum()),
    }


def format_coco_json(skeleton: Skeleton, samples: Sequence[KeypointSample], image_paths: Sequence[str]) -> str:
    """Return a COCO keypoints document. `image_paths` has the path of each sample, relative to the document."""
    images = []
    annotations = []
    for image_id, (sample, image_path) in enumerate(zip(samples, image_paths, strict=True), start=1):
        width, height = sample.size_wh
        images.append({"id": image_id, "file_name": image_path, "width": width, "height": height})
        if sample.visible.any():
            annotations.append(_create_annotation_json(image_id, sample))
    category = {
        "id": _CATEGORY_ID,
        "name": SUBJECT_LABEL,
        "supercategory": SUBJECT_LABEL,
        "keypoints": skeleton.points,
        "skeleton": [[skeleton.points.index(name) + 1 for name in edge] for edge in skeleton.edges],
    }
    return json.dumps({"info": {}, "images": images, "annotations": annotations, "categories": [category]})

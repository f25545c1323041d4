"""Open a project in any supported format."""

import os
from pathlib import Path

from ..datasets import LabelError
from ..datasets.formats.coco import read_document as read_coco_document
from ..datasets.loader import FORMATS
from .formats.annotated_images import load_dataset_project
from .formats.coco import COCO_FILE_NAME, load_coco_project
from .formats.deeplabcut import load_deeplabcut_project
from .project import Project
from .project_store import PROJECT_FILE_NAME, load_project


def open_project(path: str | os.PathLike[str]) -> Project:
    """Read the project at `path` without writing to it.

    `path` is an eyecontact or DeepLabCut project, a DeepLabCut label table or its directory, or a dataset with
    keypoints: its directory, its YAML file or its label file.
    """
    path = Path(path)
    if not path.exists():
        raise LabelError(f"There is no project at {path}. Check the path.")
    if path.name == PROJECT_FILE_NAME or (path / PROJECT_FILE_NAME).exists():
        return load_project(path if path.is_dir() else path.parent)
    if (path / COCO_FILE_NAME).exists():
        return load_coco_project(path / COCO_FILE_NAME)
    if path.suffix.lower() == ".json" and read_coco_document(path) is not None:
        return load_coco_project(path)
    project = None if path.suffix.lower() in (".json", ".xml") else load_deeplabcut_project(path)
    project = project or load_dataset_project(path)
    if project is None:
        raise LabelError(
            f"{path} is no keypoint project: it has no {PROJECT_FILE_NAME}, config.yaml or CollectedData.csv, "
            f"and no labels in these formats: {', '.join(FORMATS)}."
        )
    return project

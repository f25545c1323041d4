"""Load and save a project, under a lock that allows one writer at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ...engines.common.json_files import load_json, save_json
from ...realtime.keypoints.skeleton import Skeleton
from ..datasets import LabelError
from .errors import create_read_error
from .project import Project
from .project_schema import PROJECT_FORMAT, PROJECT_VERSION, ProjectSchema

PROJECT_FILE_NAME = "project.json"
FRAMES_DIRECTORY = "frames"


def load_project(directory: Path) -> Project:
    """Load the eyecontact project in `directory`."""
    path = directory / PROJECT_FILE_NAME
    try:
        document = load_json(path, ProjectSchema, format_name=PROJECT_FORMAT, max_version=PROJECT_VERSION)
        return document.to_project(directory)
    except ValueError as error:
        raise create_read_error(path, "a project", error) from error


def save_project(project: Project) -> None:
    """Save `project` atomically. The caller must hold its lock."""
    if project.is_external:
        raise LabelError(f"{project.directory} is another program's project, and is never changed.")
    save_json(project.directory / PROJECT_FILE_NAME, ProjectSchema.from_project(project))


@contextmanager
def lock_project(directory: Path) -> Iterator[None]:
    """Hold the write lock of the project in `directory`. The operating system releases it if the process dies."""
    try:
        lock = FileLock(directory / ".lock").acquire(timeout=0)
    except Timeout as error:
        raise LabelError(f"{directory} is open in another window or command. Close that one first.") from error
    with lock:
        yield


@contextmanager
def edit_project(directory: Path) -> Iterator[Project]:
    """Lock and yield the project in `directory`, and save it unless the block raises."""
    if not (directory / PROJECT_FILE_NAME).exists():
        raise LabelError(f"{directory} is not an eyecontact project. `keypoints new` or `keypoints import` makes one.")
    with lock_project(directory):
        project = load_project(directory)
        yield project
        save_project(project)


@contextmanager
def create_project(directory: Path, skeleton: Skeleton) -> Iterator[Project]:
    """Lock `directory` and yield an empty project, which is saved unless the block raises.

    The directory may already contain hidden files and frames, which an interrupted attempt leaves behind.
    """
    has_other_files = any(path.name != FRAMES_DIRECTORY for path in directory.glob("[!.]*"))
    if directory.is_file() or has_other_files:
        raise LabelError(f"{directory} exists already. Give a new or empty directory for the project.")
    with lock_project(directory):
        project = Project(directory, skeleton)
        yield project
        save_project(project)

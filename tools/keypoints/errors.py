"""Errors that the readers of several formats raise."""

from pathlib import Path

from ..datasets import LabelError
from ..datasets.parsing import format_reason


def create_read_error(path: Path, format_description: str, cause: ValueError) -> LabelError:
    """Return the error for a file at `path` that is not valid as `format_description`, such as "a project"."""
    return LabelError(f"{path} cannot be read as {format_description}: {format_reason(cause)}.")


def create_multi_animal_error(path: Path) -> LabelError:
    """Return the error for labels at `path` that have more than one subject per frame."""
    return LabelError(f"{path} is a multi-animal project. eyecontact tracks one animal, and cannot open it.")

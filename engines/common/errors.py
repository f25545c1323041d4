"""The base class of the project's errors, and the errors that several packages raise."""

from pathlib import Path
from typing import override


class EyecontactError(Exception):
    """Base class of the errors whose message states the cause and the remedy, and can be shown to a user."""


class TrainingError(EyecontactError):
    """A model cannot be trained or exported."""


class MissingDependencyError(EyecontactError):
    """An optional package or program is not installed."""


class DataFormatError(EyecontactError, ValueError):
    """A file or a value is malformed, or exceeds a limit.

    Attributes:
        reason: What is wrong, as a lowercase clause without a final period.
        path: The file, if it is known.
        line_number: The 1-based line of the file, if it is known.
    """

    def __init__(self, reason: str, path: Path | None = None, line_number: int | None = None) -> None:
        super().__init__(reason, path, line_number)
        self.reason = reason
        self.path = path
        self.line_number = line_number

    @property
    def detail(self) -> str:
        """The reason with its line number but without the path, for use inside another message."""
        return f"on line {self.line_number}, {self.reason}" if self.line_number else self.reason

    @override
    def __str__(self) -> str:
        return self.detail if self.path is None else f"{self.path} cannot be used: {self.detail}."


class WrongFormatError(DataFormatError):
    """A JSON document does not have the expected `format` value."""


class NewerVersionError(DataFormatError):
    """A JSON document has a `version` that this release does not support yet."""

"""The errors of this package. Each message states the cause and a remedy, and can be shown to the user."""

from ..engines.common.errors import EyecontactError


class SourceError(EyecontactError):
    """A source cannot be opened, or has stopped delivering frames before its end."""


class NoCameraError(SourceError):
    """No camera is connected."""


class OutputError(EyecontactError):
    """A result cannot be written or displayed."""

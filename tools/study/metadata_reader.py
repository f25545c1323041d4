"""Reading of a recording's metadata file, which may be missing, damaged or edited by hand.

Only the keys that an analysis needs are validated, one section at a time. An invalid value therefore does not discard
the sections before it.
"""

from pathlib import Path
from typing import Any

import msgspec

from ...calibration.storage.schemas import QualitySchema, ScreenSchema, ValidationSchema
from ...engines.common.errors import DataFormatError, NewerVersionError
from ...engines.common.json_files import check_header, convert_json, parse_json
from ...engines.common.limits import MAX_DOCUMENT_BYTES, read_bytes_limited
from ...realtime.gaze.recording_metadata import RECORDING_FORMAT, RECORDING_VERSION, get_metadata_path
from .types import RecordingData


class _IdentitySection(msgspec.Struct):
    """The values whose type is not validated. Those that are displayed are converted to text."""

    started: Any
    participant: Any = None
    profile: Any = None
    has_markers: Any = None


class _ScreenSection(msgspec.Struct):
    screen: ScreenSchema | None = None


class _ValidationsSection(msgspec.Struct):
    validations: list[ValidationSchema] = []


class _QualitySection(msgspec.Struct):
    quality: QualitySchema | None = msgspec.field(name="validation", default=None)


def load_metadata(recording: RecordingData) -> None:
    """Fill in `recording` from its metadata file, and add a warning if that is missing or invalid.

    Raises:
        DataFormatError: If the file exceeds `MAX_DOCUMENT_BYTES`, or is from a newer version.
    """
    path = get_metadata_path(recording.path)
    try:
        content = read_bytes_limited(path, MAX_DOCUMENT_BYTES)
    except OSError as error:
        problem = "is missing" if isinstance(error, FileNotFoundError) else f"cannot be read ({error.strerror})"
        recording.warnings.append(_format_warning(path, problem))
        return
    try:
        document = parse_json(content, path)
        check_header(document, path, format_name=RECORDING_FORMAT, max_version=RECORDING_VERSION)
        _apply_identity(recording, convert_json(document, _IdentitySection))
        _apply_measurements(recording, document)
    except NewerVersionError:
        raise
    except ValueError as error:
        detail = error.detail if isinstance(error, DataFormatError) else error
        recording.warnings.append(_format_warning(path, f"cannot be read ({detail})"))


def _apply_identity(recording: RecordingData, identity: _IdentitySection) -> None:
    profile_name = identity.profile.get("name") if isinstance(identity.profile, dict) else None
    recording.participant = _convert_to_text(identity.participant or profile_name or recording.participant)
    recording.started = _convert_to_text(identity.started)
    recording.has_markers = identity.has_markers is True


def _apply_measurements(recording: RecordingData, document: Any) -> None:
    screen = convert_json(document, _ScreenSection, strict=False).screen
    recording.screen = screen.to_screen() if screen else None
    validations = convert_json(document, _ValidationsSection, strict=False).validations
    recording.validations = [validation.to_validation() for validation in validations]
    quality = convert_json(document, _QualitySection, strict=False).quality
    recording.quality = quality.to_quality() if quality else None


def _convert_to_text(value: object) -> str:
    return str(value).encode(errors="replace").decode()  # JSON permits lone surrogates


def _format_warning(metadata_path: Path, problem: str) -> str:
    return f"{metadata_path.name}, which has the screen and the validation, {problem}."

"""The schema of `NAME.csv.json`, the metadata file of a gaze recording."""

from datetime import UTC, datetime
from pathlib import Path

import msgspec

from ...calibration import Profile
from ...calibration.storage.schemas import QualitySchema, ScreenSchema, ValidationSchema
from .types import Gaze

RECORDING_FORMAT = "eyecontact-recording"
RECORDING_VERSION = 1


class ProfileSummary(msgspec.Struct, kw_only=True):
    """The profile with which a recording started."""

    name: str | None = None
    created: str | None = None
    method: str | None = None
    models: dict[str, str] = {}
    frame_size_wh: tuple[int, int] | None = None
    camera: str | None = None
    optimizer_name: str | None = msgspec.field(name="trainer", default=None)
    drift_corrected: bool = False


class RecordedDriftCorrection(msgspec.Struct):
    """A drift correction that applies from the frame with index `frame` on."""

    frame: int
    target_px: tuple[float, float]


class RecordedValidation(ValidationSchema, frozen=True):
    """A validation that applies from the frame with index `frame` on."""

    frame: int = 0


class RecordingMetadata(msgspec.Struct, kw_only=True):
    """The content of a recording's metadata file."""

    format: str
    version: int
    started: str  # ISO 8601
    source: str | None = None
    frame_size_wh: tuple[int, int] | None = None
    participant: str | None = None
    screen: ScreenSchema | None = None
    profile: ProfileSummary | None = None
    quality: QualitySchema | None = msgspec.field(name="validation", default=None)
    drift_corrections: list[RecordedDriftCorrection] = []
    validations: list[RecordedValidation] = []
    has_markers: bool = False


def get_metadata_path(recording_path: Path) -> Path:
    """Return the path of the metadata file that belongs to the CSV file at `recording_path`."""
    return recording_path.with_name(f"{recording_path.name}.json")


def create_recording_metadata(first_result: Gaze, participant_name: str | None) -> RecordingMetadata:
    """Return the metadata of a recording that starts now with `first_result`."""
    metadata = RecordingMetadata(
        format=RECORDING_FORMAT,
        version=RECORDING_VERSION,
        started=datetime.now(UTC).isoformat(timespec="milliseconds"),
        source=first_result.frame.source,
        frame_size_wh=first_result.frame.size_wh,
        participant=participant_name,
    )
    if first_result.profile:
        metadata.screen = ScreenSchema.from_screen(first_result.profile.screen)
        metadata.profile = _summarize_profile(first_result.profile)
        metadata.quality = QualitySchema.from_quality(first_result.profile.quality)
    return metadata


def _summarize_profile(profile: Profile) -> ProfileSummary:
    return ProfileSummary(
        name=profile.name,
        created=profile.created,
        method=profile.setup.method,
        models=profile.setup.models,
        frame_size_wh=profile.setup.frame_size_wh,
        camera=profile.setup.camera,
        optimizer_name=profile.gaze_model.optimizer_name,
        drift_corrected=profile.drift is not None,
    )

"""The JSON sidecar of a prediction table, which records how it was computed and whether it is complete."""

from pathlib import Path

import msgspec

from ...engines.common.errors import DataFormatError
from ...engines.common.hashing import compute_digest
from ...engines.common.json_files import check_header, read_json, save_json
from ...engines.common.limits import MB
from .arena import Arena

_FORMAT = "eyecontact-tracks"
_VERSION = 1


class TrackMetadata(msgspec.Struct, kw_only=True):
    """The content of the sidecar."""

    format: str = _FORMAT
    version: int | float = _VERSION
    source_name: str | None = msgspec.field(default=None, name="source")
    model_fingerprint: str | None = msgspec.field(default=None, name="model")
    min_score: float | str | None = None  # It is only compared, so text does not invalidate the sidecar.
    job_digest: str | None = msgspec.field(default=None, name="job")
    frame_size_wh: tuple[int, int] | None = None
    complete: bool = False
    frame_count: int = msgspec.field(default=0, name="frames")
    second_animal_frame_count: int = msgspec.field(default=0, name="second_animal_frames")

    def is_same_job(self, other: TrackMetadata) -> bool:
        """Return whether `other` was computed from the same source, with the same model and options."""
        return (
            self.version == other.version
            and self.source_name == other.source_name
            and self.model_fingerprint == other.model_fingerprint
            and self.min_score == other.min_score
            and self.job_digest == other.job_digest
        )


def compute_job_digest(video_size_bytes: int | None, arena: Arena, *, draw: bool, maps: bool, hdf5: bool) -> str:
    """Return a digest of the inputs and options that the sidecar does not record separately.

    The hashed text is part of the file format. If it changed, completed videos would no longer be recognized.
    """
    scale = arena.scale
    scale_text = f"Scale(ends={scale.endpoints!a}, length={scale.length!a}, unit={scale.unit!a})" if scale else "None"
    arena_text = f"Arena(frame_size_wh={arena.frame_size_wh!a}, scale={scale_text}, zones={arena.zones!a})"
    return compute_digest(f"({video_size_bytes}, {arena_text}, {draw}, {maps}, {hdf5})".encode())


def read_track_metadata(table_path: Path) -> TrackMetadata | None:
    """Return the sidecar of the table at `table_path`, or None if it is missing, damaged or another program's."""
    try:
        document = read_json(table_path.with_suffix(".json"), max_bytes=MB)
        check_header(document, format_name=_FORMAT)
        # Another program may have rewritten 320 as 320.0 or "320". Ignoring the sidecar for that would silently
        # change the default threshold of `keypoints measure`.
        return msgspec.convert(document, TrackMetadata, strict=False)
    except OSError, DataFormatError, UnicodeError, msgspec.ValidationError:
        return None


def save_track_metadata(metadata: TrackMetadata, table_path: Path) -> None:
    """Save the sidecar of the table at `table_path` atomically."""
    save_json(table_path.with_suffix(".json"), metadata, indent=2)

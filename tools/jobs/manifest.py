"""`batch.json`, which records what each result was computed from, so that a resumed batch never mixes results."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from ...engines.common.errors import DataFormatError
from ...engines.common.hashing import compute_digest
from ...engines.common.json_files import load_json, save_json
from ...realtime.errors import OutputError

MANIFEST_FILE_NAME = "batch.json"
_FORMAT = "eyecontact-batch"
_VERSION = 1

# The size of a video in bytes, and the digest of its profile if the kind has one.
type InputSignature = tuple[int, str | None]


class _Manifest(msgspec.Struct):
    format: str
    version: int | float
    settings: dict[str, Any]
    inputs: dict[str, InputSignature]  # by the result's path, relative to the output directory


def compute_content_digest(path: Path) -> str | None:
    """Return the digest of a profile, or of the network in a model directory; None if the file is missing."""
    file_path = path / "model.onnx" if path.is_dir() else path
    return compute_digest(file_path.read_bytes()) if file_path.exists() else None


def _load_manifest(path: Path, settings: dict[str, Any]) -> _Manifest:
    if not path.exists():
        return _Manifest(_FORMAT, _VERSION, settings, {})
    message = f"{path.parent} holds the results of another kind, model, profile or option. Choose a new directory."
    try:
        manifest = load_json(path, _Manifest, format_name=_FORMAT, max_version=_VERSION)
    except DataFormatError as error:
        raise OutputError(message) from error
    if manifest.settings != settings:
        raise OutputError(message)
    return manifest


def update_manifest(
    output_directory: Path, settings: Mapping[str, object], signatures: Mapping[Path, InputSignature]
) -> None:
    """Record `settings`, and the input signature of each result path, in the manifest of `output_directory`.

    A setting that is a path is recorded by its content, so a model or profile can move between runs.

    Raises:
        OutputError: The directory holds results that were computed with other settings or from other inputs.
    """
    path = output_directory / MANIFEST_FILE_NAME
    recorded_settings = {
        name: compute_content_digest(value) if isinstance(value, Path) else value for name, value in settings.items()
    }
    manifest = _load_manifest(path, recorded_settings)
    for result_path, signature in signatures.items():
        key = result_path.relative_to(output_directory).as_posix()
        if manifest.inputs.get(key) != signature and result_path.exists():
            raise OutputError(
                f"{result_path} was computed from another video or profile. Delete it, or choose a new directory."
            )
        manifest.inputs[key] = signature
    save_json(path, manifest)

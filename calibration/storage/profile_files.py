"""Loading and saving of profiles as JSON files."""

import itertools
import logging
import os
import shutil
from pathlib import Path
from typing import Any

from ...engines.common.atomic_files import can_create_file, write_atomically
from ...engines.common.errors import DataFormatError, NewerVersionError, WrongFormatError
from ...engines.common.json_files import check_header, encode_json, read_json
from ...engines.common.limits import MB
from ..errors import ProfileError
from ..profile import Profile, Setup
from .profile_schema import PROFILE_FORMAT, PROFILE_VERSION
from .profile_serialization import deserialize_profile, serialize_profile

log = logging.getLogger(__name__)

MAX_PROFILE_BYTES = 64 * MB


def load_profile(path: str | os.PathLike[str]) -> Profile:
    """Load a profile of the current or an earlier version.

    A gaze model that was saved with different arithmetic or another prior is refitted from the stored samples.

    Args:
        path: The JSON file.

    Returns:
        The profile.

    Raises:
        ProfileError: If the file is unreadable, damaged, not a profile, or from a newer version of eyecontact.
    """
    try:
        document = read_json(Path(path), max_bytes=MAX_PROFILE_BYTES)
        check_header(document, format_name=PROFILE_FORMAT, max_version=PROFILE_VERSION)
        return deserialize_profile(document)
    except OSError as error:
        raise ProfileError(
            f"The profile {path} cannot be read ({error.strerror}). Check the path, or calibrate."
        ) from error
    except WrongFormatError as error:
        raise ProfileError(
            f"{path} is not an eyecontact profile. Give one that `eyecontact calibrate` saved."
        ) from error
    except NewerVersionError as error:
        raise ProfileError(
            f"The profile {path} was saved by a newer eyecontact. Update eyecontact to use it."
        ) from error
    except (ValueError, ArithmeticError) as error:  # refitting to damaged samples can fail numerically
        detail = error.detail if isinstance(error, DataFormatError) else error
        raise ProfileError(f"The profile {path} is damaged ({detail}). Restore a copy, or calibrate again.") from error


def save_profile(profile: Profile, path: str | os.PathLike[str]) -> None:
    """Save a profile atomically, creating any missing directories.

    An existing file is first copied to `NAME.N.bak` if it is unparsable JSON, or a profile of other eye models.

    Args:
        profile: The profile to save.
        path: The JSON file to create or replace.

    Raises:
        ProfileError: If `path` cannot be written, or holds another type of file or a newer version's profile; or if
            the profile exceeds 64 MB.
    """
    content = encode_json(serialize_profile(profile), allow_nan=False)
    if len(content) > MAX_PROFILE_BYTES:
        raise ProfileError(f"The profile would be over {MAX_PROFILE_BYTES // MB} MB. Calibrate on fewer frames.")
    output_path = Path(path)
    try:
        existing_document = _read_replaceable_document(output_path)
        if existing_document is None:  # the file could be anything
            _create_backup(output_path, "was not a readable profile")
        elif _has_other_models(existing_document, profile.setup):  # the window replaces these without confirmation
            _create_backup(output_path, "was made with other eye models")
        write_atomically(output_path, content)
    except OSError as error:
        raise ProfileError(f"The profile cannot be saved as {path} ({error.strerror}). Choose another path.") from error


def check_replaceable(path: Path) -> None:
    """Raise `ProfileError` if `save_profile` would refuse `path`."""
    _read_replaceable_document(path)


def _read_replaceable_document(path: Path) -> dict[str, Any] | None:
    """Return the profile document at `path`: empty for a missing or empty file, and None for an unparsable .json file.

    Raises:
        ProfileError: If `path` cannot be written, or holds a file that must not be replaced.
    """
    if not can_create_file(path):
        raise ProfileError(f"The profile cannot be saved as {path}: no file can be written there. Choose another path.")
    if not path.exists() or not path.stat().st_size:
        return {}
    try:
        document = read_json(path, max_bytes=MAX_PROFILE_BYTES)
    except DataFormatError:
        if path.suffix.lower() == ".json":
            return None
        document = None

    try:
        check_header(document, format_name=PROFILE_FORMAT, max_version=PROFILE_VERSION)
    except WrongFormatError:
        raise ProfileError(f"{path} exists and is not a profile, so it is left alone. Choose another name.") from None
    except NewerVersionError:
        raise ProfileError(
            f"{path} was saved by a newer eyecontact, so it is left alone. Choose another name."
        ) from None
    except DataFormatError:
        pass  # a profile with an invalid version is damaged, and can be replaced
    return document


def _has_other_models(document: dict[str, Any], setup: Setup) -> bool:
    """Return whether `document`, which may be damaged, has the method of `setup` but other networks."""
    saved_setup = document.get("setup")
    if not isinstance(saved_setup, dict):
        return False
    return saved_setup.get("method") == setup.method and saved_setup.get("models") != setup.models


def _create_backup(path: Path, reason: str) -> None:
    candidate_paths = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    backup_path = next(candidate for candidate in candidate_paths if not candidate.exists())
    shutil.copyfile(path, backup_path)
    log.warning("%s %s. Its content is kept as %s.", path, reason, backup_path.name)

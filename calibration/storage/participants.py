"""The participants of a study. Each has a directory with their profile, validations and recordings."""

import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from ...engines.common.json_files import save_json
from ..errors import ProfileError
from ..evaluation.data_quality import Validation
from ..profile import Profile
from .profile_files import load_profile, save_profile
from .schemas import ValidationSchema

PROFILE_FILE_NAME = "profile.json"
_MAX_DIRECTORY_NAME_BYTES = 100
_WINDOWS_DEVICE_PATTERN = r"(?i:con|prn|aux|nul|com\d|lpt\d)"  # no file can have these names
_UNSAFE_CHARACTER_PATTERN = rf"[^\w-]|^-|^(?={_WINDOWS_DEVICE_PATTERN}$)."
_TIMESTAMP_LENGTH = len("YYYY-MM-DDTHH:MM:SS")


def escape_file_name(name: str) -> str:
    """Percent-encode all of `name` except letters, digits, underscores and inner dashes. The encoding is injective."""
    return re.sub(_UNSAFE_CHARACTER_PATTERN, _percent_encode_match, name)


def _percent_encode_match(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode(errors="replace"))


@dataclass(frozen=True)
class Participant:
    """A participant of a study.

    Attributes:
        name: The participant's name or code.
        directory: The directory of their profile, validations and recordings.
    """

    name: str
    directory: Path

    @classmethod
    def from_name(cls, name: str | int, study: str | os.PathLike[str] | None = None) -> Participant:
        """Return a new or existing participant of a study, without creating any file.

        Args:
            name: The participant's name or number.
            study: The study's directory. The default is `eyecontact/participants` in the user's documents.

        Raises:
            ProfileError: If `name` is empty, unprintable or too long, or differs only in case from an existing one.
        """
        name = unicodedata.normalize("NFC", str(name)).strip()
        directory_name = escape_file_name(name)
        if not name or not name.isprintable() or len(directory_name.encode()) > _MAX_DIRECTORY_NAME_BYTES:
            raise ProfileError(f"{name[:60]!r} cannot name a participant. Use a short name, such as p01.")
        study_directory = Path(study or platformdirs.user_documents_path() / "eyecontact/participants")
        for sibling in study_directory.glob("*/"):
            if sibling.name != directory_name and sibling.name.casefold() == directory_name.casefold():
                raise ProfileError(
                    f"The study has {sibling.name}, which differs from {name} only in case. Use one name."
                )
        return cls(name, study_directory / directory_name)

    @property
    def profile_path(self) -> Path:
        """Return the path of the participant's profile, which need not exist."""
        return self.directory / PROFILE_FILE_NAME

    def load(self) -> Profile:
        """Return the participant's saved profile.

        Raises:
            ProfileError: If the profile is missing, cannot be loaded, or belongs to another participant.
        """
        if not self.profile_path.exists():
            raise ProfileError(f"The participant {self.name} has no profile in {self.directory} yet. Calibrate first.")
        profile = load_profile(self.profile_path)
        if profile.name != self.name:
            raise ProfileError(f"{self.profile_path} is the profile of {profile.name}, not {self.name}. Calibrate.")
        return profile

    def save(self, profile: Profile) -> None:
        """Replace the participant's profile, and save its validation in a separate file that is never replaced.

        Args:
            profile: The profile to save.

        Raises:
            ProfileError: If the profile cannot be saved.
            OSError: If the validation cannot be saved.
        """
        save_profile(profile, self.profile_path)
        if profile.validation:
            self._save_validation(profile.validation)

    def _save_validation(self, validation: Validation) -> None:
        timestamp = re.sub("[^0-9T]", "", validation.created[:_TIMESTAMP_LENGTH])
        path = self.directory / f"validation-{timestamp}Z.json"
        if not path.exists():
            save_json(path, ValidationSchema.from_validation(validation))

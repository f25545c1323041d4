"""Named profiles in the user's data directory."""

import getpass
import os
import re
from pathlib import Path

import platformdirs

from ...engines.common.atomic_files import write_atomically
from ...engines.common.errors import DataFormatError
from ...engines.common.limits import MB, read_bytes_limited
from ...engines.common.parameters import format_parameter
from ..errors import ProfileError
from ..profile import Profile
from .profile_files import load_profile

type ProfileName = str | os.PathLike[str]

_NAME_PATTERN = r"\w[\w .-]{0,59}"


class ProfileStore:
    """A directory of named profiles, which also records the profile that was used last.

    Args:
        directory: The data directory. The default is `$EYECONTACT_HOME`, or else the platform's user data directory.

    Attributes:
        directory: The data directory. The profiles are in its subdirectory `profiles`.
    """

    def __init__(self, directory: Path | None = None) -> None:
        self.directory = directory or _get_default_directory()
        self._profiles_directory = self.directory / "profiles"
        self._last_used_record_path = self.directory / "last-profile.txt"

    def list_paths(self) -> list[Path]:
        """Return the sorted paths of the profiles in the store."""
        return sorted(self._profiles_directory.glob("*.json"))

    def resolve_path(self, name: ProfileName | None = None) -> Path:
        """Return the path of a profile, which need not exist.

        Args:
            name: A case-insensitive name in the store, or a path. A string is a path if it ends in `.json` or has a
                directory. None selects the last used profile, or else the one with the user's login name.

        Raises:
            ProfileError: If `name` is not a valid name, or if the record of the last used profile is damaged.
        """
        if name is None:
            return self.get_last_used_path() or self._profiles_directory / f"{_get_login_name()}.json"
        if not isinstance(name, str) or name.lower().endswith(".json") or Path(name).name != name:
            return Path(name)
        if not re.fullmatch(_NAME_PATTERN, name):
            raise ProfileError(
                f"{name!r} cannot name a profile. Use up to 60 letters, digits, spaces, dots and dashes."
            )
        matching_paths = (path for path in self.list_paths() if path.stem.casefold() == name.casefold())
        return next(matching_paths, self._profiles_directory / f"{name}.json")

    def load(self, name: ProfileName | None = None) -> Profile:
        """Load a profile.

        Args:
            name: A name, a path or None, as for `resolve_path`.

        Returns:
            The profile.

        Raises:
            ProfileError: If the profile does not exist or cannot be loaded.
        """
        path = self.resolve_path(name)
        if path.parent == self._profiles_directory and not path.exists():
            cause = "There is no profile yet" if name is None else f"There is no profile called {name}"
            existing_names = ", ".join(existing_path.stem for existing_path in self.list_paths())
            alternative = f", or use one of: {existing_names}" if existing_names else ""
            raise ProfileError(f"{cause}. Run `eyecontact calibrate`{alternative}.")
        return load_profile(path)

    def get_last_used_path(self) -> Path | None:
        """Return the path of the last used profile, or None if none is recorded.

        The path is returned even if that file was deleted, so that the next start calibrates instead of selecting
        another person's profile.

        Raises:
            ProfileError: If the record is damaged.
        """
        if not self._last_used_record_path.is_file():
            return None
        try:
            recorded_path = os.fsdecode(read_bytes_limited(self._last_used_record_path, MB)).strip("\r\n")
            path = self._profiles_directory / recorded_path
            if path.resolve().is_dir():
                raise ValueError("it names a directory, not a profile")
        except ValueError as error:
            detail = error.detail if isinstance(error, DataFormatError) else error
            raise ProfileError(
                f"{self._last_used_record_path} is damaged ({detail}). "
                f"Delete it, or give {format_parameter('profile')}."
            ) from error
        return path

    def set_last_used_path(self, path: Path) -> None:
        """Record `path` as the last used profile."""
        recorded_path = path.name if path.parent == self._profiles_directory else path.resolve()
        write_atomically(self._last_used_record_path, os.fsencode(recorded_path))


def _get_default_directory() -> Path:
    return Path(os.environ.get("EYECONTACT_HOME") or platformdirs.user_data_dir("eyecontact", appauthor=False))


def _get_login_name() -> str:
    try:
        return re.sub(r"\W", "_", getpass.getuser())
    except KeyError, OSError:
        return "default"

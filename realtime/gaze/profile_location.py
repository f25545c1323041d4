"""The storage location of one person's profile and recordings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ...calibration import Participant, Profile, ProfileStore, load_profile, save_profile
from ...calibration.storage.profile_store import ProfileName
from .recording import Recording, generate_recording_path


@dataclass(frozen=True)
class ProfileLocation:
    """A profile file, which need not exist yet: a study participant's, or any other.

    Attributes:
        path: The profile's path. If it is None, as in the demo, a calibration is not saved.
        participant: The participant who owns `path`, if any.
        requested_name: The name from which `path` was resolved, for the error message of a missing profile.
    """

    path: Path | None = None
    participant: Participant | None = None
    requested_name: ProfileName | None = None

    @classmethod
    def from_name(cls, name: ProfileName | None) -> Self:
        """Return the location of `name`: a name in the profile store, a path, or None for the last profile used."""
        return cls(ProfileStore().resolve_path(name), requested_name=name)

    @classmethod
    def from_participant(cls, participant: Participant) -> Self:
        """Return the location of the profile in the directory of `participant`."""
        return cls(participant.profile_path, participant)

    @property
    def name(self) -> str:
        """The name that a new profile at this location gets."""
        if self.participant:
            return self.participant.name
        return self.path.stem if self.path else "demo"

    def has_profile(self) -> bool:
        return self.path is not None and self.path.exists()

    def load(self) -> Profile:
        """Return the saved profile. Raise ProfileError if it is missing or invalid."""
        if self.path is None:
            raise ValueError("A ProfileLocation whose `path` is None has no profile to load.")
        if self.participant:
            return self.participant.load()
        store = ProfileStore()
        if not self.path.exists() and store.resolve_path(self.requested_name) == self.path:
            return store.load(self.requested_name)  # raises an error that lists the available profiles
        return load_profile(self.path)

    def save(self, profile: Profile) -> None:
        """Save `profile`, unless `path` is None. Raise ProfileError if that fails."""
        if self.participant:
            self.participant.save(profile)
        elif self.path:
            save_profile(profile, self.path)

    def mark_as_last_used(self) -> None:
        """Make this the default profile. A participant's never is, or the next person would be tracked with it."""
        if self.path and not self.participant:
            ProfileStore().set_last_used_path(self.path)

    def create_recording(self, path: Path | None = None, *, overwrite: bool = False) -> Recording:
        """Return a recording at `path`; by default, a new file in the participant's directory or in Documents."""
        participant = self.participant
        if participant is None:
            return Recording(path or generate_recording_path(self.name), overwrite=overwrite)
        path = path or generate_recording_path(participant.directory.name, participant.directory)
        return Recording(path, overwrite=overwrite, participant=participant.name)

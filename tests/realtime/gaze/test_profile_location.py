import pytest
from eyecontact.calibration import Participant, ProfileError, ProfileStore
from eyecontact.realtime.gaze.profile_location import ProfileLocation


@pytest.fixture
def participant_location(tmp_path):
    return ProfileLocation.from_participant(Participant.from_name("p01", tmp_path / "study"))


def test_default_location_is_last_profile_used(profile):
    location = ProfileLocation.from_name("lab")
    location.save(profile)
    location.mark_as_last_used()
    assert ProfileLocation.from_name(None).path == location.path


def test_participant_profile_never_becomes_last_used(participant_location):
    participant_location.mark_as_last_used()
    assert ProfileStore().get_last_used_path() is None


def test_load_lists_available_profiles_for_unknown_name(profile):
    ProfileLocation.from_name("lab").save(profile)
    with pytest.raises(ProfileError, match=r"office.*lab"):
        ProfileLocation.from_name("office").load()


def test_load_of_missing_path_does_not_fall_back_to_last_used(profile_path, tmp_path):
    ProfileStore().set_last_used_path(profile_path)
    with pytest.raises(ProfileError):
        ProfileLocation(tmp_path / "missing.json").load()


def test_location_without_path_saves_nothing(profile, home_directory):
    ProfileLocation().save(profile)
    assert not home_directory.exists()


def test_participant_recording_is_in_participant_directory(participant_location):
    assert participant_location.create_recording().path.parent == participant_location.participant.directory

import pytest
from eyecontact.calibration import Participant, ProfileError, load_profile
from eyecontact.calibration.storage.participants import escape_file_name
from hypothesis import given
from hypothesis import strategies as st

NAMES = st.text("aB.%/\\ -犬:2E", min_size=1, max_size=4) | st.sampled_from(["CON", "nul", ".."])


@pytest.fixture
def participant(profile, tmp_path):
    participant = Participant.from_name("demo", tmp_path)
    participant.save(profile)
    return participant


@given(st.sets(NAMES, max_size=9))
def test_escape_file_name_is_injective(names):
    assert len(set(map(escape_file_name, names))) == len(names)


@given(st.sets(NAMES, max_size=9))
def test_escape_file_name_returns_portable_name(names):
    for file_name in map(escape_file_name, names):
        assert set(file_name).isdisjoint("./\\ :")
        assert file_name.lower() not in ("con", "nul")
        assert not file_name.startswith("-")


def test_participant_saves_each_validation_once(participant, profile):
    participant.save(profile)
    assert len(list(participant.directory.glob("validation-*.json"))) == 1
    assert load_profile(participant.profile_path).validation.mean == profile.validation.mean


def test_participant_name_must_differ_by_more_than_case(participant, tmp_path):
    with pytest.raises(ProfileError, match="only in case"):
        Participant.from_name("Demo", tmp_path)


def test_participant_rejects_profile_of_other_participant(participant, tmp_path):
    participant.directory.rename(tmp_path / "p02")
    with pytest.raises(ProfileError, match="profile of demo, not p02"):
        Participant.from_name("p02", tmp_path).load()

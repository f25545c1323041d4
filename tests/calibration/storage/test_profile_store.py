import dataclasses

import pytest
from eyecontact.calibration import ProfileError, ProfileStore, save_profile


@pytest.fixture
def store(profile):
    store = ProfileStore()
    for name in ("Lab 犬", "desk"):
        save_profile(dataclasses.replace(profile, name=name), store.resolve_path(name))
    return store


def test_empty_store_reports_no_profile():
    with pytest.raises(ProfileError, match="no profile yet"):
        ProfileStore().load()


def test_store_loads_last_used_profile_by_case_insensitive_name(store):
    store.set_last_used_path(store.resolve_path("lab 犬"))
    assert ProfileStore().load().name == "Lab 犬"


def test_store_loads_last_used_profile_outside_store(store, profile, profile_path):
    store.set_last_used_path(store.resolve_path("desk"))
    store.set_last_used_path(profile_path)
    assert ProfileStore().load().name == profile.name


def test_store_lists_existing_names_for_unknown_name(store):
    with pytest.raises(ProfileError, match="use one of: Lab 犬, desk"):
        store.load("sofa")


def test_store_rejects_invalid_name():
    with pytest.raises(ProfileError, match="cannot name"):
        ProfileStore().resolve_path("a*b")

import dataclasses
import errno
import json

import numpy as np
import pytest
from eyecontact.calibration import ProfileError, load_profile, save_profile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

CORRUPT_VALUES = [None, "x", [], {}, -1, 0, float("nan"), 1e300, [[1]]]


def update_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def corrupt_one_value(document, data):
    """Replace one value at a random depth of `document`."""
    container = document
    while True:
        key = data.draw(st.sampled_from(list(container) if isinstance(container, dict) else range(len(container))))
        child = container[key]
        if not (isinstance(child, dict | list) and child and data.draw(st.integers(0, 3))):
            break
        container = child
    container[key] = data.draw(st.sampled_from(CORRUPT_VALUES))


def test_load_profile_restores_saved_profile(profile, profile_path):
    loaded = load_profile(profile_path)
    rows = np.vstack([dot.rows for dot in profile.dots])
    np.testing.assert_array_equal(loaded.gaze_model(rows), profile.gaze_model(rows))
    np.testing.assert_array_equal(np.vstack([dot.rows for dot in loaded.dots]), rows)
    for field_name in ("name", "created", "setup", "screen", "quality"):
        assert getattr(loaded, field_name) == getattr(profile, field_name)


@pytest.mark.parametrize("mapping_name", ["earlier", None])
def test_load_profile_refits_gaze_model_of_other_mapping(profile, profile_path, mapping_name):
    update_json(profile_path, mapping={"name": mapping_name})
    rows = profile.dots[0].rows
    np.testing.assert_allclose(load_profile(profile_path).gaze_model(rows), profile.gaze_model(rows))


def test_load_profile_accepts_quoted_numbers_and_float_version(profile, profile_path):
    dots = json.loads(profile_path.read_text())["dots"]
    dots[0]["target_px"] = list(map(str, dots[0]["target_px"]))
    update_json(profile_path, version=3.0, dots=dots)
    assert load_profile(profile_path).dots[0].target_px == profile.dots[0].target_px


def test_load_profile_rejects_newer_version(profile_path):
    update_json(profile_path, version=4)
    with pytest.raises(ProfileError, match="newer"):
        load_profile(profile_path)


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b"\xff\xfe\x00", b"[" * 100_000], ids=range(5))
def test_load_profile_rejects_invalid_content(tmp_path, content):
    (tmp_path / "profile.json").write_bytes(content)
    with pytest.raises(ProfileError, match=r"damaged|not an eyecontact profile"):
        load_profile(tmp_path / "profile.json")


def test_load_profile_names_json_path_of_invalid_value(profile_path):
    update_json(profile_path, drift={"target_px": [5, "top"], "validation": False, "rows": []})
    with pytest.raises(ProfileError, match=r"damaged .*\$\.drift\.target_px\[1\]"):
        load_profile(profile_path)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_load_profile_rejects_or_tolerates_any_corrupt_value(profile, profile_path, data):
    document = json.loads(profile_path.read_text())
    corrupt_one_value(document, data)
    corrupt_path = profile_path.with_name("corrupt.json")
    corrupt_path.write_text(json.dumps(document))
    try:
        loaded = load_profile(corrupt_path)
    except ProfileError:
        return
    assert np.isfinite(loaded.gaze_model(profile.dots[0].rows)).all()
    assert np.isfinite(loaded.reference_head_position).all()


def test_save_profile_does_not_replace_newer_version(profile, profile_path):
    update_json(profile_path, version=4)
    with pytest.raises(ProfileError, match="newer"):
        save_profile(profile, profile_path)


def test_save_profile_replaces_profile_with_invalid_version(profile, profile_path):
    update_json(profile_path, version=None)
    save_profile(profile, profile_path)
    assert load_profile(profile_path).name == profile.name


@pytest.mark.parametrize(("file_name", "text"), [("targets.csv", "frame,x,y\n"), ("settings.json", '{"a": 1}')])
def test_save_profile_does_not_replace_other_file_type(profile, tmp_path, file_name, text):
    path = tmp_path / file_name
    path.write_text(text)
    with pytest.raises(ProfileError, match="not a profile"):
        save_profile(profile, path)
    assert path.read_text() == text


def test_save_profile_keeps_previous_file_on_failure(profile, profile_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    previous_content = profile_path.read_bytes()
    monkeypatch.setattr("os.fsync", raise_disk_full)
    with pytest.raises(ProfileError, match="No space"):
        save_profile(dataclasses.replace(profile, name="new"), profile_path)
    assert profile_path.read_bytes() == previous_content
    assert list(profile_path.parent.iterdir()) == [profile_path]


def test_save_profile_backs_up_unparsable_file(profile, tmp_path):
    (tmp_path / "eyes.json").write_text("{}\n{}\n")
    save_profile(profile, tmp_path / "eyes.json")
    assert (tmp_path / "eyes.json.1.bak").read_text() == "{}\n{}\n"
    assert load_profile(tmp_path / "eyes.json").name == profile.name

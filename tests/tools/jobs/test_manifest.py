import hashlib
import json

import pytest
from eyecontact.realtime import OutputError
from eyecontact.tools.jobs.manifest import update_manifest

SETTINGS = {"kind": "eyes", "min_score": 0.5}


def test_update_manifest_writes_version_1(tmp_path):
    profile_path = tmp_path / "profile.json"
    profile_path.write_bytes(b"profile")
    digest = hashlib.sha256(b"profile").hexdigest()[:16]
    update_manifest(tmp_path, {"kind": "gaze", "profile": profile_path}, {tmp_path / "a/b.mp4.csv": (12, digest)})
    assert json.loads((tmp_path / "batch.json").read_text()) == {
        "format": "eyecontact-batch",
        "version": 1,
        "settings": {"kind": "gaze", "profile": digest},
        "inputs": {"a/b.mp4.csv": [12, digest]},
    }


def test_update_manifest_rejects_other_settings(tmp_path):
    update_manifest(tmp_path, SETTINGS, {})
    with pytest.raises(OutputError, match="another kind"):
        update_manifest(tmp_path, SETTINGS | {"min_score": 0.6}, {})


@pytest.mark.parametrize("content", ["", "[]", '{"format": "eyecontact-batch", "version": 1}'])
def test_update_manifest_rejects_damaged_file_without_changing_it(tmp_path, content):
    (tmp_path / "batch.json").write_text(content)
    with pytest.raises(OutputError, match="another kind"):
        update_manifest(tmp_path, SETTINGS, {})
    assert (tmp_path / "batch.json").read_text() == content


def test_update_manifest_rejects_changed_input_only_if_its_result_exists(tmp_path):
    result_path = tmp_path / "a.mp4.jsonl"
    update_manifest(tmp_path, SETTINGS, {result_path: (1, None)})
    update_manifest(tmp_path, SETTINGS, {result_path: (2, None)})
    result_path.touch()
    update_manifest(tmp_path, SETTINGS, {result_path: (2, None)})
    with pytest.raises(OutputError, match="another video or profile"):
        update_manifest(tmp_path, SETTINGS, {result_path: (3, None)})

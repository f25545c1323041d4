import hashlib
import json

import pytest
from eyecontact.tools.keypoints.arena import Arena, Scale, load_arena, save_arena
from eyecontact.tools.keypoints.track_metadata import compute_job_digest, read_track_metadata


def hash_text(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def test_job_digest_without_arena_is_stable():
    expected_text = "(None, Arena(frame_size_wh=None, scale=None, zones={}), False, True, False)"
    assert compute_job_digest(None, Arena(), draw=False, maps=True, hdf5=False) == hash_text(expected_text)


def test_job_digest_of_loaded_arena_is_stable(tmp_path):
    arena = Arena((320, 240), Scale(((0, 0), (100, 0)), 20, "cm"), {"øst": ((0, 0), (9.5, 0), (9.5, 8))})
    save_arena(arena, tmp_path / "arena.json")
    expected_text = (
        "(1234, Arena(frame_size_wh=(320, 240), scale=Scale(ends=((0.0, 0.0), (100.0, 0.0)), length=20.0, unit='cm'), "
        r"zones={'\xf8st': ((0.0, 0.0), (9.5, 0.0), (9.5, 8.0))}), True, False, False)"
    )
    digest = compute_job_digest(1234, load_arena(tmp_path / "arena.json"), draw=True, maps=False, hdf5=False)
    assert digest == hash_text(expected_text)


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"format": "eyecontact-tracks", "frame_size_wh": 3}'])
def test_read_track_metadata_ignores_foreign_or_damaged_file(tmp_path, content):
    (tmp_path / "video.json").write_text(content)
    assert read_track_metadata(tmp_path / "video.csv") is None


@pytest.mark.parametrize("frame_size_wh", [[320.0, 240.0], ["320", "240"]])
def test_read_track_metadata_accepts_rewritten_integers(tmp_path, frame_size_wh):
    (tmp_path / "video.json").write_text(json.dumps({"format": "eyecontact-tracks", "frame_size_wh": frame_size_wh}))
    assert read_track_metadata(tmp_path / "video.csv").frame_size_wh == (320, 240)


def test_read_track_metadata_accepts_text_as_min_score(tmp_path):
    (tmp_path / "video.json").write_text('{"format": "eyecontact-tracks", "min_score": "n/a", "complete": true}')
    assert read_track_metadata(tmp_path / "video.csv").complete

import json

import pytest
from eyecontact.tools.datasets import LabelError
from eyecontact.tools.keypoints.arena import Arena, Scale, load_arena, save_arena

ARENA = Arena((320, 240), Scale(((0, 0), (100, 0)), 20, "cm"), {"nest": ((0, 0), (9.5, 0), (9.5, 8))})
VERSION_1_DOCUMENT = {
    "format": "eyecontact-arena",
    "version": 1,
    "frame_size_wh": [320, 240],
    "scale": {"ends": [[0, 0], [100, 0]], "length": 20, "unit": "cm"},
    "zones": {"nest": [[0, 0], [9.5, 0], [9.5, 8]]},
}


def test_save_arena_writes_version_1(tmp_path):
    save_arena(ARENA, tmp_path / "arena.json")
    assert (tmp_path / "arena.json").read_text() == json.dumps(VERSION_1_DOCUMENT) + "\n"


def test_load_arena_reads_version_1(tmp_path):
    (tmp_path / "arena.json").write_text(json.dumps(VERSION_1_DOCUMENT))
    assert load_arena(tmp_path / "arena.json") == ARENA


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"format": "other"},
        {"zones": {"line": [[0, 0], [1, 1]]}},
        {"scale": {"ends": [[0, 0], [0, 0]], "length": 20, "unit": "cm"}},
        {"scale": {"ends": [[0, 0], [100, 0]], "length": 0, "unit": "cm"}},
    ],
)
def test_load_arena_rejects_invalid_file(tmp_path, change):
    (tmp_path / "arena.json").write_text(json.dumps(VERSION_1_DOCUMENT | change))
    with pytest.raises(LabelError, match=r"arena\.json cannot be read"):
        load_arena(tmp_path / "arena.json")


@pytest.mark.parametrize(
    "change",
    [
        {"version": "1", "frame_size_wh": ["320", "240"]},
        {"scale": {"ends": [["0", "0"], ["100", "0"]], "length": "20", "unit": "cm"}},
        {"zones": {"nest": [0, 0, 9.5, 0, 9.5, 8]}},
    ],
)
def test_load_arena_accepts_quoted_numbers_and_flat_lists(tmp_path, change):
    (tmp_path / "arena.json").write_text(json.dumps(VERSION_1_DOCUMENT | change))
    assert load_arena(tmp_path / "arena.json") == ARENA


def test_load_arena_reads_empty_scale_as_none(tmp_path):
    (tmp_path / "arena.json").write_text(json.dumps(VERSION_1_DOCUMENT | {"scale": {}}))
    assert load_arena(tmp_path / "arena.json").scale is None

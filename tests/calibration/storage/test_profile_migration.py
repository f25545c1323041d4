import json
from pathlib import Path

import numpy as np
import pytest
from eyecontact.calibration import ProfileError, Target, load_profile, save_profile
from eyecontact.calibration.profile_checks import check_setup

VERSION_1_PATH = Path(__file__).with_name("profile-version-1.json")
VERSION_2_PATH = Path(__file__).with_name("profile-version-2.json")
VERSION_1_FIELD_COUNT = 18


def test_version_1_profile_loads_completely():
    profile = load_profile(VERSION_1_PATH)
    assert profile.name == "simulated"
    assert profile.screen.size_px == (1600, 900)
    assert [len(dot.rows) for dot in profile.dots] == [2] * 8
    for dot in profile.dots:
        np.testing.assert_allclose(profile.gaze_model(dot.rows).mean(axis=0), dot.target_px, atol=150)


def test_version_1_profile_keeps_its_data_when_saved_again(tmp_path):
    save_profile(load_profile(VERSION_1_PATH), tmp_path / "saved.json")
    original = json.loads(VERSION_1_PATH.read_text())
    saved = json.loads((tmp_path / "saved.json").read_text())
    for key in ("name", "created", "setup", "quality"):
        assert saved[key] == original[key]
    assert saved["screen"] == original["screen"] | {"distance_mm": None}
    for original_dot, saved_dot in zip(original["dots"], saved["dots"], strict=True):
        saved_dot["rows"] = [row[:VERSION_1_FIELD_COUNT] for row in saved_dot["rows"]]
        assert {key: saved_dot[key] for key in original_dot} == original_dot


def test_version_1_profile_is_incompatible_with_current_models(profile):
    with pytest.raises(ProfileError, match="other eye models"):
        check_setup(load_profile(VERSION_1_PATH), profile.setup)


def test_version_2_profile_loads_completely():
    profile = load_profile(VERSION_2_PATH)
    assert [Target.from_dot(dot).role for dot in profile.dots] == ["calibration"] * 4 + ["validation", "head"]
    assert profile.gaze_model.optimizer_name == "lm"
    assert len(profile.drift.rows) == 5
    np.testing.assert_allclose(profile.gaze_model(profile.drift.rows).mean(axis=0), profile.drift.target_px, atol=2)

"""Profiles and a calibration video that version 0.4.0 wrote."""

import json
import shlex
import shutil

import pytest
from eyecontact.calibration import Screen, Target, calibration_targets, load_profile, save_profile
from eyecontact.calibration.storage.profile_migration import FIELD_COUNTS
from eyecontact.realtime import calibrate, track
from support.cli import run_cli, run_cli_expecting_error
from support.gaze import SCREEN, compute_relative_error, create_fixation_pose
from support.media import InMemoryVideo
from support.released import RELEASED_DIRECTORY

PROFILE_PATHS = [RELEASED_DIRECTORY / "home/profiles/demo.json", RELEASED_DIRECTORY / "study/p01/profile.json"]
VIDEO_PATH = RELEASED_DIRECTORY / "videos/look.mp4"


def read_rounded_json(path):
    """A validation's metrics are computed again on saving, and their last digits depend on the processor."""
    return json.loads(path.read_text("utf-8"), parse_float=lambda text: round(float(text), 9))


def keep_version_2_fields(target):
    return target and target | {"rows": [row[: FIELD_COUNTS[2]] for row in target["rows"]]}


@pytest.mark.parametrize("path", PROFILE_PATHS, ids=lambda path: path.stem)
def test_released_profile_keeps_its_data_when_saved_again(path, tmp_path):
    save_profile(load_profile(path), tmp_path / "saved.json")
    expected = read_rounded_json(path)
    actual = read_rounded_json(tmp_path / "saved.json")
    assert expected["validation"]
    for key in ("name", "created", "screen", "setup", "quality", "validation"):
        assert actual[key] == expected[key]
    assert list(map(keep_version_2_fields, actual["dots"])) == expected["dots"]
    assert keep_version_2_fields(actual["drift"]) == expected["drift"]


@pytest.mark.parametrize("path", PROFILE_PATHS, ids=lambda path: path.stem)
def test_released_profile_gives_no_gaze_with_new_networks(path, tmp_path):
    message = run_cli_expecting_error(
        "track", VIDEO_PATH, "--headless", "--profile", path, "--out", tmp_path / "gaze.csv"
    )
    assert "other eye models" in message
    assert "eyecontact calibrate" in message
    assert not (tmp_path / "gaze.csv").exists()


def test_new_calibration_keeps_copy_of_released_profile(profile, tmp_path):
    path = shutil.copyfile(PROFILE_PATHS[0], tmp_path / "demo.json")
    for _ in range(2):
        save_profile(profile, path)
    assert [backup.read_bytes() for backup in tmp_path.glob("*.bak")] == [PROFILE_PATHS[0].read_bytes()]


def test_released_calibration_video_replays_to_new_profile(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED_DIRECTORY / "calibration-video", tmp_path / "video"))
    _, *args = shlex.split((tmp_path / "video/replay.txt").read_text("utf-8"))
    assert run_cli(*args).exit_code == 0
    profile = load_profile("replayed.json")
    assert profile.screen == Screen((1600, 900), (344, 194))
    assert profile.quality.error_percent < 5
    assert all(sample.valid for sample in track(VIDEO_PATH, profile))


def test_version_2_hough_profile_is_refitted_without_new_calibration(simulated_participant, tmp_path):
    """The classical method uses no network, so its stored measurements still apply."""
    targets_px = [target_px for target_px in calibration_targets(9, SCREEN) for _ in range(4)]
    images = [simulated_participant.render_frame(create_fixation_pose(target_px)) for target_px in targets_px]
    profile = calibrate(InMemoryVideo(images), dict(enumerate(map(Target, targets_px))), SCREEN, method="hough")
    save_profile(profile, tmp_path / "hough.json")
    document = json.loads((tmp_path / "hough.json").read_text("utf-8"))
    document |= {
        "version": 2,
        "fields": document["fields"][: FIELD_COUNTS[2]],
        "dots": list(map(keep_version_2_fields, document["dots"])),
        "mapping": {"name": "ray-and-network-3", "trainer": "br"},
    }
    (tmp_path / "hough.json").write_text(json.dumps(document), "utf-8")
    actual_samples = track(InMemoryVideo(images[::4]), tmp_path / "hough.json")
    for actual, expected in zip(actual_samples, track(InMemoryVideo(images[::4]), profile), strict=True):
        assert compute_relative_error(actual, (expected.x, expected.y)) < 0.001

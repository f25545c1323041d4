import json

import pytest
from eyecontact.tools.keypoints.project import DELETED, NOT_VISIBLE
from eyecontact.tools.keypoints.project_store import load_project, lock_project, save_project
from support.cli import run_cli_expecting_error
from support.synthetic_keypoints import (
    POINTS_OPTION,
    make_random_poses,
    read_saved_labels,
    write_keypoint_project,
    write_motion_video,
)

POSES = make_random_poses(2)
VERSION_1_DOCUMENT = {
    "format": "eyecontact-keypoints",
    "version": 1,
    "points": ["a", "b", "c", "d"],
    "skeleton": [["a", "b"]],
    "pairs": [],
    "footage": [{"name": "a", "path": "a.mp4", "fingerprint": "0"}],
    "frames": [
        {
            "image": "frames/a/000003.png",
            "marks": {"a": [1.5, 2], "b": "unseen", "c": "deleted"},
            "proposals": {"d": [5, 6]},
            "footage": "a",
            "frame": 3,
        }
    ],
}


@pytest.fixture
def project_directory(tmp_path):
    return write_keypoint_project(tmp_path / "project", POSES)


def test_edit_project_rejects_locked_project(project_directory, tmp_path):
    video_path = write_motion_video(tmp_path / "walk.mp4", 2)
    with lock_project(project_directory):
        assert "open in another window" in run_cli_expecting_error("keypoints", "add", project_directory, video_path)
    assert read_saved_labels(project_directory) == POSES


def test_create_project_rejects_existing_project(project_directory, tmp_path):
    video_path = write_motion_video(tmp_path / "walk.mp4", 2)
    message = run_cli_expecting_error("keypoints", "new", project_directory, video_path, *POINTS_OPTION)
    assert "exists already" in message
    assert read_saved_labels(project_directory) == POSES


@pytest.mark.parametrize("change", [{"version": 2}, {"frames": [{}]}, {"points": ["head"]}, {"footage": 3}])
def test_edit_project_rejects_damaged_or_newer_file_without_changing_it(project_directory, change):
    path = project_directory / "project.json"
    content = json.dumps(json.loads(path.read_text()) | change)
    path.write_text(content)
    assert "project.json" in run_cli_expecting_error("keypoints", "add", project_directory, "--frames", 0)
    assert path.read_text() == content


def test_load_project_reads_version_1(tmp_path):
    (tmp_path / "project.json").write_text(json.dumps(VERSION_1_DOCUMENT))
    (frame,) = load_project(tmp_path).frames
    assert frame.labels == {"a": (1.5, 2), "b": NOT_VISIBLE, "c": DELETED}
    assert frame.proposals == {"d": (5, 6)}


def test_save_project_writes_version_1(tmp_path):
    (tmp_path / "project.json").write_text(json.dumps(VERSION_1_DOCUMENT))
    save_project(load_project(tmp_path))
    assert json.loads((tmp_path / "project.json").read_text()) == VERSION_1_DOCUMENT

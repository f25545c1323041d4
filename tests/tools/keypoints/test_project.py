import pytest
from eyecontact.tools.keypoints.project_loader import open_project
from support.cli import run_cli, run_cli_expecting_error
from support.synthetic_keypoints import make_random_poses, read_saved_labels, write_keypoint_project

POSES = make_random_poses(2)


@pytest.fixture
def project_directory(tmp_path):
    return write_keypoint_project(tmp_path / "project", POSES)


@pytest.mark.parametrize(
    ("args", "message"),
    [(("--points", "head,tail"), "'left' has labels"), (("--skeleton", "head:paw"), "'paw' is not one of")],
)
def test_set_skeleton_rejects_invalid_change(project_directory, args, message):
    assert message in run_cli_expecting_error("keypoints", "add", project_directory, *args)
    assert read_saved_labels(project_directory) == POSES


def test_set_skeleton_keeps_labels_of_reordered_keypoints(project_directory):
    run_cli("keypoints", "add", project_directory, "--points", "tail; head; left; right;")
    assert read_saved_labels(project_directory) == POSES


def test_set_skeleton_pairs_new_keypoints_by_name(project_directory):
    run_cli("keypoints", "add", project_directory, "--points", "tail; head; left; right;")
    assert open_project(project_directory).skeleton.pairs == (("left", "right"),)


def test_set_skeleton_renames_single_changed_keypoint(project_directory):
    run_cli("keypoints", "add", project_directory, "--points", "snout, left, tail")
    assert read_saved_labels(project_directory)[0]["snout"] == POSES[0]["head"]

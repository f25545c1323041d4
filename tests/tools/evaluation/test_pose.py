import json

import pytest
from eyecontact.tools.keypoints.dataset import load_samples
from eyecontact.tools.keypoints.project_loader import open_project
from support.cli import run_cli, run_cli_expecting_error
from support.synthetic_keypoints import make_random_poses, write_keypoint_model, write_keypoint_project

FRAME_COUNT = 5


@pytest.fixture
def create_args(tmp_path):
    """Return a function that builds the command for a model trained on the project's first `trained_count` frames."""

    def create_args(trained_count):
        project_directory = write_keypoint_project(tmp_path / "project", make_random_poses(FRAME_COUNT))
        digests = [sample.digest for sample in load_samples(open_project(project_directory))]
        card_path = write_keypoint_model(tmp_path / "model") / "card.json"
        card_path.write_text(json.dumps(json.loads(card_path.read_text()) | {"learnt": digests[:trained_count]}))
        return "keypoints", "evaluate", project_directory, "--model", card_path.parent

    return create_args


def test_pose_evaluation_excludes_training_frames(create_args):
    metrics = json.loads(run_cli(*create_args(3), "--json").stdout)
    assert metrics["frames"] == FRAME_COUNT - 3
    assert metrics["answered"] == 1
    assert metrics["oks"]["map"] == 1


def test_pose_evaluation_prints_table(create_args):
    assert "mAP 1.000" in run_cli(*create_args(3)).stdout


def test_pose_evaluation_rejects_project_without_held_out_frames(create_args):
    assert "every labeled frame" in run_cli_expecting_error(*create_args(FRAME_COUNT))

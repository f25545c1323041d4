import json

import pytest
from eyecontact.engines import Model
from eyecontact.engines.tensorrt.prebuild import prebuild_engines
from support.cli import run_cli, run_cli_expecting_error
from support.synthetic_keypoints import (
    make_random_poses,
    read_directory_contents,
    write_deeplabcut_project,
    write_keypoint_project,
)

pytest.importorskip("torch", reason="needs the train extra")

pytestmark = pytest.mark.usefixtures("step_clock")
CUSTOM_NETWORK_SOURCE = """
import pathlib

import torch

pathlib.Path(__file__ + ".ran").touch()


def create_network(channel_count):
    return torch.nn.Conv2d(3, channel_count, 5, 2, 2)
"""


def evaluate_model(project_path, model_directory):
    return json.loads(run_cli("keypoints", "evaluate", project_path, "--model", model_directory, "--json").stdout)


def test_train_keypoints_learns_external_project_and_fine_tunes(backbone, tmp_path, fake_gpu):
    external_project = tmp_path / "external"
    write_deeplabcut_project(external_project, make_random_poses(20), config="bodyparts: [never, head, left, tail]")
    original_contents = read_directory_contents(external_project)
    base_model = tmp_path / "base"
    size_options = ("--size", "128x96", "--threads", 1)
    backbone_options = ("--backbone", backbone.name, "--weights", backbone.weights_path)
    args = ("keypoints", "train", external_project, "--out", base_model, *backbone_options, *size_options)
    assert run_cli(*args, "--minutes", 8).exit_code == 0
    assert read_directory_contents(external_project) == original_contents
    assert "--overwrite" in run_cli_expecting_error(*args)
    assert evaluate_model(external_project, base_model)["frames"] == 2

    test_project = write_keypoint_project(tmp_path / "test", make_random_poses(10, seed=1))
    metrics = evaluate_model(test_project, base_model)
    assert metrics["answered"] > 0.9
    assert metrics["mean_px"] < 3
    lines = run_cli("detect", "keypoints", test_project / "frames/a", "--model", base_model).stdout.splitlines()
    assert {json.loads(line)["objects"][0]["points"]["never"] for line in lines} == {None}
    assert str(tmp_path).encode() not in b"".join(read_directory_contents(base_model).values())
    assert len(list(prebuild_engines([Model(base_model)], tmp_path / "engines"))) == 1

    # This project lacks the keypoint `never`, so its keypoints have other indices.
    larger_project = write_keypoint_project(tmp_path / "larger", make_random_poses(24))
    tuned_model = tmp_path / "tuned"
    tuning_options = ("--from", base_model, "--minutes", 0.1, "--learning-rate", 1e-6)
    run_cli("keypoints", "train", larger_project, "--out", tuned_model, *tuning_options, *size_options)
    assert evaluate_model(test_project, tuned_model)["mean_px"] < 3
    assert evaluate_model(larger_project, tuned_model)["frames"] == 2


def test_train_keypoints_runs_custom_network_only_when_named_by_user(tmp_path):
    source_path = tmp_path / "custom.py"
    source_path.write_text(CUSTOM_NETWORK_SOURCE)
    architecture = f"{source_path}:create_network"
    project_directory = write_keypoint_project(tmp_path / "project", make_random_poses(3))
    model_directory = tmp_path / "model"
    args = ("keypoints", "train", project_directory, "--minutes", 0.1, "--threads", 1, "--out")
    message = run_cli_expecting_error(*args, model_directory, "--architecture", f"{source_path}:missing")
    assert "no network to train" in message
    assert run_cli(*args, model_directory, "--architecture", architecture, "--optimiser", "rmsprop").exit_code == 0

    execution_marker = tmp_path / "custom.py.ran"
    execution_marker.unlink()
    card_path = model_directory / "card.json"
    card_path.write_text(json.dumps(json.loads(card_path.read_text()) | {"architecture": architecture}))
    assert "another architecture" in run_cli_expecting_error(*args, tmp_path / "tuned", "--from", model_directory)
    assert not execution_marker.exists()

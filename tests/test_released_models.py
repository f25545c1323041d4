"""Models and checkpoints that version 0.4.0 trained."""

import json
from pathlib import Path

import numpy as np
import pytest
from eyecontact.realtime import detect
from support.cli import run_cli

pytestmark = pytest.mark.usefixtures("released_files")
TRAIN_DETECTOR = (
    "train training/detector-dataset --weights training/backbone.safetensors --size 128x96 --zoom 1"
    " --backbone test_efficientnet --threads 1"
)
TRAIN_KEYPOINTS = "keypoints train project --backbone test_efficientnet --from-scratch --threads 1"
LABELED_FRAME_PATH = "project/frames/walk/000003.png"
EXPECTED_KEYPOINTS = np.array([(97, 120), (75, 132), (53, 120)])


def predict_keypoints(model_directory):
    (result,) = detect("keypoints", LABELED_FRAME_PATH, model=model_directory)
    return np.array(list(result.objects[0].points.values()))


def test_detector_gives_same_detections():
    (result,) = detect("objects", "training/detector-dataset/images/img1.png", model="training/detector-model")
    assert [detection.label for detection in result.objects] == ["red", "blue"]
    assert result.objects[0].box == pytest.approx((13.9, 0.9, 56.1, 58.0), abs=0.1)
    assert result.objects[0].points["dot"] == pytest.approx((35.01, 23.58), abs=0.1)


def test_evaluate_excludes_training_images_by_dataset_fingerprint():
    result = run_cli("evaluate", "training/detector-dataset", "--model", "training/detector-model", "--json")
    assert json.loads(result.stdout)["images"] == 2


def test_keypoint_model_gives_same_keypoints():
    assert predict_keypoints("training/keypoint-model") == pytest.approx(EXPECTED_KEYPOINTS, abs=1)


@pytest.mark.parametrize(
    ("command", "output_directory"),
    [(TRAIN_DETECTOR, "training/detector-checkpoint"), (TRAIN_KEYPOINTS, "training/keypoint-checkpoint")],
    ids=["detector", "keypoints"],
)
def test_training_resumes_from_checkpoint(command, output_directory):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    (checkpoint_path,) = Path(output_directory).iterdir()
    expected_example_count = torch.load(checkpoint_path, weights_only=True)["seen"]
    # The checkpoint has already used more time than this, so no further step is taken.
    assert run_cli(*command.split(), "--out", output_directory, "--minutes", 0.02).exit_code == 0
    card = json.loads(Path(output_directory, "card.json").read_bytes())
    assert card["training"]["examples"] == expected_example_count > 0
    assert not checkpoint_path.exists()


def test_keypoint_training_starts_from_saved_weights():
    pytest.importorskip("torch", reason="needs the train extra")
    args = ["--from", "training/keypoint-model", "--minutes", 0.01, "--learning-rate", 1e-6, "--threads", 1]
    assert run_cli("keypoints", "train", "project", "--out", "retrained", *args).exit_code == 0
    assert predict_keypoints("retrained") == pytest.approx(EXPECTED_KEYPOINTS, abs=1.5)
    previous_card = json.loads(Path("training/keypoint-model/card.json").read_bytes())
    assert json.loads(Path("retrained/card.json").read_bytes())["learnt"] == previous_card["learnt"]

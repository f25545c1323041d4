"""`eyecontact train`, on a tiny backbone from a local file, with a clock that advances by one second per step."""

import itertools
import json
import pickle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from eyecontact.engines import Model, open_engine
from eyecontact.engines.tensorrt.prebuild import prebuild_engines
from support.cli import run_cli, run_cli_expecting_error
from support.synthetic_detections import generate_scenes, write_coco, write_yolo

pytest.importorskip("torch", reason="needs the train extra")

import timm
import torch
from eyecontact.tools.training import loop
from eyecontact.tools.training.detection import batch_sampler, trainer

BACKBONE = "test_resnet"


@pytest.fixture(autouse=True)
def shorten_training(monkeypatch):
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    monkeypatch.setattr(loop, "CHECKPOINT_INTERVAL_RANGE_S", (300, 300))
    monkeypatch.setattr(batch_sampler, "PIXELS_PER_BATCH", 6 * 128 * 96)
    monkeypatch.setattr(trainer, "LEARNING_RATE", 4e-3)


@pytest.fixture(scope="module")
def dataset_directory(tmp_path_factory):
    return write_coco(tmp_path_factory.mktemp("tiles") / "data", generate_scenes(40))


@pytest.fixture
def model_directory(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def weights_path(tmp_path):
    torch.manual_seed(0)
    torch.save(timm.create_model(BACKBONE).state_dict(), tmp_path / "weights.pt")
    return tmp_path / "weights.pt"


@pytest.fixture
def train_options(model_directory, weights_path):
    return "--out", model_directory, "--backbone", BACKBONE, "--weights", weights_path, "--threads", 1


@pytest.fixture
def train_args(dataset_directory, train_options):
    return "train", dataset_directory, *train_options


@pytest.mark.parametrize("extra_args", [(), ("--four-box",)], ids=["one_box", "four_box"])
def test_train_writes_model_that_detects_held_out_tiles(train_args, model_directory, tmp_path, extra_args):
    assert run_cli(*train_args, "--minutes", 5, "--size", "128x96", "--zoom", 1, *extra_args).exit_code == 0
    assert sorted(path.name for path in model_directory.iterdir()) == ["card.json", "model.onnx"]
    assert str(tmp_path).encode() not in b"".join(path.read_bytes() for path in model_directory.iterdir())
    held_out_directory = write_coco(tmp_path / "held_out", generate_scenes(12, seed=1))
    metrics = json.loads(run_cli("evaluate", held_out_directory, "--model", model_directory, "--json").stdout)
    assert metrics["boxes"]["ap"]["0.5"] > 0.9
    assert metrics["points"]["median_px"] < 3


@pytest.mark.usefixtures("fake_gpu")
def test_train_resumes_after_interrupt_and_replaces_model_only_when_complete(
    train_args, model_directory, tmp_path, monkeypatch
):
    step_numbers = itertools.count(1)
    run_training_step = loop._run_training_step

    def interrupt_fourth_step(*args):
        if next(step_numbers) == 4:
            raise KeyboardInterrupt
        return run_training_step(*args)

    monkeypatch.setattr(loop, "_run_training_step", interrupt_fourth_step)
    assert run_cli(*train_args, "--minutes", 0.1).exit_code == 1
    assert [path.suffix for path in model_directory.iterdir()] == [".pt"]
    assert run_cli(*train_args, "--minutes", 0.1).exit_code == 0
    assert next(step_numbers) == 8  # six steps, and the interrupted one

    model = Model(model_directory)
    first_content = model.read_onnx()
    assert "--overwrite" in run_cli_expecting_error(*train_args, "--minutes", 0.1)
    step_numbers = itertools.count(1)
    assert run_cli(*train_args, "--minutes", 0.1, "--overwrite").exit_code == 1
    assert model.read_onnx() == first_content
    assert run_cli(*train_args, "--minutes", 0.2, "--overwrite").exit_code == 0
    assert model.read_onnx() != first_content

    pixels = np.random.default_rng(0).uniform(0, 255, model.load_card().input_shape).astype(np.float32)
    with open_engine(model, "cpu") as cpu_engine, open_engine(model, "tensorrt") as gpu_engine:
        np.testing.assert_allclose(gpu_engine.run(pixels)[0], cpu_engine.run(pixels)[0], atol=1e-3)
    assert len(list(prebuild_engines([model], tmp_path / "engines"))) == 1


class FileCreatingPayload:
    """An object whose unpickling creates the file `path`."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_train_does_not_execute_code_in_checkpoint(train_args, model_directory, tmp_path, monkeypatch):
    def interrupt_step(*args):
        raise KeyboardInterrupt

    monkeypatch.setattr(loop, "_run_training_step", interrupt_step)
    run_cli(*train_args)
    (checkpoint_path,) = model_directory.iterdir()
    checkpoint_path.write_bytes(pickle.dumps(FileCreatingPayload(tmp_path / "executed"), protocol=2))
    assert "not a checkpoint" in run_cli_expecting_error(*train_args)
    assert not (tmp_path / "executed").exists()


def test_train_does_not_execute_code_in_weights(train_args, weights_path, tmp_path):
    weights_path.write_bytes(pickle.dumps(FileCreatingPayload(tmp_path / "executed"), protocol=2))
    assert "weights.pt" in run_cli_expecting_error(*train_args)
    assert not (tmp_path / "executed").exists()


def test_train_rejects_four_box_without_points(train_options, model_directory, tmp_path):
    boxes_directory = write_yolo(tmp_path / "yolo", generate_scenes(4))
    assert "boxes only" in run_cli_expecting_error("train", boxes_directory, *train_options, "--four-box")
    assert not model_directory.exists()


def test_train_lists_point_names_for_unknown_point(train_args, model_directory):
    assert "dot" in run_cli_expecting_error(*train_args, "--point", "nose")
    assert not model_directory.exists()


def test_train_rejects_unknown_backbone(dataset_directory, model_directory):
    message = run_cli_expecting_error("train", dataset_directory, "--out", model_directory, "--backbone", "unknown")
    assert "no pretrained backbone" in message
    assert not model_directory.exists()


def test_train_rejects_single_image(train_options, model_directory, tmp_path):
    single_image_directory = write_yolo(tmp_path / "yolo", generate_scenes(1))
    assert "at least two" in run_cli_expecting_error("train", single_image_directory, *train_options)
    assert not model_directory.exists()


def test_train_rejects_weights_of_another_network(train_args, weights_path, model_directory):
    torch.save({"unrelated": torch.zeros(1)}, weights_path)
    assert "the file has no" in run_cli_expecting_error(*train_args)
    assert not model_directory.exists()

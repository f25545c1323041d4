"""Each shipped network with its losses, trained for a fixed number of steps on one synthetic batch."""

import importlib.util
import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from eyecontact.engines import Model, open_engine
from eyecontact.engines.model_card import ModelCard
from eyecontact.engines.tensorrt.prebuild import prebuild_engines

pytest.importorskip("torch", reason="needs the train extra")

import torch
from eyecontact.tools.training import loop
from eyecontact.tools.training.detection import losses as detector_losses
from eyecontact.tools.training.detection.network import OUTPUT_NAMES as DETECTOR_OUTPUT_NAMES
from eyecontact.tools.training.gaze import deployment
from eyecontact.tools.training.gaze import losses as eye_losses
from eyecontact.tools.training.gaze.face_photos import render_random_photos
from eyecontact.tools.training.gaze.network import EyeNet
from eyecontact.tools.training.loop import Recipe, train_network
from eyecontact.tools.training.onnx_export import export_model
from eyecontact.tools.training.recipes import dog_detector, dog_net, face_detector, face_tracker
from support.synthetic_training_data import (
    NOISE_PHOTO,
    create_dog_photo_groups,
    get_eye_net_batch,
    get_face_tracker_batch,
    sample_dog_net_batch,
)


@pytest.fixture(autouse=True)
def use_step_clock(monkeypatch):
    """Advance the clock by one second per step, so that the result does not depend on the machine's load."""
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=itertools.count().__next__))


def create_recipe(network, batch, compute_losses, output_names, export_batch_size=1):
    def validate(trained):
        return {"loss": sum(compute_losses(trained.train()(batch["pixels"]), batch).values()).item()}

    input_shape = (export_batch_size, *batch["pixels"].shape[1:])
    return Recipe(network, lambda _: batch, compute_losses, validate, input_shape, output_names, learning_rate=2e-3)


def create_face_detector_recipe():
    mix = [(0.9, render_random_photos(4, [NOISE_PHOTO])), (0.1, [NOISE_PHOTO])]
    batch = face_detector.sample_batch(np.random.default_rng(0), mix, size_px=64, batch_size=8)
    network = face_detector.create_network(pretrained=False)
    return create_recipe(network, batch, detector_losses.compute_losses, DETECTOR_OUTPUT_NAMES)


def create_dog_detector_recipe():
    batch = dog_detector.sample_batch(np.random.default_rng(0), create_dog_photo_groups(), size_px=64, batch_size=8)
    network = dog_detector.create_network(pretrained=False)
    return create_recipe(network, batch, detector_losses.compute_losses, DETECTOR_OUTPUT_NAMES)


def create_dog_net_recipe():
    network = dog_net.DogNet(pretrained=False)
    return create_recipe(network, sample_dog_net_batch(6), dog_net.compute_losses, dog_net.OUTPUT_NAMES)


def create_face_tracker_recipe():
    batch = get_face_tracker_batch()
    return create_recipe(face_tracker.FaceTrackerNet(), batch, face_tracker.compute_losses, face_tracker.OUTPUT_NAMES)


def create_eye_net_recipe():
    batch = get_eye_net_batch()

    def wrap_for_export(trained):
        embeddings = trained(batch["pixels"]).embedding.detach()
        return deployment.DeployedEyeNet(trained, deployment.fit_feature_projection(embeddings[None]))

    recipe = create_recipe(EyeNet(), batch, eye_losses.compute_losses, deployment.OUTPUT_NAMES, export_batch_size=2)
    recipe.wrap_for_export = wrap_for_export
    return recipe


def train_and_export(recipe_factory, directory, step_count):
    """Train a recipe from `recipe_factory`, resume a second from its checkpoint, and return the exported model."""
    minutes = step_count / 60
    torch.manual_seed(0)
    recipe = recipe_factory()
    initial_loss = recipe.validate(recipe.network)["loss"]
    metrics = train_network(recipe, minutes, directory / "checkpoint.pt")
    assert metrics["loss"] < 0.8 * initial_loss

    resumed = recipe_factory()
    assert train_network(resumed, minutes, directory / "checkpoint.pt") == pytest.approx(metrics, abs=1e-3)

    model = Model(directory / "model")
    export_model(resumed, model.directory, ModelCard())
    with open_engine(model) as engine:
        assert engine.input_shape == recipe.input_shape
    if importlib.util.find_spec("tensorrt_rtx"):
        assert next(prebuild_engines([model], directory)).stat().st_size > 100_000
    return model


@pytest.mark.parametrize(
    "recipe_factory",
    [create_face_detector_recipe, create_dog_detector_recipe, create_dog_net_recipe],
    ids=["face_detector", "dog_detector", "dog_net"],
)
def test_trained_network_resumes_and_exports(recipe_factory, tmp_path):
    train_and_export(recipe_factory, tmp_path, step_count=8)


@pytest.mark.parametrize(
    ("name", "recipe_factory"),
    [("face_tracker", create_face_tracker_recipe), ("eye_net", create_eye_net_recipe)],
    ids=["face_tracker", "eye_net"],
)
def test_trained_network_exports_with_shipped_interface(name, recipe_factory, tmp_path):
    model = train_and_export(recipe_factory, tmp_path, step_count=24)
    with open_engine(model, "cpu") as engine, open_engine(Model.from_shipped(name), "cpu") as shipped:
        pixels = np.zeros(shipped.input_shape, np.float32)
        assert [output.shape for output in engine.run(pixels)] == [output.shape for output in shipped.run(pixels)]

"""Fixtures that isolate every test from the user's files and devices, and shared test data."""

import json
import os
import shutil
import sys
from pathlib import Path

import cv2
import pytest
from eyecontact.calibration import save_profile
from eyecontact.engines import factory
from eyecontact.realtime.simulation import SimulatedParticipant
from eyecontact.realtime.simulation.accuracy import calibrate_participant
from hypothesis import settings
from support.fake_camera import FakeCameras
from support.fake_dog_engines import open_fake_dog_engine
from support.fake_gpu import install_fake_gpu
from support.gaze import FRAME_SIZE_WH, SCREEN
from support.released import RELEASED_DIRECTORY
from support.synthetic_detections import LABELS, FakeTileEngine
from support.virtual_display import configure_display

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    configure_display()


@pytest.fixture(autouse=True)
def home_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("EYECONTACT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("EYECONTACT_ENGINES", str(tmp_path / "engines"))
    monkeypatch.setattr("platformdirs.user_documents_path", lambda: tmp_path / "documents")
    monkeypatch.setattr("platformdirs.user_pictures_path", lambda: tmp_path / "pictures")
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def fake_cameras(monkeypatch):
    """Replace the system's cameras in every test. There are none until a test calls `add_device`."""
    cameras = FakeCameras()
    monkeypatch.setattr("eyecontact.realtime.sources.camera.enumerate_cameras", cameras.enumerate_cameras)
    monkeypatch.setattr(cv2, "VideoCapture", cameras.open)
    return cameras


@pytest.fixture(autouse=True)
def no_gpu(request, monkeypatch):
    """Hide a real GPU from every test that is not marked `gpu`."""
    factory._log_once.cache_clear()
    if not request.node.get_closest_marker("gpu"):
        monkeypatch.setitem(sys.modules, "pycuda", None)


@pytest.fixture(autouse=True)
def restore_denormals():
    """Undo the flush-to-zero mode that training sets, in which Hypothesis refuses to generate floats."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


@pytest.fixture
def fake_gpu(no_gpu, monkeypatch):
    """Yield a fake GPU. The test fails on any misuse of the CUDA or TensorRT API, and on any leak."""
    with install_fake_gpu(monkeypatch) as gpu:
        yield gpu


@pytest.fixture
def fake_dog_engines(monkeypatch):
    """Replace the dog networks with fakes that detect the dogs of `render_dogs`."""
    monkeypatch.setattr("eyecontact.realtime.dogs.tracker.open_engine", open_fake_dog_engine)


@pytest.fixture
def create_tile_model(tmp_path, monkeypatch):
    """Return a function that writes a fake detector for `render_tiles`; its keywords go into the model card."""
    monkeypatch.setattr(
        "eyecontact.realtime.objects.detector.open_engine", lambda model, _: FakeTileEngine(model.load_card())
    )

    def create_model_directory(**card_fields):
        directory = tmp_path / "tile-model"
        directory.mkdir(exist_ok=True)
        card = {"version": 1, "labels": LABELS, "points": ["dot"], **card_fields}
        (directory / "card.json").write_text(json.dumps(card))
        return directory

    return create_model_directory


@pytest.fixture
def simulated_participant():
    return SimulatedParticipant(SCREEN, size_wh=FRAME_SIZE_WH)


@pytest.fixture(scope="session")
def profile():
    return calibrate_participant(SimulatedParticipant(SCREEN, size_wh=FRAME_SIZE_WH), 9)


@pytest.fixture
def profile_path(profile, tmp_path):
    save_profile(profile, tmp_path / "person.json")
    return tmp_path / "person.json"


@pytest.fixture(scope="session")
def data_directory():
    if not os.environ.get("EYECONTACT_DATA"):
        pytest.skip("EYECONTACT_DATA does not name the data directory")
    return Path(os.environ["EYECONTACT_DATA"])


@pytest.fixture
def released_files(tmp_path, monkeypatch):
    """Change into a writable copy of the files that version 0.4.0 wrote, with its `home` as the home directory."""
    monkeypatch.chdir(shutil.copytree(RELEASED_DIRECTORY, tmp_path / "released"))
    monkeypatch.setenv("EYECONTACT_HOME", str(tmp_path / "released/home"))

"""Compare a real GPU with the CPU engine. Run with `pytest -m gpu`."""

import numpy as np
import pytest
from eyecontact.engines import EngineError, Model, open_engine
from eyecontact.engines.tensorrt.bindings import find_gpu, load_tensorrt
from eyecontact.engines.tensorrt.loader import generate_test_input
from eyecontact.realtime import detect
from support.gaze import SCREEN_CENTER_PX, create_fixation_pose
from support.media import InMemoryVideo

pytestmark = [pytest.mark.gpu, pytest.mark.timeout(1800)]


@pytest.fixture(autouse=True)
def require_real_gpu(home_directory, monkeypatch, tmp_path_factory):
    try:
        find_gpu()
        load_tensorrt()
    except EngineError as error:
        pytest.skip(error.cause)
    monkeypatch.setenv("EYECONTACT_ENGINES", str(tmp_path_factory.getbasetemp() / "engines"))


@pytest.mark.parametrize("model", Model.list_shipped(), ids=lambda model: model.directory.name)
def test_gpu_outputs_match_cpu(model):
    with open_engine(model, "tensorrt") as engine, open_engine(model, "cpu") as reference:
        inputs = [np.roll(generate_test_input(reference.input_shape), 17 * index) for index in range(10)]
        for actual_outputs, expected_outputs in zip(engine.run_many(inputs), reference.run_many(inputs), strict=True):
            for actual, expected in zip(actual_outputs, expected_outputs, strict=True):
                np.testing.assert_allclose(actual, expected, atol=0.05 * max(expected.std(), 1))


def detect_points(kind, source, engine_name):
    detections = [detection for result in detect(kind, source, engine=engine_name) for detection in result.objects]
    return [point for detection in detections for point in detection.points.values() if point]


def assert_points_match_cpu(kind, source):
    expected_points = detect_points(kind, source, "cpu")
    assert expected_points
    np.testing.assert_allclose(detect_points(kind, source, "tensorrt"), expected_points, atol=0.25)


def test_gpu_pupils_match_cpu(simulated_participant):
    poses = [create_fixation_pose(SCREEN_CENTER_PX, yaw_deg=yaw_deg) for yaw_deg in range(20)]
    assert_points_match_cpu("eyes", InMemoryVideo(list(map(simulated_participant.render_frame, poses))))


def test_gpu_dog_landmarks_match_cpu(data_directory):
    assert_points_match_cpu("dogs", sorted((data_directory / "dogs/test/images").glob("n02*"))[0])

import shutil

import numpy as np
import onnx
import pytest
from eyecontact.engines import Model, open_engine
from eyecontact.engines.tensorrt.fp16_conversion import convert_to_fp16
from eyecontact.engines.tensorrt.loader import matches_reference
from eyecontact.realtime import detect
from eyecontact.realtime.eyes.eye_estimator import EYE_NET_MODEL, FACE_DETECTOR_MODEL, FACE_TRACKER_MODEL
from onnx import TensorProto, helper, numpy_helper
from support.gaze import SCREEN_CENTER_PX, create_fixation_pose
from support.media import InMemoryVideo


@pytest.fixture(scope="module")
def get_fp16_model(tmp_path_factory):
    """Return a function that converts a model to FP16, once per module."""
    root_directory = tmp_path_factory.mktemp("fp16")

    def convert_model(model):
        directory = root_directory / model.directory.name
        if not directory.exists():
            directory.mkdir()
            (directory / "model.onnx").write_bytes(convert_to_fp16(model.read_onnx()))
        return Model(directory)

    return convert_model


@pytest.mark.parametrize("model", Model.list_shipped(), ids=lambda model: model.directory.name)
def test_convert_to_fp16_converts_only_backbone(model, get_fp16_model):
    fp16_proto = onnx.load_from_string(get_fp16_model(model).read_onnx())
    onnx.checker.check_model(fp16_proto, full_check=True)
    graph = fp16_proto.graph
    tensor_types = {tensor.name: tensor.data_type for tensor in graph.initializer}
    tensor_types |= {node.output[0]: node.attribute[0].i for node in graph.node if node.op_type == "Cast"}
    kernel_types = [tensor_types[node.input[1]] for node in graph.node if node.op_type == "Conv"]
    assert 1 <= kernel_types.count(TensorProto.FLOAT) <= 2 < kernel_types.count(TensorProto.FLOAT16)
    assert {value.type.tensor_type.elem_type for value in (*graph.input, *graph.output)} == {TensorProto.FLOAT}


@pytest.mark.parametrize("model", Model.list_shipped(), ids=lambda model: model.directory.name)
def test_convert_to_fp16_preserves_outputs(model, get_fp16_model):
    with open_engine(get_fp16_model(model), "cpu") as engine, open_engine(model, "cpu") as reference:
        assert matches_reference(engine, reference)


def test_convert_to_fp16_keeps_overflowing_weights_in_fp32():
    weights = [
        numpy_helper.from_array(np.full((1, 1, 1, 1), value, np.float32), f"w{index}")
        for index, value in enumerate([1, 1e6, 1])
    ]
    nodes = [helper.make_node("Conv", [f"x{index}", f"w{index}"], [f"x{index + 1}"]) for index in range(3)]
    inputs = [helper.make_tensor_value_info("x0", TensorProto.FLOAT, (1, 1, 2, 2))]
    outputs = [helper.make_tensor_value_info("x3", TensorProto.FLOAT, (1, 1, 2, 2))]
    model = helper.make_model(helper.make_graph(nodes, "chain", inputs, outputs, weights))
    fp16_proto = onnx.load_from_string(convert_to_fp16(model.SerializeToString()))
    assert {tensor.name for tensor in fp16_proto.graph.initializer} == {"w0/half", "w1", "w2"}


def detect_pupils(source):
    faces = [face for result in detect("eyes", source, engine="cpu") for face in result.objects]
    return np.array([point for face in faces for point in face.points.values() if point])


def measure_max_pupil_shift_px(source, get_fp16_model, monkeypatch):
    fp32_pupils = detect_pupils(source)
    assert len(fp32_pupils) >= 10
    monkeypatch.setattr(
        "eyecontact.realtime.eyes.eye_estimator.open_engine",
        lambda model, name: open_engine(get_fp16_model(model), name),
    )
    return np.linalg.norm(detect_pupils(source) - fp32_pupils, axis=1).max()


def test_fp16_shifts_simulated_pupils_by_under_quarter_pixel(simulated_participant, get_fp16_model, monkeypatch):
    poses = [create_fixation_pose(SCREEN_CENTER_PX, yaw_deg=yaw_deg) for yaw_deg in range(-20, 21, 4)]
    source = InMemoryVideo(list(map(simulated_participant.render_frame, poses)))
    assert 0 < measure_max_pupil_shift_px(source, get_fp16_model, monkeypatch) < 0.25


def test_fp16_shifts_real_pupils_by_under_quarter_pixel(data_directory, get_fp16_model, monkeypatch, tmp_path):
    image_directory = tmp_path / "images"
    image_directory.mkdir()
    for path in sorted((data_directory / "eyes/test/images").iterdir())[::5]:
        shutil.copyfile(path, image_directory / path.name)
    assert 0 < measure_max_pupil_shift_px(image_directory, get_fp16_model, monkeypatch) < 0.25


def test_only_models_with_pupil_shift_tests_allow_fp16():
    fp16_models = {model for model in Model.list_shipped() if model.allows_fp16}
    assert fp16_models == {FACE_DETECTOR_MODEL, FACE_TRACKER_MODEL, EYE_NET_MODEL}

import subprocess
import sys

import pytest
from eyecontact.engines import EngineError, Model, open_engine
from onnx import TensorProto, helper

PRINT_TELEMETRY_SETTING_AT_IMPORT = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
environments = []

def record_environment(event, args):
    if event == "import" and args[0] == "onnxruntime":
        environments.append(dict(os.environ))

sys.addaudithook(record_environment)
from eyecontact.engines import Model, open_engine
open_engine(Model.from_shipped("eye_net"))
print(environments[0]["ORT_DISABLE_TELEMETRY"])
"""


def test_engine_rejects_truncated_model(tmp_path):
    (tmp_path / "model.onnx").write_bytes(Model.from_shipped("eye_net").read_onnx()[:5000])
    with pytest.raises(EngineError, match="cannot be loaded"):
        open_engine(Model(tmp_path))


@pytest.mark.parametrize(
    ("input_shapes", "element_type"),
    [
        ([("n", 1, 8, 8)], TensorProto.FLOAT),
        ([(8,)], TensorProto.FLOAT),
        ([(1, 1, 8, 8)] * 2, TensorProto.FLOAT),
        ([(1, 1, 8, 8)], TensorProto.UINT8),
    ],
    ids=["dynamic shape", "rank 1", "two inputs", "uint8"],
)
def test_engine_rejects_unsupported_signature(tmp_path, input_shapes, element_type):
    inputs = [
        helper.make_tensor_value_info(f"x{index}", element_type, shape) for index, shape in enumerate(input_shapes)
    ]
    output = helper.make_tensor_value_info("y", element_type, input_shapes[0])
    graph = helper.make_graph([helper.make_node("Identity", ["x0"], ["y"])], "identity", inputs, [output])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 18)])
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(EngineError, match="one float32 input"):
        open_engine(Model(tmp_path))


def test_telemetry_is_disabled_before_onnxruntime_is_imported():
    output = subprocess.check_output([sys.executable, "-c", PRINT_TELEMETRY_SETTING_AT_IMPORT], text=True)
    assert output.strip() == "1"

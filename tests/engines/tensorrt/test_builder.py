"""Build with the real TensorRT-RTX, which needs no GPU for that."""

import inspect
import signal
import subprocess
import sys
from types import SimpleNamespace
from typing import override

import onnx
import pytest
from eyecontact.engines import EngineError, Model
from eyecontact.engines.build_progress import BuildProgress
from eyecontact.engines.tensorrt.bindings import Gpu, load_tensorrt
from eyecontact.engines.tensorrt.builder import build_plan
from support.cli import run_cli
from support.fake_cuda import FakeGpu
from support.fake_tensorrt import FakeTensorRTState, create_fake_tensorrt

real_api = pytest.importorskip("tensorrt_rtx", reason="needs the tensorrt-rtx extra")


@pytest.fixture(autouse=True)
def hide_classic_tensorrt(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorrt", None)


def test_build_command_builds_each_shipped_model_once(tmp_path):
    command = ["engines", "build", "--out", tmp_path / "out"]
    assert not run_cli(*command).exit_code
    plan_paths = sorted((tmp_path / "out").iterdir())
    modification_times = [path.stat().st_mtime_ns for path in plan_paths]
    assert [path.name.split("-")[0] for path in plan_paths] == [model.directory.name for model in Model.list_shipped()]
    assert all(path.stat().st_size > 500_000 for path in plan_paths)
    assert run_cli(*command).stdout.splitlines() == list(map(str, plan_paths))
    assert [path.stat().st_mtime_ns for path in plan_paths] == modification_times


def test_build_command_supports_concurrent_processes(tmp_path):
    script = "import sys, eyecontact.tools.cli as cli; sys.modules.update(pycuda=None, tensorrt=None); cli.main()"
    model_directory = Model.from_shipped("dog_net").directory
    command = [sys.executable, "-c", script, "engines", "build", model_directory, "--out", tmp_path]
    processes = [subprocess.Popen(command), subprocess.Popen(command)]
    assert [process.wait() for process in processes] == [0, 0]
    assert {path.suffix for path in tmp_path.iterdir()} == {".engine"}
    assert b"Building" not in subprocess.run(command, capture_output=True, check=True).stderr


@pytest.mark.parametrize("model", Model.list_shipped(), ids=lambda model: model.directory.name)
@pytest.mark.parametrize(("compute_capability", "use_fp16"), [((7, 5), True), ((8, 9), False)])
def test_build_plan_targets_specific_gpu(model, compute_capability, use_fp16):
    gpu = Gpu(None, SimpleNamespace(compute_capability=lambda: compute_capability))
    assert len(build_plan(load_tensorrt(), gpu, model, use_fp16=use_fp16)) > len(model.read_onnx()) / 2


def test_build_plan_names_unsupported_operator(tmp_path):
    model_proto = onnx.load_from_string(Model.from_shipped("eye_net").read_onnx())
    next(node for node in model_proto.graph.node if node.op_type == "Abs").op_type = "Det"
    (tmp_path / "model.onnx").write_bytes(model_proto.SerializeToString())
    with pytest.raises(EngineError, match=r"cannot read the model.*Det"):
        build_plan(load_tensorrt(), None, Model(tmp_path), use_fp16=False)


@pytest.mark.parametrize("use_fp16", [True, False])
def test_build_plan_rejects_truncated_model(tmp_path, use_fp16):
    (tmp_path / "model.onnx").write_bytes(Model.from_shipped("eye_net").read_onnx()[:5000])
    with pytest.raises(EngineError, match=r"cannot be prepared|cannot read the model"):
        build_plan(load_tensorrt(), None, Model(tmp_path), use_fp16=use_fp16)


def test_build_plan_stops_on_ctrl_c():
    messages = []

    class InterruptingProgress(BuildProgress):
        @override
        def __setattr__(self, name, value):
            super().__setattr__(name, value)
            if name == "message" and value:
                messages.append(value)
                signal.raise_signal(signal.SIGINT)

    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with InterruptingProgress().make_current(), pytest.raises(KeyboardInterrupt):
            build_plan(load_tensorrt(), None, Model.from_shipped("dog_net"), use_fp16=True)
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    assert 0 < len(messages) < 10


def test_fake_tensorrt_is_subset_of_real_bindings():
    fake_api = create_fake_tensorrt(FakeGpu(), FakeTensorRTState(), "tensorrt_rtx", "")
    checked_method_count = 0
    for class_name, fake_class in vars(fake_api).items():
        if not inspect.isclass(fake_class) or class_name == "nptype":
            continue
        for member_name in getattr(fake_class, "__members__", vars(fake_class)):
            if member_name.startswith("_"):
                continue
            real_member = getattr(getattr(real_api, class_name), member_name)
            fake_member = getattr(fake_class, member_name)
            if inspect.isfunction(fake_member):
                checked_method_count += 1
                parameter_names = inspect.signature(fake_member).parameters
                assert all(f"{name}: " in real_member.__doc__ for name in parameter_names), member_name
    assert checked_method_count >= 14
    assert real_api.ICudaEngine.num_io_tensors
    assert real_api.OnnxParser.num_errors

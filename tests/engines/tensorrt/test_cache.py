import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from eyecontact.engines import Model
from eyecontact.engines.tensorrt.cache import get_cache_directory
from eyecontact.engines.tensorrt.runtime import TensorRTEngine
from support.fake_gpu import SMALL_MODEL, open_and_run_engine


def test_engine_is_built_once_per_cache_key(fake_gpu, monkeypatch, tmp_path):
    model = Model(shutil.copytree(SMALL_MODEL.directory, tmp_path / "face_tracker"))
    key_changes = [
        lambda: None,
        lambda: fake_gpu.install_tensorrt("tensorrt", "10.12.0.37"),
        lambda: setattr(fake_gpu, "name", "Other RTX"),
        lambda: setattr(fake_gpu, "compute_capability", (12, 0)),
        lambda: monkeypatch.setattr("platform.system", lambda: "Plan 9"),
        lambda: shutil.copy(Model.from_shipped("eye_net").directory / "model.onnx", model.directory),
    ]
    for expected_build_count, change_key in enumerate(key_changes, 1):
        change_key()
        open_and_run_engine(model)
        open_and_run_engine(model)
        assert fake_gpu.tensorrt.build_count == expected_build_count


@pytest.mark.parametrize(
    "corrupt_plan",
    [lambda plan: plan[:5000], lambda plan: b"", lambda plan: b"foreign" + plan],
    ids=["truncated", "empty", "foreign"],
)
def test_corrupt_plan_is_rebuilt_without_being_loaded(fake_gpu, corrupt_plan):
    open_and_run_engine()
    (plan_path,) = get_cache_directory().iterdir()
    valid_plan = plan_path.read_bytes()
    plan_path.write_bytes(corrupt_plan(valid_plan))
    open_and_run_engine()
    assert [path.read_bytes() for path in get_cache_directory().iterdir()] == [valid_plan]


def test_concurrent_builds_leave_one_valid_plan(fake_gpu):
    fake_gpu.tensorrt.build_step_s = 0.003
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(open_and_run_engine, [SMALL_MODEL] * 2)) == [TensorRTEngine] * 2
    open_and_run_engine()
    assert fake_gpu.tensorrt.build_count == 2
    assert len(list(get_cache_directory().iterdir())) == 1


def test_unwritable_cache_only_logs_warning(fake_gpu, caplog):
    get_cache_directory().write_text("a file")
    assert open_and_run_engine() is TensorRTEngine
    assert "built again" in caplog.text

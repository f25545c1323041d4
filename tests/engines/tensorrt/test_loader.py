import numpy as np
import pytest
from eyecontact.engines import EngineError
from eyecontact.engines.onnx_runtime import OnnxRuntimeEngine
from eyecontact.engines.tensorrt.cache import get_cache_directory
from eyecontact.engines.tensorrt.runtime import TensorRTEngine
from support.cli import run_cli
from support.fake_gpu import SMALL_MODEL, open_and_run_engine
from support.fake_tensorrt import FP16_MARKER


@pytest.fixture
def inaccurate_fp16_gpu(fake_gpu):
    """Return a GPU whose FP16 outputs are wrong, after the first use of a model on it."""
    fake_gpu.tensorrt.get_output_offset = lambda onnx_bytes: 0.5 if FP16_MARKER in onnx_bytes else 0
    open_and_run_engine()
    return fake_gpu


@pytest.mark.parametrize("failing_step", ["can_deserialize", "can_create_context"])
def test_unloadable_plan_is_rebuilt_once_before_cpu_fallback(fake_gpu, failing_step):
    open_and_run_engine()
    setattr(fake_gpu.tensorrt, failing_step, False)
    assert open_and_run_engine(engine_name="auto") is OnnxRuntimeEngine
    assert fake_gpu.tensorrt.build_count == 2


def test_inaccurate_fp16_falls_back_to_cached_fp32(inaccurate_fp16_gpu):
    open_and_run_engine()
    assert inaccurate_fp16_gpu.tensorrt.build_count == 2
    assert "fp32" in run_cli("engines", "build", SMALL_MODEL.directory).stdout


def test_inaccurate_fp32_is_rejected_without_rebuild(inaccurate_fp16_gpu):
    inaccurate_fp16_gpu.tensorrt.get_output_offset = lambda _: np.nan
    with pytest.raises(EngineError, match="differ between the GPU and the CPU"):
        open_and_run_engine()
    assert inaccurate_fp16_gpu.tensorrt.build_count == 2


def test_failed_fp16_build_falls_back_to_fp32(fake_gpu):
    fake_gpu.tensorrt.can_build_fp16 = False
    assert open_and_run_engine() is TensorRTEngine
    assert ["fp32" in path.name for path in get_cache_directory().iterdir()] == [True]

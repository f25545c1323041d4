from eyecontact.engines.tensorrt.cache import get_cache_directory
from support.cli import run_cli


def test_prebuild_without_gpu_or_tensorrt_rtx_reports_cause(fake_gpu):
    fake_gpu.is_present = False
    assert "No NVIDIA GPU" in run_cli("engines", "build").stderr


def test_plans_built_without_gpu_are_used_on_gpu(fake_gpu):
    fake_gpu.is_present = False
    fake_gpu.install_tensorrt("tensorrt_rtx", "1.7.1")
    printed_paths = run_cli("engines", "build").stdout.splitlines()
    assert sorted(printed_paths) == sorted(map(str, get_cache_directory().iterdir()))
    fake_gpu.is_present = True
    report = run_cli("doctor", "--engine", "tensorrt").stdout
    assert report.count("ms on the GPU") == fake_gpu.tensorrt.build_count == 8

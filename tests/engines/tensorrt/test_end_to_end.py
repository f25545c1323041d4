"""Complete commands on the fake GPU."""

import threading

from eyecontact.engines.tensorrt.cache import get_cache_directory
from support.cli import run_cli
from support.media import create_noise_image, write_video


def test_demo_uses_gpu_only_on_inference_thread(fake_gpu):
    output = run_cli("demo", "--headless", "--points", 4, "--camera-size", "640x480", "--engine", "tensorrt").stdout
    assert float(output.split("% of the diagonal, ")[-1].split()[0]) < 2.5
    assert fake_gpu.tensorrt.run_count > 100
    assert threading.get_ident() not in fake_gpu.context_stacks


def test_dog_camera_runs_batches_in_fp32(fake_gpu, tmp_path):
    video_path = write_video(tmp_path / "clip.mp4", [create_noise_image(seed, (960, 540)) // 4 for seed in range(12)])
    assert not run_cli("dogs", video_path, "--headless", "--out", tmp_path / "out", "--engine", "tensorrt").exit_code
    assert ["fp32" in path.name for path in get_cache_directory().iterdir()] == [True, True]
    assert fake_gpu.tensorrt.run_count > fake_gpu.synchronize_count > 2


def test_dog_camera_saves_photo_of_real_dog(fake_gpu, data_directory, tmp_path):
    video_path = data_directory / "dogs/videos/black_dog.mp4"
    assert not run_cli("dogs", video_path, "--headless", "--out", tmp_path / "out", "--engine", "tensorrt").exit_code
    assert len(list((tmp_path / "out").iterdir())) == 1


def test_gpu_benchmark_times_both_engines(fake_gpu, simulated_participant, monkeypatch):
    from eyecontact.tools.bench import gpu

    monkeypatch.setattr(gpu, "_RUN_COUNT", 2)
    monkeypatch.setattr(gpu, "_FRAME_COUNT", 10)
    _, *rows = gpu.measure_gpu(simulated_participant, None)
    assert len(rows) == 9
    assert all(row["cpu_ms"] > 0 and row["tensorrt_ms"] > 0 for row in rows)

import re

import pytest
from eyecontact.realtime.sinks.audio_player import AudioPlayer
from support.cli import run_cli
from support.media import create_noise_image


@pytest.fixture(autouse=True)
def no_audio_device(monkeypatch):
    monkeypatch.setattr(AudioPlayer, "play_samples", lambda *_: False)


def test_doctor_suggests_fix_for_each_missing_component(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("QT_QPA_PLATFORM", "nonexistent")
    result = run_cli("doctor")
    assert not result.exit_code
    for problem in ("None found", "No window", "No device", "No GPU engine"):
        assert re.search(rf"{problem}.*\n +Fix: \w", result.stdout), problem
    assert result.stdout.count("ms on the CPU") == 8


def test_doctor_measures_and_releases_each_camera(fake_cameras):
    fake_cameras.add_device(0, name="Slow", frame_rate_hz=8)
    fake_cameras.add_device(1, name="Busy", is_busy=True)
    fake_cameras.add_device(
        2, name="Covered", create_image=lambda count: create_noise_image(count) // 40, frame_rate_hz=30
    )
    report = run_cli("doctor", "--engine", "cpu").stdout
    assert re.search(r"0: Slow, 64x48 at [5-8] frames per second\n.*Add light", report)
    assert re.search(r"1: Busy, not available\n.*Close other programs", report)
    assert re.search(r"2: Covered, .* nearly black", report)
    assert re.search(r"Screens\n +1: .*\d+x\d+", report)
    assert not any(device.open_handle_count for device in fake_cameras.devices.values())


def test_doctor_fails_if_requested_tensorrt_is_missing():
    result = run_cli("doctor", "--engine", "tensorrt")
    assert result.exit_code
    assert "pip install" in result.stderr

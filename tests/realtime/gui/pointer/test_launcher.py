"""The arguments of `eyecontact pointer`."""

import pytest
from eyecontact.realtime.pointer.settings import PointerSettings, load_settings
from support.cli import run_cli_expecting_error
from support.fake_pointer import requires_xvfb
from support.media import create_noise_image, write_video


@pytest.fixture(autouse=True)
def x11_session(monkeypatch):
    monkeypatch.setenv("XDG_SESSION_TYPE", "x11")


def test_pointer_command_rejects_recording(tmp_path):
    video_path = write_video(tmp_path / "talk.mp4", [create_noise_image(0)] * 3)
    assert "is a recording" in run_cli_expecting_error("pointer", video_path)


@requires_xvfb
def test_pointer_command_does_not_save_invalid_options(home_directory, qapp):
    assert "is not a key" in run_cli_expecting_error("pointer", "--pause-key", "<nothing>", "--dwell", 2)
    assert not (home_directory / "pointer.json").exists()


@requires_xvfb
def test_pointer_command_saves_options_without_camera(home_directory, qapp):
    assert "camera" in run_cli_expecting_error("pointer", "--dwell", 1.5)
    assert load_settings(home_directory / "pointer.json") == PointerSettings(dwell_s=1.5)

"""A command that is terminated, or whose pipe closes, leaves only complete files."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.cli import run_cli, start_cli_process
from support.commands import EVALUATE, OUTPUT_PATH_BY_COMMAND, count_video_frames, read_working_directory
from support.media import create_noise_image, write_video

pytestmark = pytest.mark.usefixtures("working_directory")


@pytest.mark.parametrize("command", OUTPUT_PATH_BY_COMMAND)
def test_sigterm_during_save_changes_no_file(prepare_command, command, monkeypatch):
    args = prepare_command(command)
    expected_files = read_working_directory()
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert "Aborted" in run_cli(*args).stderr
    assert read_working_directory() == expected_files


@pytest.mark.parametrize(
    ("signal_name", "suffix", "max_lost_frame_count"),
    [("SIGKILL", "mp4", 80), ("SIGKILL", "mkv", 80), ("SIGHUP", "mov", 1)],
)
def test_killed_detect_leaves_complete_lines_and_playable_video(signal_name, suffix, max_lost_frame_count):
    write_video("long.mp4", [create_noise_image(index % 9) for index in range(5000)])
    jsonl_path = Path("eyes.jsonl")
    video_path = Path(f"drawn.{suffix}")
    with jsonl_path.open("w") as stdout:
        args = ["detect", "eyes", "long.mp4", "--draw", video_path]
        process = start_cli_process(
            args, stdout=stdout, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
        )
    while process.poll() is None and jsonl_path.read_text().count("\n") < 120:
        time.sleep(0.01)
    process.send_signal(getattr(signal, signal_name))
    _, stderr = process.communicate(timeout=30)
    assert "Traceback" not in stderr
    assert "Warning" not in stderr
    results = [json.loads(line) for line in jsonl_path.read_text().splitlines()]
    assert 120 <= len(results) < 5000
    assert count_video_frames(video_path) >= len(results) - max_lost_frame_count


def test_closed_pipe_ends_command_quietly_after_saving(prepare_command):
    process = start_cli_process(prepare_command(EVALUATE), stdout=subprocess.PIPE)
    process.stdout.close()
    _, stderr = process.communicate(timeout=60)
    assert "Error" not in stderr
    assert process.returncode == 1
    assert Path("figures/figures.json").exists()

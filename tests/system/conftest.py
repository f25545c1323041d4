"""Fixtures of the tests that run whole commands under injected failures."""

import json
import sys
from pathlib import Path

import pytest
from eyecontact.calibration import calibration_targets
from support.cli import run_cli
from support.commands import TRACK_KEYPOINTS
from support.gaze import SCREEN, SCREEN_CENTER_PX, create_fixation_pose
from support.media import create_noise_image, write_image, write_video
from support.synthetic_keypoints import (
    make_random_poses,
    write_keypoint_model,
    write_keypoint_project,
    write_motion_video,
)
from support.synthetic_recordings import write_recording


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """Change into an empty directory, and shorten the timeouts of live sources."""
    if sys.platform == "win32":
        pytest.skip("needs POSIX signals and resource limits")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("eyecontact.realtime.sources.live.RETRY_INTERVAL_S", 0.02)
    monkeypatch.setattr("eyecontact.realtime.sources.live.LiveSource.reconnect_timeout_s", 0.1)


@pytest.fixture
def prepare_command(working_directory, simulated_participant, profile_path):
    """Return a function that writes the input files which a command line names, and returns its arguments."""

    def render_fixation(target_px):
        return simulated_participant.render_frame(create_fixation_pose(target_px))

    def write_calibration_images():
        lines = ["frame,x,y\n"]
        for index, (x, y) in enumerate(calibration_targets(4, SCREEN)):
            write_image(Path(f"targets/{index}.png"), render_fixation((x, y)))
            lines.append(f"{index},{x},{y}\n")
        Path("targets.csv").write_text("".join(lines))

    def write_dataset():
        write_image(Path("dataset/a.png"), create_noise_image(0))
        record = {"source": "a.png", "objects": [{"box": [5, 5, 30, 30], "label": "hand"}]}
        Path("dataset/labels.jsonl").write_text(json.dumps(record))

    writers_by_substring = {
        "targets.csv": write_calibration_images,
        "dataset": write_dataset,
        "face.mp4": lambda: write_video("face.mp4", [render_fixation(SCREEN_CENTER_PX)] * 8),
        "study": lambda: write_recording(Path("study/a.csv"), [(1, SCREEN_CENTER_PX)], "0.5,marker,key\n"),
        "project": lambda: write_keypoint_project(Path("project"), make_random_poses(2)),
        "--model model": lambda: write_keypoint_model(Path("model")),
        "walk.mp4 --overwrite": lambda: run_cli(*TRACK_KEYPOINTS.split(), "walk.mp4"),
    }

    def write_inputs(command):
        write_motion_video("walk.mp4", 4)
        for substring, write_input in writers_by_substring.items():
            if substring in command:
                write_input()
        return command.split()

    return write_inputs

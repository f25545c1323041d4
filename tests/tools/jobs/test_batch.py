import csv
import json
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from distributed import Client
from eyecontact.calibration import save_profile
from support.cli import run_cli, run_cli_expecting_error
from support.gaze import SCREEN_CENTER_PX, create_fixation_pose
from support.media import write_video
from support.synthetic_keypoints import read_directory_contents, write_keypoint_model, write_motion_video


def test_gaze_batch_resumes_after_failed_videos(simulated_participant, profile, tmp_path):
    study_directory = tmp_path / "study"
    output_directory = tmp_path / "output"
    for name in ("p01", "p02"):
        (study_directory / name).mkdir(parents=True)
        image = simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX))
        write_video(study_directory / name / "talk.mp4", [image] * 4)
    save_profile(replace(profile, name="p01"), study_directory / "p01/profile.json")
    damaged_path = study_directory / "p01/bad.avi"
    damaged_path.write_bytes(b"no video")
    args = ("batch", "gaze", study_directory, "--out", output_directory, "--workers", 2)

    message = run_cli_expecting_error(*args)
    assert "2 videos failed" in message
    assert "bad.avi" in message
    assert "no profile.json" in message
    first_outputs = read_directory_contents(output_directory)
    assert sorted(path.name for path in first_outputs) == ["batch.json", "talk.mp4.csv", "talk.mp4.csv.json"]

    damaged_path.unlink()
    shutil.copy(study_directory / "p01/profile.json", study_directory / "p02")
    assert "profile of p01, not p02" in run_cli_expecting_error(*args)

    save_profile(replace(profile, name="p02"), study_directory / "p02/profile.json")
    assert run_cli(*args).exit_code == 0
    del first_outputs[output_directory / "batch.json"]
    assert first_outputs.items() <= read_directory_contents(output_directory).items()
    rows = csv.DictReader((output_directory / "p02/talk.mp4.csv").read_text().splitlines())
    assert [float(row["x"]) for row in rows] == pytest.approx([SCREEN_CENTER_PX[0]] * 4, abs=150)

    save_profile(replace(profile, name="profile"), study_directory / "p02/profile.json")
    assert "another video or profile" in run_cli_expecting_error(*args)
    assert "another kind" in run_cli_expecting_error("batch", "eyes", study_directory, "--out", output_directory)


def start_dask_process(working_directory, *args):
    command = [sys.executable, "-m", "dask", *args, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=working_directory)


def test_batch_on_cluster_completes_when_worker_is_killed(tmp_path):
    video_directory = tmp_path / "videos"
    output_directory = tmp_path / "output"
    video_directory.mkdir()
    first_video_path = write_motion_video(video_directory / "0.mp4", 400)
    for index in range(1, 6):
        shutil.copy(first_video_path, video_directory / f"{index}.mp4")
    with socket.create_server(("127.0.0.1", 0)) as port_probe:
        address = f"tcp://127.0.0.1:{port_probe.getsockname()[1]}"
    options = ["--model", write_keypoint_model(tmp_path / "model"), "--out", output_directory, "--scheduler", address]
    batch_command = [sys.executable, "-m", "eyecontact.tools.cli", "batch", "keypoints", video_directory, *options]
    worker_args = ("worker", address, "--host", "127.0.0.1", "--no-nanny", "--nthreads", "1")
    scheduler = start_dask_process(tmp_path, "scheduler", "--host", address)
    workers = [start_dask_process(tmp_path, *worker_args) for _ in range(2)]
    processes = [scheduler, *workers]
    try:
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        batch = subprocess.Popen(batch_command)
        processes.append(batch)
        while len(list(output_directory.glob(".*.jsonl.*.part"))) < 2:  # Wait until both workers are in a video.
            assert batch.poll() is None
            time.sleep(0.005)
        workers[0].kill()
        assert batch.wait(200) == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    expected_names = [*(f"{index}.mp4.jsonl" for index in range(6)), "batch.json"]
    assert sorted(path.name for path in output_directory.iterdir()) == expected_names
    for path in output_directory.glob("*.jsonl"):
        assert [json.loads(line)["frame"] for line in path.read_text().splitlines()] == list(range(400))

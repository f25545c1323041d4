"""No image of a person is written to disk, and no network connection is opened."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import CALIBRATE
from support.synthetic_keypoints import read_directory_contents

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="only strace sees what compiled libraries do")

STOP_PATH_BY_COMMAND = {
    f"{CALIBRATE} lab.json": None,
    "drift face.mp4 --at 800,450 --profile lab.json": None,
    "track face.mp4 --profile lab.json --headless --out file.csv": None,
    "calibrate --points 4 --dot-seconds 1.5 --profile live.json": "live.json",
    "track --profile live.json --out window.csv": "window.csv",
    "track --profile live.json --headless --out camera.csv": "camera.csv",
}
# Base64 data, or a list of as many numbers as an eye has pixels.
IMAGE_DATA_PATTERN = r"[\w+/=]{200}|(\d+,\s*){200}"


def trace_python(*args, directory):
    """Run Python under strace, and return its network socket calls and the paths that it opened for writing."""
    strace = ["strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=socket,?open,?creat,openat", "-o", "calls"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    import_paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment |= {"PYTHONPATH": os.pathsep.join(import_paths), "PYTHONDONTWRITEBYTECODE": "1"}
    subprocess.run([*strace, sys.executable, *args], cwd=directory, env=environment, check=True, timeout=240)
    trace = (directory / "calls").read_text()
    (directory / "calls").unlink()
    written_paths = {directory / name for name in re.findall(r'"([^"]+)", O_(?:WRONLY|RDWR)', trace)}
    return re.findall(r"socket\((?!AF_UNIX|AF_NETLINK)\w+", trace), written_paths


def test_trace_detects_socket_and_written_file(tmp_path):
    calls = trace_python("-c", "import socket; socket.socket(); open('written', 'w')", directory=tmp_path)
    assert calls == (["socket(AF_INET"], {tmp_path / "written"})


def test_gaze_commands_open_no_connection_and_write_no_image(prepare_command, tmp_path):
    prepare_command(" ".join(STOP_PATH_BY_COMMAND))
    input_paths = read_directory_contents(tmp_path).keys()
    args = ["-m", "support.simulated_session", json.dumps(STOP_PATH_BY_COMMAND)]
    socket_calls, written_paths = trace_python(*args, directory=tmp_path)
    assert socket_calls == []
    external_paths = {path for path in written_paths if not path.is_relative_to(tmp_path)}
    assert [path for path in external_paths if not {"dev", "fontconfig"} & {*path.parts}] == []
    written_paths.discard(tmp_path)  # filelock tests the file system with an unnamed file in the directory
    assert {path.suffix for path in written_paths - external_paths} == {".csv", ".lock", ".part"}
    contents = read_directory_contents(tmp_path)
    outputs = {path.name: content.decode() for path, content in contents.items() if path not in input_paths}
    recording_names = {f"{name}.csv{suffix}" for name in ("file", "window", "camera") for suffix in ("", ".json")}
    assert outputs.keys() == {"lab.json", "live.json", "last-profile.txt", *recording_names}
    for text in outputs.values():
        assert not re.search(IMAGE_DATA_PATTERN, text)

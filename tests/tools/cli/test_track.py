import csv
import signal
import subprocess
import sys
import time

import pytest
from support.cli import run_cli, run_cli_expecting_error
from support.gaze import SCREEN_CENTER_PX, create_fixation_pose
from support.media import create_noise_image, write_video


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def headless_args(profile_path):
    return "--headless", "--profile", profile_path


@pytest.fixture
def existing_output_path(tmp_path):
    path = tmp_path / "gaze.csv"
    path.write_text("existing")
    return path


def test_track_requires_overwrite_for_existing_output(gaze_video_path, headless_args, existing_output_path):
    message = run_cli_expecting_error("track", gaze_video_path, *headless_args, "--out", existing_output_path)
    assert "--overwrite" in message
    assert existing_output_path.read_text() == "existing"


def test_track_keeps_existing_output_if_source_fails(headless_args, existing_output_path, tmp_path):
    video_path = tmp_path / "empty.mp4"
    video_path.touch()
    message = run_cli_expecting_error("track", video_path, *headless_args, "--out", existing_output_path, "--overwrite")
    assert "empty" in message
    assert existing_output_path.read_text() == "existing"


def test_track_replaces_output_with_overwrite(gaze_video_path, headless_args, existing_output_path):
    result = run_cli("track", gaze_video_path, *headless_args, "--out", existing_output_path, "--overwrite")
    assert result.exit_code == 0
    assert len(read_rows(existing_output_path)) == 5


def test_track_rejects_invalid_output_paths(gaze_video_path, headless_args, profile_path, tmp_path):
    expected_messages = {
        gaze_video_path / "gaze.csv": "cannot be written",
        tmp_path: "cannot be written",
        gaze_video_path: "also an input",
        profile_path: "also an input",
        profile_path.with_suffix(""): "is not the metadata of a recording",
    }
    for output_path, expected_message in expected_messages.items():
        message = run_cli_expecting_error("track", gaze_video_path, *headless_args, "--overwrite", "--out", output_path)
        assert expected_message in message


def test_track_keeps_rows_of_truncated_video(simulated_participant, headless_args, tmp_path):
    images = [simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX)) for _ in range(40)]
    video_path = write_video(tmp_path / "truncated.mkv", images)
    video_path.write_bytes(video_path.read_bytes()[: video_path.stat().st_size // 2])
    message = run_cli_expecting_error("track", video_path, *headless_args, "--out", tmp_path / "gaze.csv")
    assert f"ended early, after {len(read_rows(tmp_path / 'gaze.csv'))} frames" in message


@pytest.mark.parametrize(
    ("args", "expected_message"), [(("--screen", "1920x1080"), "not 1920x1080"), (("--method", "hough"), "not hough")]
)
def test_track_rejects_profile_of_other_setup(gaze_video_path, headless_args, args, expected_message):
    assert expected_message in run_cli_expecting_error("track", gaze_video_path, *headless_args, *args)


def test_track_rejects_damaged_profile(gaze_video_path, headless_args, profile_path):
    profile_path.write_bytes(profile_path.read_bytes()[:500])
    assert "damaged" in run_cli_expecting_error("track", gaze_video_path, *headless_args)


def test_track_headless_requires_profile(gaze_video_path):
    assert "no profile yet" in run_cli_expecting_error("track", gaze_video_path, "--headless")


def test_track_reports_head_out_of_range(simulated_participant, headless_args, tmp_path, caplog):
    poses = [
        create_fixation_pose(SCREEN_CENTER_PX),
        create_fixation_pose(SCREEN_CENTER_PX, eye_closure=1),
        create_fixation_pose(SCREEN_CENTER_PX, head_mm=(10, 25, 750)),
    ]
    video_path = write_video(tmp_path / "distant.mp4", [simulated_participant.render_frame(pose) for pose in poses])
    rows = csv.DictReader(run_cli("track", video_path, *headless_args).stdout.splitlines())
    assert [row["in_range"] for row in rows] == ["1", "", "0"]
    assert "In 1 of them the head was out" in caplog.text


def test_track_headless_imports_neither_qt_nor_pytorch(gaze_video_path, headless_args):
    script = "import sys; from eyecontact.tools.cli import main; main(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, "track", gaze_video_path, *headless_args]
    module_names = set(subprocess.check_output(command, text=True).split())
    assert "onnxruntime" in module_names
    assert not module_names & {"PySide6", "pyqtgraph", "torch"}


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_track_completes_last_row_when_interrupted(headless_args, tmp_path, signal_number):
    frame_count = 5000
    video_path = write_video(tmp_path / "long.mp4", [create_noise_image(0)] * frame_count)
    output_path = tmp_path / "gaze.csv"
    process = subprocess.Popen(
        [sys.executable, "-m", "eyecontact.tools.cli", "track", video_path, *headless_args, "--out", output_path],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore it
    )
    while process.poll() is None and (not output_path.exists() or output_path.stat().st_size < 500):
        time.sleep(0.01)
    process.send_signal(signal_number)
    _, stderr = process.communicate(timeout=20)
    assert "Traceback" not in stderr
    assert 0 < len(read_rows(output_path)) < frame_count
    assert output_path.read_text().endswith("no_face,,,,,0.00,0\n")


def test_script_exits_cleanly_without_closing_track_generator(profile_path, simulated_participant, tmp_path):
    image = simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX))
    video_path = write_video(tmp_path / "long.mp4", [image] * 60)
    script = "import sys; from eyecontact.realtime import track; samples = track(*sys.argv[1:]); next(samples)"
    assert subprocess.run([sys.executable, "-c", script, video_path, profile_path]).returncode == 0

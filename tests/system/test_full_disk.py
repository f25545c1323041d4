"""A failed write names its file, and leaves existing files intact."""

import errno
import json
import os
from pathlib import Path

import pytest
from eyecontact.engines.common.atomic_files import write_atomically
from eyecontact.realtime import OutputError, Recording, track_frames
from eyecontact.realtime.gaze.event_tables import EventTables
from eyecontact.tools.jobs.batch import BatchConfig, process_video
from support.cli import run_cli, run_cli_expecting_error, start_cli_process
from support.commands import EVALUATE, OUTPUT_PATH_BY_COMMAND, TRACK_KEYPOINTS, TRACK_VIDEO, read_working_directory
from support.fault_injection import limit_file_size
from support.synthetic_keypoints import read_directory_contents, write_motion_video

pytestmark = pytest.mark.usefixtures("working_directory")
FILE_TOO_LARGE = os.strerror(errno.EFBIG)


@pytest.mark.parametrize("command", OUTPUT_PATH_BY_COMMAND)
def test_command_names_output_and_changes_no_file(prepare_command, command):
    args = prepare_command(command)
    expected_files = read_working_directory()
    with limit_file_size(50):
        message = run_cli_expecting_error(*args)
    assert OUTPUT_PATH_BY_COMMAND[command] in message
    assert FILE_TOO_LARGE in message
    assert ".part" not in message
    assert read_working_directory() == expected_files


def test_evaluate_saves_no_partial_report(prepare_command):
    args = prepare_command(EVALUATE)
    with limit_file_size(5000):
        assert ".png" in run_cli_expecting_error(*args)
    assert not read_directory_contents(Path("figures"))


def test_recording_keeps_only_complete_rows(prepare_command):
    prepare_command(TRACK_VIDEO)
    result = list(track_frames("face.mp4", "person.json"))[-1]
    with Recording("gaze.csv") as recording:
        recording.write(result)
        with limit_file_size(1000), pytest.raises(OutputError, match=r"gaze\.csv.*full.*rows so far are kept"):
            for _ in range(99):
                recording.write(result)
        recording.write(result)
    _, *rows = Path("gaze.csv").read_text().splitlines()
    assert rows == [rows[0]] * recording.row_count


def test_marker_table_recovers_after_failed_write():
    tables = EventTables(Path("gaze.csv"))
    with limit_file_size(10), pytest.raises(OSError, match=r"gaze\.markers\.csv"):
        tables.append_row("markers", (1, "marker", "lost"))
    tables.append_row("markers", (2, "marker", "kept"))
    tables.close()
    header, row = Path("gaze.markers.csv").read_text().splitlines()
    assert header.startswith("time_s,")
    assert row.startswith("2,marker,kept")


@pytest.fixture
def truncated_tracking_args(prepare_command):
    """Return the arguments of a `keypoints track` command whose first run has filled the disk."""
    args = prepare_command(f"{TRACK_KEYPOINTS} walk.mp4")
    write_motion_video("walk.mp4", 20)
    with limit_file_size(600):
        assert "walk.csv: the disk is full" in run_cli_expecting_error(*args)
    return args


def test_measure_warns_about_truncated_tracks(truncated_tracking_args, caplog):
    assert run_cli("keypoints", "measure", "tracks/walk.csv").exit_code == 0
    assert "cut short" in caplog.text


def test_truncated_tracks_are_replaced_by_next_run(truncated_tracking_args):
    assert run_cli(*truncated_tracking_args).exit_code == 0
    assert json.loads(Path("tracks/walk.json").read_text())["frames"] == 20


def test_truncated_hdf5_file_is_removed(prepare_command):
    args = prepare_command(f"{TRACK_KEYPOINTS} walk.mp4 --hdf5")
    with limit_file_size(9000):
        assert "walk.h5" in run_cli_expecting_error(*args)
    assert not Path("tracks/walk.h5").exists()


@pytest.mark.parametrize("kind", ["gaze", "eyes"])
def test_batch_keeps_partial_result_until_retry_succeeds(prepare_command, profile_path, tmp_path, kind):
    prepare_command(TRACK_VIDEO)
    config = BatchConfig(kind, tmp_path, {"profile": profile_path} if kind == "gaze" else {})
    result_path = Path("out/result")
    partial_path = Path("out/result.partial")
    write_atomically(partial_path, b"the result of a damaged copy")
    with limit_file_size(500):
        message = process_video(config, tmp_path / "face.mp4", result_path)
    assert message.startswith(f"{result_path} cannot be made ({FILE_TOO_LARGE})")
    assert list(read_directory_contents(Path("out"))) == [partial_path]
    assert process_video(config, tmp_path / "face.mp4", result_path) is None
    assert result_path.exists()
    assert not partial_path.exists()


def test_engine_build_leaves_no_file(fake_gpu, caplog):
    with limit_file_size(10):
        assert "not saved" in run_cli_expecting_error("engines", "build", "--out", "plans")
    assert FILE_TOO_LARGE in caplog.text
    assert not read_directory_contents(Path("plans"))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_error_names_standard_output(prepare_command):
    with Path("/dev/full").open("w") as full_device:
        process = start_cli_process(prepare_command(TRACK_VIDEO), stdout=full_device)
    _, stderr = process.communicate(timeout=60)
    assert stderr.splitlines()[-1].startswith("Error: Standard output: No space")
    assert process.returncode == 1

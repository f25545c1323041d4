"""An existing output is replaced only by a complete one, and never while another run writes it."""

import errno
import os
import threading
import warnings
from contextlib import chdir, closing, suppress
from pathlib import Path

import pytest
from eyecontact.realtime import OutputError, Recording, open_source, track_frames
from eyecontact.realtime.gaze.config import TrackerConfig
from eyecontact.realtime.gaze.session import GazeSession
from eyecontact.realtime.simulation import SimulatedCamera
from eyecontact.realtime.sinks.output_lock import get_lock_path, lock_output
from support.cli import run_cli, run_cli_expecting_error
from support.commands import TRACK_KEYPOINTS, TRACK_VIDEO, read_working_directory
from support.fault_injection import limit_file_size
from support.media import create_noise_image, write_video
from support.synthetic_keypoints import write_motion_video

pytestmark = pytest.mark.usefixtures("working_directory")


@pytest.fixture
def live_result(simulated_participant, profile):
    with closing(track_frames(SimulatedCamera(simulated_participant), profile)) as results:
        return next(results)


@pytest.fixture
def old_files(live_result):
    """Write gaze.csv with one row, markers and areas, and return the files of the working directory."""
    with Recording("gaze.csv") as recording:
        recording.write(live_result)
        recording.start_trial("old", areas={"face": (0, 0, 9, 9)})
    return read_working_directory()


def count_rows(path):
    return len(Path(path).read_text().splitlines()) - 1


def list_recording_files():
    return sorted(path.name for path in Path().iterdir() if "gaze" in path.name or path.name.startswith("."))


def test_truncated_video_keeps_old_recording_and_new_rows(old_files, profile_path, caplog):
    video_path = Path(write_video("truncated.mkv", [create_noise_image(index) for index in range(40)]))
    os.truncate(video_path, video_path.stat().st_size // 2)
    args = ("track", video_path, "--headless", "--profile", profile_path, "--out", "gaze.csv", "--overwrite")
    for staged_name in ("gaze.incomplete.csv", "gaze.incomplete-2.csv"):
        message = run_cli_expecting_error(*args)
        assert f"after {count_rows(staged_name)} frames" in message
        assert staged_name in caplog.text
    assert old_files.items() <= read_working_directory().items()


def test_old_recording_is_intact_until_close(old_files, live_result):
    with Recording("gaze.csv", overwrite=True) as recording:
        recording.write(live_result)
        recording.mark("new")
        assert old_files.items() <= read_working_directory().items()
        assert count_rows("gaze.incomplete.csv") == 1
    assert "new" in Path("gaze.markers.csv").read_text()
    assert list_recording_files() == ["gaze.csv", "gaze.csv.json", "gaze.markers.csv"]


@pytest.mark.parametrize(("error_type", "expected_row_count"), [(KeyboardInterrupt, 2), (RuntimeError, 1)])
def test_only_interrupt_completes_live_recording(old_files, live_result, error_type, expected_row_count):
    with suppress(error_type), Recording("gaze.csv", overwrite=True) as recording:
        recording.write(live_result)
        recording.write(live_result)
        raise error_type
    assert count_rows("gaze.csv") == expected_row_count
    assert count_rows(recording.path) == 2


@pytest.mark.parametrize("is_live", [True, False])
def test_stopped_session_replaces_recording_only_if_live(
    old_files, prepare_command, simulated_participant, profile, is_live
):
    prepare_command(TRACK_VIDEO)
    source = SimulatedCamera(simulated_participant) if is_live else open_source("face.mp4")
    session = GazeSession(TrackerConfig(source=source), recording=Recording("gaze.csv", overwrite=True))
    session.set_profile(profile)
    with closing(session.iter_results()) as results:
        next(results)
        next(results)
    assert count_rows("gaze.csv") == (2 if is_live else 1)


def test_background_session_replaces_recording_at_end_of_video(old_files, prepare_command, profile):
    prepare_command(TRACK_VIDEO)
    ended = threading.Event()
    recording = Recording("gaze.csv", overwrite=True)
    session = GazeSession(TrackerConfig(source="face.mp4"), on_end=lambda _: ended.set(), recording=recording)
    session.set_profile(profile)
    session.start()
    assert ended.wait(30)
    session.stop()
    assert count_rows("gaze.csv") == recording.row_count > 1
    assert list_recording_files() == ["gaze.csv", "gaze.csv.json"]


def test_failed_rename_restores_both_recordings(old_files, live_result, monkeypatch):
    replace = os.replace

    def replace_except_metadata(source_path, destination_path):
        if Path(source_path).name == "gaze.incomplete.csv.json":
            raise OSError(errno.EIO, "Input/output error")
        replace(source_path, destination_path)

    monkeypatch.setattr(os, "replace", replace_except_metadata)
    with pytest.raises(OutputError, match=r"gaze\.csv"), Recording("gaze.csv", overwrite=True) as recording:
        recording.write(live_result)
    assert old_files.items() <= read_working_directory().items()
    assert count_rows("gaze.incomplete.csv") == 1


def test_unclosed_recording_reports_staged_path(old_files, live_result, caplog):
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        Recording("gaze.csv", overwrite=True).write(live_result)
    assert "gaze.incomplete.csv" in caplog.text
    assert old_files.items() <= read_working_directory().items()


def test_changed_working_directory_does_not_redirect_replacement(old_files, live_result):
    other_path = Path("other/gaze.csv")
    other_path.parent.mkdir()
    other_path.write_text("unrelated")
    recording = Recording("gaze.csv", overwrite=True)
    recording.write(live_result)
    recording.write(live_result)
    with chdir("other"):
        recording.close()
    assert other_path.read_text() == "unrelated"
    assert count_rows("gaze.csv") == 2


@pytest.mark.filterwarnings("ignore:flock not supported")
@pytest.mark.parametrize("error_number", [errno.ENOLCK, errno.ENOTSUP, errno.ENOSYS])
def test_recording_is_replaced_on_file_system_without_locking(old_files, live_result, monkeypatch, error_number):
    def raise_lock_error(*_):
        raise OSError(error_number, os.strerror(error_number))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", raise_lock_error)
    with Recording("gaze.csv", overwrite=True) as recording:
        recording.write(live_result)
    assert list_recording_files() == ["gaze.csv", "gaze.csv.json"]


def test_full_disk_keeps_old_tracks(prepare_command):
    args = prepare_command(f"{TRACK_KEYPOINTS} walk.mp4 --overwrite")
    write_motion_video("walk.mp4", 20)
    expected_files = read_working_directory()
    with limit_file_size(600):
        assert "the disk is full" in run_cli_expecting_error(*args)
    assert expected_files.items() <= read_working_directory().items()
    assert count_rows("tracks/walk.incomplete.tracks/walk.frames.csv") > 0


def test_recording_in_use_is_refused(live_result):
    Path("link.csv").symlink_to("gaze.csv")
    earlier_recording = Recording("gaze.csv", overwrite=True)
    with Recording("gaze.csv") as recording:
        recording.write(live_result)
        with pytest.raises(OutputError, match="another run"):
            Recording("link.csv", overwrite=True)
        with pytest.raises(OutputError, match="another run"):
            earlier_recording.write(live_result)
        recording.write(live_result)
    assert count_rows("gaze.csv") == 2


@pytest.mark.parametrize(
    ("command", "output_name"),
    [
        (f"{TRACK_VIDEO} --out gaze.csv --overwrite", "gaze.csv"),
        (f"{TRACK_KEYPOINTS} walk.mp4 --overwrite", "tracks/walk.csv"),
        ("detect eyes face.mp4 --draw drawn.mp4", "drawn.mp4"),
    ],
)
def test_command_is_refused_by_held_lock_but_not_by_stale_lock(prepare_command, command, output_name):
    args = prepare_command(command)
    with lock_output(Path(output_name)):
        assert f"{output_name} is being written by another run" in run_cli_expecting_error(*args)
    get_lock_path(Path(output_name)).touch()
    assert run_cli(*args).exit_code == 0
    assert [path for pattern in ("*.lock", "*.part", "*incomplete*") for path in Path().rglob(pattern)] == []

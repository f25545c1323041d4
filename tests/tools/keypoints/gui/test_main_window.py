import signal
import subprocess
import sys

import pytest
from eyecontact.realtime import open_source
from eyecontact.realtime.gui.application import start_application
from eyecontact.realtime.gui.detection_window import DetectionWindow
from eyecontact.realtime.keypoints.tracker import KeypointTrackerFactory
from eyecontact.tools.datasets import LabelError
from eyecontact.tools.keypoints.arena import load_arena
from eyecontact.tools.keypoints.project import NOT_VISIBLE
from PySide6.QtWidgets import QFileDialog
from support.keypoint_gui import TASK_TIMEOUT_MS, click_canvas, press_keys, submit_dialog
from support.synthetic_keypoints import (
    KEYPOINT_NAMES,
    make_pose,
    make_random_poses,
    read_directory_contents,
    read_saved_labels,
    render_poses,
    write_deeplabcut_project,
    write_keypoint_model,
    write_keypoint_project,
    write_motion_video,
)

LABEL_AND_CRASH_SCRIPT = f"""
import os, pathlib, sys
from eyecontact.realtime.gui.application import start_application
start_application()
from eyecontact.tools.keypoints.gui.main_window import KeypointWindow
window = KeypointWindow()
window.open_project(pathlib.Path(sys.argv[1])).labeling_view.canvas.clicked.emit((5.0, 6.0), None)
os.kill(os.getpid(), {int(getattr(signal, "SIGKILL", signal.SIGTERM))})
"""


def test_window_locks_project_until_closed(open_window, tmp_path):
    directory = write_keypoint_project(tmp_path / "project", make_random_poses(1), 0)
    first_window = open_window(directory)
    with pytest.raises(LabelError, match="another window"):
        open_window(directory)
    first_window.close()
    assert open_window(directory).page is not None


def test_killed_window_keeps_labels_and_releases_lock(open_window, tmp_path):
    directory = write_keypoint_project(tmp_path / "project", make_random_poses(1), 0)
    assert subprocess.run([sys.executable, "-c", LABEL_AND_CRASH_SCRIPT, directory]).returncode
    assert open_window(directory).page.project.frames[0].labels == {"head": (5, 6)}


def test_window_edits_external_project_only_as_copy(open_window, tmp_path):
    poses = make_random_poses(2)
    directory = tmp_path / "external"
    write_deeplabcut_project(directory, poses)
    original_contents = read_directory_contents(directory)
    window = open_window(directory)
    press_keys(window, "U")
    assert "never changed" in window.page.notice_label.text()
    assert len(window.page.labeling_view.canvas.handles) == 3

    press_keys(window, "C")
    submit_dialog(window.dialog)
    press_keys(window, "U")
    assert read_saved_labels(tmp_path / "external-eyecontact")[0] == poses[0] | {"head": NOT_VISIBLE}
    assert read_directory_contents(directory) == original_contents


def test_window_runs_workflow_from_moved_video_to_measured_tracks(open_window, qtbot, tmp_path, monkeypatch):
    def run_action(key):
        press_keys(window, key)
        qtbot.waitUntil(lambda: window.page.task_runner.active_task is None, timeout=TASK_TIMEOUT_MS)
        return window.page.notice_label.text()

    video_path = write_motion_video(tmp_path / "walk.mp4")
    directory = tmp_path / "project"
    window = open_window()
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(video_path)], ""))
    press_keys(window, "V")
    submit_dialog(window.dialog, directory, "head, head")
    assert "names two points" in window.dialog.error_label.text()
    submit_dialog(window.dialog, directory, ", ".join(KEYPOINT_NAMES), "head:tail", "", 3)
    assert "Picked 3" in run_action("0")
    assert "train (T)" in run_action("K")

    write_keypoint_model(directory / "models/model-1")
    moved_path = video_path.rename(tmp_path / "moved.mp4")
    other_path = write_motion_video(tmp_path / "other.mp4", 2)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(other_path), ""))
    assert "not the same" in run_action("R")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(moved_path), ""))
    assert "least sure" in run_action("R")
    assert len(window.page.labeling_view.current_frame.proposals) == 3

    press_keys(window, "S")
    arena_window = window.page.arena_window
    press_keys(arena_window)
    for position in ((20, 20), (220, 20)):
        click_canvas(arena_window.canvas, position)
    submit_dialog(arena_window.dialog, "0")
    submit_dialog(arena_window.dialog, "0,5", "m")
    for position in ((1, 1), (300, 1), (150, 230)):
        click_canvas(arena_window.canvas, position)
    press_keys(arena_window, "Return")
    submit_dialog(arena_window.dialog, "nest")
    press_keys(arena_window, "Q")
    assert load_arena(directory / "arena.json").units_per_pixel == pytest.approx(0.5 / 200, rel=0.01)

    assert "tracks" in run_action("K")
    assert "distance_m,speed_m_s,in_nest_s" in (directory / "tracks/model-1/walk.measures.csv").read_text()


def test_detection_window_counts_live_keypoints(fake_cameras, qtbot, tmp_path):
    fake_cameras.add_device(create_image=lambda count: render_poses(make_pose(100 + count % 50, 100)), frame_rate_hz=30)
    start_application()
    tracker_factory = KeypointTrackerFactory(write_keypoint_model(tmp_path / "model"), engine="cpu")
    window = DetectionWindow(open_source(0), tracker_factory, "model")
    qtbot.addWidget(window)
    qtbot.waitUntil(lambda: window.count_label.text() == "Points: 3 of 3", timeout=TASK_TIMEOUT_MS)

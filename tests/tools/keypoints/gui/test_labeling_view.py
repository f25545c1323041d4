import pytest
from eyecontact.tools.keypoints.gui import project_page, tasks
from eyecontact.tools.keypoints.project import DELETED, NOT_VISIBLE
from eyecontact.tools.keypoints.project_loader import open_project
from PySide6.QtCore import Qt
from support.keypoint_gui import click_canvas, drag_on_canvas, press_keys
from support.synthetic_keypoints import make_pose, make_random_poses, read_saved_labels, write_keypoint_project


def approximate_labels(labels):
    return {name: label if isinstance(label, str) else pytest.approx(label, abs=0.5) for name, label in labels.items()}


def test_labeling_view_saves_every_action_immediately(open_window, tmp_path):
    directory = write_keypoint_project(tmp_path / "project", make_random_poses(2), 0)
    window = open_window(directory)
    canvas = window.page.labeling_view.canvas
    click_canvas(canvas, (50, 60))
    press_keys(window, "U")
    click_canvas(canvas, (51, 60))  # This is on the first keypoint's handle.
    click_canvas(canvas, (200, 200))  # Every keypoint is labeled, so this moves none.
    expected = {"head": (50, 60), "left": NOT_VISIBLE, "tail": (51, 60)}
    assert read_saved_labels(directory)[0] == approximate_labels(expected)

    drag_on_canvas(canvas, (51, 60), (120, 90))
    press_keys(window, "Shift+Right", "+", "+")
    assert read_saved_labels(directory)[0]["tail"] == pytest.approx((121, 90), abs=0.5)
    drag_on_canvas(canvas, (121, 90), (125.3, 92.7))
    assert read_saved_labels(directory)[0]["tail"] == pytest.approx((125.3, 92.7), abs=0.15)

    press_keys(window, "0")
    click_canvas(canvas, (50, 60), Qt.MouseButton.RightButton)
    assert read_saved_labels(directory)[0]["head"] == DELETED

    press_keys(window, "Return", "Down", "Del", "Ctrl+Z", "Ctrl+Z")
    first_labels, second_labels = read_saved_labels(directory)
    assert window.page.labeling_view.frame_index == 0
    assert first_labels["head"] == pytest.approx((50, 60), abs=0.5)
    assert second_labels == {}

    press_keys(window, "Ctrl+Y", "Ctrl+Y")
    first_labels, second_labels = read_saved_labels(directory)
    assert first_labels["head"] == DELETED
    assert second_labels == {"left": DELETED}


def test_prelabeling_starts_after_ten_frames_and_changes_no_label(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(project_page, "require_torch", lambda: None)
    poses = make_random_poses(13)
    directory = write_keypoint_project(tmp_path / "project", poses, 9)
    window = open_window(directory, assist=True)
    start_calls = []
    monkeypatch.setattr(window.page.task_runner, "start", lambda *args: start_calls.append(args))
    press_keys(window, "U", "U")
    assert not start_calls

    press_keys(window, "U", "Return", "Del", "Right")
    ((task, (project,), on_result),) = start_calls
    assert task is tasks.run_prelabeling
    proposed_pose = make_pose(100, 100)
    on_result({frame.image_path: proposed_pose for frame in project.frames})
    assert [handle.is_proposal for handle in window.page.labeling_view.canvas.handles] == [True] * 3
    assert not open_project(directory).frames[11].is_labeled
    window.close()

    window = open_window(directory)
    drag_on_canvas(window.page.labeling_view.canvas, proposed_pose["tail"], (30, 30))
    press_keys(window, "Return")
    saved_labels = read_saved_labels(directory)
    assert saved_labels[:9] == poses[:9]
    assert saved_labels[10] == approximate_labels({"head": DELETED, "left": proposed_pose["left"], "tail": (30, 30)})

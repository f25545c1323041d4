from eyecontact.tools.keypoints.project_loader import open_project
from support.keypoint_gui import press_keys, submit_dialog
from support.synthetic_keypoints import make_random_poses, write_keypoint_project


def raise_disk_full(*args):
    raise OSError("No space left on device")


def test_points_dialog_saves_and_displays_skeleton(open_window, tmp_path):
    directory = write_keypoint_project(tmp_path / "project", make_random_poses(1), 0)
    window = open_window(directory)
    press_keys(window, "Up", "E")  # The selected keypoint is the last, which is then removed.
    submit_dialog(window.page.dialog, "head, left", "")
    assert open_project(directory).skeleton.points == ("head", "left")
    assert window.page.labeling_view.keypoint_list.count() == 2


def test_points_dialog_leaves_project_unchanged_when_saving_fails(open_window, tmp_path, monkeypatch):
    directory = write_keypoint_project(tmp_path / "project", make_random_poses(1))
    window = open_window(directory)
    press_keys(window, "E")
    monkeypatch.setattr("eyecontact.tools.keypoints.project_store.save_json", raise_disk_full)
    submit_dialog(window.page.dialog, "snout, left, tail", "")
    assert "No space left" in window.page.dialog.error_label.text()
    assert window.page.project == open_project(directory)
    assert window.page.labeling_view.keypoint_list.item(0).text().startswith("head")

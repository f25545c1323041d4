import copy

import pytest
from eyecontact.realtime.keypoints.skeleton import Skeleton
from eyecontact.tools.keypoints.editor import LabelEditor
from eyecontact.tools.keypoints.project import DELETED, NOT_VISIBLE
from eyecontact.tools.keypoints.project_loader import open_project
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.synthetic_keypoints import (
    KEYPOINT_NAMES,
    make_pose,
    make_random_poses,
    read_saved_labels,
    write_keypoint_project,
)

LABELS = st.sampled_from([NOT_VISIBLE, DELETED, (1.5, 2.0), (30.0, 4.0)])
EDITS = st.tuples(st.integers(0, 1), st.sampled_from(KEYPOINT_NAMES), LABELS)
ACTIONS = st.sampled_from(["undo", "redo", "propose"]) | EDITS


def raise_disk_full(project):
    raise OSError("No space left on device")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ACTIONS, max_size=12))
def test_label_editor_saves_every_action_and_keeps_proposals_off_labels(tmp_path_factory, actions):
    project = open_project(write_keypoint_project(tmp_path_factory.mktemp("project"), make_random_poses(2), 0))
    editor = LabelEditor(project)
    history = [[{}, {}]]
    history_index = 0
    for action in actions:
        match action:
            case "propose":
                project.set_proposals({image_path: make_pose(9, 9) for image_path in project.image_paths})
            case "undo":
                editor.undo_edit()
                history_index = max(history_index - 1, 0)
            case "redo":
                editor.redo_edit()
                history_index = min(history_index + 1, len(history) - 1)
            case (frame_index, name, label):
                editor.set_labels(project.frames[frame_index], {name: label})
                expected = list(history[history_index])
                expected[frame_index] = expected[frame_index] | {name: label}
                if expected != history[history_index]:
                    history_index += 1
                    history[history_index:] = [expected]
        assert read_saved_labels(project.directory) == history[history_index]
        assert not any(frame.labels.keys() & frame.proposals for frame in project.frames)


def test_label_editor_rolls_back_edit_when_saving_fails(tmp_path, monkeypatch):
    project = open_project(write_keypoint_project(tmp_path / "project", make_random_poses(1), 0))
    monkeypatch.setattr("eyecontact.tools.keypoints.editor.save_project", raise_disk_full)
    with pytest.raises(OSError):
        LabelEditor(project).set_labels(project.frames[0], {"head": NOT_VISIBLE})
    assert not project.labeled_frames


@pytest.mark.parametrize("names", [("snout", "left", "tail"), ("head",)], ids=["renamed", "removed"])
def test_label_editor_rolls_back_skeleton_when_saving_fails(tmp_path, monkeypatch, names):
    project = open_project(write_keypoint_project(tmp_path / "project", make_random_poses(1), 0))
    project.frames[0].labels = {"head": (1.5, 2.0), "left": NOT_VISIBLE}
    project.frames[0].proposals = {"tail": (30.0, 4.0)}
    expected = copy.deepcopy(project)
    monkeypatch.setattr("eyecontact.tools.keypoints.editor.save_project", raise_disk_full)
    with pytest.raises(OSError):
        LabelEditor(project).set_skeleton(Skeleton(names))
    assert project == expected


def test_label_editor_keeps_renamed_label_on_undo(tmp_path):
    project = open_project(write_keypoint_project(tmp_path / "project", make_random_poses(1), 0))
    editor = LabelEditor(project)
    editor.set_labels(project.frames[0], {"head": (1.5, 2.0)})
    editor.set_labels(project.frames[0], {"left": NOT_VISIBLE})
    editor.set_skeleton(Skeleton(("snout", "left", "tail")))
    editor.undo_edit()
    assert read_saved_labels(project.directory)[0]["snout"] == (1.5, 2.0)

import shutil

import pytest
from eyecontact.tools.keypoints.dataset import load_samples
from eyecontact.tools.keypoints.editor import LabelEditor
from eyecontact.tools.keypoints.project import DELETED
from eyecontact.tools.keypoints.project_loader import open_project
from pycocotools.coco import COCO
from support.cli import run_cli, run_cli_expecting_error
from support.synthetic_keypoints import (
    KEYPOINT_NAMES,
    PARTIAL_POSE_LABELS,
    PARTIAL_POSES,
    read_directory_contents,
    read_saved_labels,
    write_deeplabcut_project,
    write_keypoint_model,
)

CONFIG = "bodyparts: [head, left, tail, no]\nskeleton: [[head, tail], [bodypart1, bodypart2]]"


@pytest.fixture
def external_directory(tmp_path):
    write_deeplabcut_project(tmp_path / "external", PARTIAL_POSES, config=CONFIG)
    return tmp_path / "external"


def test_commands_never_modify_external_project(external_directory, tmp_path):
    original_contents = read_directory_contents(external_directory)
    model_option = ("--model", write_keypoint_model(tmp_path / "model"))
    run_cli("keypoints", "import", external_directory, tmp_path / "copy")
    assert run_cli("keypoints", "evaluate", external_directory, *model_option).exit_code == 0
    assert "import" in run_cli_expecting_error("keypoints", "review", external_directory, *model_option)
    assert "exists already" in run_cli_expecting_error("keypoints", "import", tmp_path / "copy", external_directory)
    assert read_directory_contents(external_directory) == original_contents


def test_import_project_copies_skeleton_without_template_edges(external_directory, tmp_path):
    run_cli("keypoints", "import", external_directory, tmp_path / "copy")
    skeleton = open_project(tmp_path / "copy").skeleton
    assert skeleton.points == (*KEYPOINT_NAMES, "no")
    assert skeleton.edges == (("head", "tail"),)


def test_import_project_copies_images_and_keeps_existing_labels(external_directory, tmp_path):
    directory = tmp_path / "copy"
    run_cli("keypoints", "import", external_directory, directory)
    project = open_project(directory)
    LabelEditor(project).set_labels(project.frames[0], {"head": DELETED})
    run_cli("keypoints", "import", external_directory, directory)
    shutil.rmtree(external_directory)
    assert read_saved_labels(directory) == [PARTIAL_POSES[0] | {"head": DELETED}, *PARTIAL_POSE_LABELS[1:]]
    assert len(load_samples(open_project(directory))) == 2


@pytest.mark.parametrize("format_name", ["coco", "deeplabcut"])
def test_export_project_round_trips_labels(tmp_path, format_name):
    write_deeplabcut_project(tmp_path / "external", PARTIAL_POSES)
    run_cli("keypoints", "export", tmp_path / "external", "--out", tmp_path / "export", "--format", format_name)
    assert read_saved_labels(tmp_path / "export") == PARTIAL_POSE_LABELS[:2]


@pytest.mark.parametrize("format_name", ["coco", "deeplabcut"])
def test_export_project_rejects_existing_directory(external_directory, tmp_path, format_name):
    args = ("keypoints", "export", external_directory, "--out", tmp_path / "export")
    run_cli(*args, "--format", format_name)
    assert "exists already" in run_cli_expecting_error(*args)


def test_export_project_writes_coco_coordinates_from_image_corner(tmp_path):
    write_deeplabcut_project(tmp_path / "external", PARTIAL_POSES)
    run_cli("keypoints", "export", tmp_path / "external", "--out", tmp_path / "export", "--format", "coco")
    assert COCO(tmp_path / "export/keypoints.json").anns[2]["keypoints"] == [9.625, 30.5, 2, 0, 0, 0, 0, 0, 0]

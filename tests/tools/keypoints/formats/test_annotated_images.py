import json

import pytest
from eyecontact.tools.datasets import LabelError
from eyecontact.tools.keypoints.import_export import import_project
from eyecontact.tools.keypoints.project import NOT_VISIBLE
from eyecontact.tools.keypoints.project_loader import open_project
from support.synthetic_detections import (
    make_tile,
    write_coco,
    write_cvat,
    write_label_studio,
    write_labelme,
    write_text,
    write_yolo,
    write_yolo_pose,
)

TILE = make_tile("blue", 20, 20, point_fraction=(0.5, 0.3))
SCENES = {"a": [TILE]}


@pytest.mark.parametrize(
    ("write_dataset", "file_name"),
    [
        (write_yolo_pose, "data.yaml"),
        (write_labelme, "a.json"),
        (write_cvat, "default.xml"),
        (write_label_studio, "project-1.json"),
    ],
)
def test_import_project_reads_dataset_by_directory_or_file(tmp_path, write_dataset, file_name):
    root = write_dataset(tmp_path / "dataset", SCENES)
    for index, path in enumerate((root, root / file_name)):
        project = import_project(open_project(path), tmp_path / f"project{index}")
        assert [frame.labels for frame in project.frames] == [{"dot": (39.5, 31.5)}]
        assert (project.directory / project.frames[0].image_path).is_file()


def test_open_project_keeps_order_and_pairs_of_yolo_keypoints(tmp_path):
    write_text(write_yolo(tmp_path, SCENES) / "data.yaml", "names: [cat]\nkpt_shape: [3, 2]\nflip_idx: [2, 1, 0]")
    write_text(tmp_path / "labels/a.txt", "0 0.5 0.5 0.5 0.5 0 0 0.5 0.25 0 0")
    project = open_project(tmp_path)
    assert project.skeleton.points == ("point1", "point2", "point3")
    assert project.skeleton.pairs == (("point1", "point3"),)
    assert project.frames[0].labels == {"point1": NOT_VISIBLE, "point2": (79.5, 31.5), "point3": NOT_VISIBLE}


def test_open_project_rejects_dataset_with_two_subjects(tmp_path):
    with pytest.raises(LabelError, match="multi-animal"):
        open_project(write_labelme(tmp_path, {"a": [TILE, make_tile("red", 90, 20)]}))


def test_open_project_reports_missing_kpt_shape(tmp_path):
    (write_yolo_pose(tmp_path, SCENES) / "data.yaml").unlink()
    with pytest.raises(LabelError, match="kpt_shape"):
        open_project(tmp_path)


def test_open_project_names_format_if_images_are_missing(tmp_path):
    (write_label_studio(tmp_path, SCENES) / "images/a.png").unlink()
    with pytest.raises(LabelError, match=r"(?s)read as Label Studio.*no such image"):
        open_project(tmp_path / "project-1.json")


def test_open_project_finds_coco_file_in_directory(tmp_path):
    assert open_project(write_coco(tmp_path, SCENES)).frames[0].labels == {"dot": (39.5, 31.5)}


def test_open_project_keeps_coco_skeleton_of_directory(tmp_path):
    (path,) = write_coco(tmp_path, SCENES).rglob("*.json")
    document = json.loads(path.read_text())
    document["categories"] = [{"id": 1, "name": "cat", "keypoints": ["nose", "tail"], "skeleton": [[1, 2]]}]
    document["annotations"][0] |= {"category_id": 1, "keypoints": [0, 0, 0, 40, 32, 2]}
    write_text(path, json.dumps(document))
    skeleton = open_project(tmp_path).skeleton
    assert skeleton.points == ("nose", "tail")
    assert skeleton.edges == (("nose", "tail"),)

import json

import pytest
from eyecontact.tools.datasets import read_dataset
from support.datasets import SCENES, get_actual_boxes, get_expected_boxes, read_dataset_expecting_error
from support.synthetic_detections import write_coco, write_labelme, write_text


def make_shape(shape_type, points, label="cat", group_id=None):
    return {"label": label, "shape_type": shape_type, "points": points, "group_id": group_id}


def write_shapes(root, *shapes):
    write_labelme(root, {"a": []})
    write_text(root / "a.json", json.dumps({"shapes": shapes, "imagePath": "..\\old\\name.jpg"}))
    return root


@pytest.mark.parametrize(
    "shapes",
    [
        [make_shape("rectangle", [[60, 30], [20, 70]])],
        [make_shape("circle", [[40, 50], [52, 66]])],
        [make_shape("mask", [[20, 30], [59, 69]])],
        [make_shape(None, [[20, 30], [60, 40], [30, 70]])],
        [make_shape("rectangle", points, group_id=0) for points in ([[20, 30], [30, 40]], [[50, 60], [60, 70]])],
    ],
)
def test_labelme_reader_returns_bounds_of_shapes(tmp_path, shapes):
    assert get_actual_boxes(read_dataset(write_shapes(tmp_path, *shapes))) == {"a": [[19.5, 29.5, 59.5, 69.5]]}


def test_labelme_reader_assigns_point_by_group(tmp_path):
    boxes = [make_shape("rectangle", [[20, 30], [60, 70]], group_id=group_id) for group_id in (0, 1)]
    dataset = read_dataset(write_shapes(tmp_path, *boxes, make_shape("point", [[40, 50]], "nose", 1)))
    assert [annotation.points for annotation in dataset.images[0].annotations] == [{}, {"nose": (39.5, 49.5)}]


def test_labelme_reader_rejects_ungrouped_point_in_two_boxes(tmp_path):
    box = make_shape("rectangle", [[20, 30], [60, 70]])
    write_shapes(tmp_path, box, box, make_shape("point", [[40, 50]], "nose"))
    assert "nose could belong to 2 objects" in read_dataset_expecting_error(tmp_path)


def test_read_dataset_prefers_partial_coco_export_to_labelme_files(tmp_path):
    exported_scenes = {"img0": SCENES["img0"]}
    write_coco(tmp_path / "export", exported_scenes)
    write_labelme(tmp_path / "source", SCENES)
    assert get_actual_boxes(read_dataset(tmp_path)) == get_expected_boxes(exported_scenes)


def test_read_dataset_prefers_labelme_files_to_yolo_file_without_image(tmp_path):
    write_text(write_labelme(tmp_path, SCENES) / "notes.txt", "0 0.5 0.5 0.5 0.5")
    assert get_actual_boxes(read_dataset(tmp_path)) == get_expected_boxes(SCENES)


def test_labelme_reader_finds_image_beside_directory_of_same_name(tmp_path):
    scenes = {"frame_1": SCENES["img0"]}
    write_labelme(tmp_path / "1", {"other": []})
    assert get_actual_boxes(read_dataset(write_labelme(tmp_path, scenes))) == get_expected_boxes(scenes | {"other": []})

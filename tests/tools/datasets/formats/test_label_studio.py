import json

import pytest
from eyecontact.tools.datasets import read_dataset
from support.datasets import SCENES, get_actual_boxes, get_expected_boxes, read_dataset_expecting_error
from support.synthetic_detections import make_label_studio_result, write_label_studio, write_text, write_yolo

RECTANGLE = {"x": 25, "y": 25, "width": 25, "height": 50, "rectanglelabels": ["cat"]}
EXPECTED_BOXES = {"my cat (1)": [[39.5, 31.5, 79.5, 95.5]]}
UPLOAD_URL = "/data/upload/1/0a1b2c3d-my_cat_1.png"


def write_tasks(root, *tasks):
    write_label_studio(root, {"my cat (1)": []})
    write_text(root / "project-1.json", json.dumps(tasks))
    return root


def make_annotation(*values, **fields):
    return {"result": [make_label_studio_result(value, id="region") for value in values], **fields}


def make_task(*annotations, url=UPLOAD_URL):
    return {"data": {"image": url}, "annotations": annotations}


@pytest.mark.parametrize(
    "task",
    [
        make_task(make_annotation(RECTANGLE | {"x": 50, "width": 40, "height": 31.25, "rotation": 90})),
        make_task(make_annotation({"x": 37.5, "y": 50, "radiusX": 12.5, "radiusY": 25, "ellipselabels": ["cat"]})),
        make_task(make_annotation({"points": [[25, 25], [50, 30], [30, 75]]}, {"labels": ["cat"]})),
        make_task(make_annotation(RECTANGLE), make_annotation(was_cancelled=True)),
        make_task(make_annotation(), make_annotation(RECTANGLE, ground_truth=True)),
        make_task(make_annotation(RECTANGLE), url="/data/local-files/?d=pets/my%20cat%20(1).png"),
        make_task(make_annotation(RECTANGLE), url="s3://pets/my%20cat%20(1).png?signature=1"),
        {"image": UPLOAD_URL, "label": [RECTANGLE]},
    ],
    ids=["rotated", "ellipse", "separate label", "cancelled", "ground truth", "local file", "URL", "JSON-MIN"],
)
def test_label_studio_reader_returns_box_in_pixels(tmp_path, task):
    dataset = read_dataset(write_tasks(tmp_path, task, make_task(url="unannotated.png")))
    assert get_actual_boxes(dataset) == EXPECTED_BOXES
    assert dataset.labels == ["cat"]
    assert dataset.warnings == []


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (make_task(make_annotation(RECTANGLE), make_annotation()), "2 annotations differ"),
        (make_task(make_annotation({"rle": [0], "brushlabels": ["cat"]})), "not a rectangle"),
    ],
)
def test_label_studio_reader_reports_cause_of_unusable_task(tmp_path, task, message):
    assert message in read_dataset_expecting_error(write_tasks(tmp_path, task))


@pytest.mark.parametrize("prefix", ["0a1b2c3d-", "0a1b2c3d__"])
def test_yolo_labels_with_upload_prefix_match_original_images(tmp_path, prefix):
    for path in list(write_yolo(tmp_path, SCENES).glob("labels/*")):
        path.rename(path.with_name(prefix + path.name))
    assert get_actual_boxes(read_dataset(tmp_path)) == get_expected_boxes(SCENES)


def test_yolo_labels_with_prefix_do_not_match_image_that_has_its_own_labels(tmp_path):
    write_text(write_yolo(tmp_path, SCENES) / "labels/0a1b2c3d-img0.txt", "0 0.5 0.5 0.5 0.5")
    assert get_actual_boxes(read_dataset(tmp_path)) == get_expected_boxes(SCENES)


def test_label_studio_reader_does_not_match_upload_to_image_of_another_task(tmp_path):
    exact_task = make_task(make_annotation(RECTANGLE), url="my cat (1).png")
    dataset = read_dataset(write_tasks(tmp_path, exact_task, make_task(make_annotation())))
    assert get_actual_boxes(dataset) == EXPECTED_BOXES


def test_label_studio_reader_does_not_remove_date_prefix(tmp_path):
    task = make_task(make_annotation(RECTANGLE), url="20270101-my_cat_1.png")
    assert "no such image" in read_dataset_expecting_error(write_tasks(tmp_path, task))


def test_label_studio_reader_merges_controls_of_json_min(tmp_path):
    geometry = {"x": 25, "y": 25, "width": 25, "height": 50, "original_width": 160, "original_height": 128}
    task = {"image": UPLOAD_URL, "bbox": [geometry], "label": [geometry | {"labels": ["cat"]}]}
    dataset = read_dataset(write_tasks(tmp_path, task))
    assert get_actual_boxes(dataset) == EXPECTED_BOXES
    assert dataset.labels == ["cat"]

import json
import shutil

import pytest
from eyecontact.tools.datasets import read_dataset
from support.datasets import SCENES, get_actual_boxes, get_expected_boxes, read_dataset_expecting_error
from support.synthetic_detections import (
    DATASET_WRITERS,
    make_coco_document,
    write_coco,
    write_jsonl,
    write_oxford,
    write_text,
    write_voc,
    write_yolo,
)


@pytest.mark.parametrize("write_dataset", DATASET_WRITERS)
def test_read_dataset_returns_same_annotations_for_every_format(tmp_path, write_dataset):
    dataset = read_dataset(write_dataset(tmp_path, SCENES))
    assert get_actual_boxes(dataset) == get_expected_boxes(SCENES)
    assert dataset.warnings == []
    assert dataset.labels == (["hand"] if write_dataset is write_oxford else ["blue", "red"])


@pytest.mark.parametrize("write_dataset", [write_coco, write_jsonl])
def test_read_dataset_returns_points(tmp_path, write_dataset):
    dataset = read_dataset(write_dataset(tmp_path, SCENES))
    assert dataset.images[0].annotations[0].points == {"dot": tuple(SCENES["img0"][0].pixel_center_coordinates[1])}


@pytest.mark.parametrize(
    ("write_dataset", "relative_path"),
    [
        (write_voc, "Annotations/img1.xml"),
        (write_voc, "JPEGImages/img1.png"),
        (write_yolo, "labels/img1.txt"),
        (write_oxford, "all_dataset/all_data/annotations/img1.mat"),
    ],
)
def test_read_dataset_excludes_only_image_of_truncated_file(tmp_path, write_dataset, relative_path):
    path = write_dataset(tmp_path, SCENES) / relative_path
    path.write_bytes(path.read_bytes()[: 12 if write_dataset is write_yolo else -60])
    dataset = read_dataset(tmp_path)
    assert len(dataset.images) == 5
    assert "img1" in dataset.warnings[0]


def test_read_dataset_rejects_missing_directory(tmp_path):
    assert "not a directory" in read_dataset_expecting_error(tmp_path / "none")


def test_read_dataset_rejects_directory_without_labels(tmp_path):
    assert "contains no labels" in read_dataset_expecting_error(tmp_path)


def test_read_dataset_rejects_labels_without_objects(tmp_path):
    assert "no object is labeled" in read_dataset_expecting_error(write_voc(tmp_path, {"a": [], "b": []}))


def test_read_dataset_rejects_labels_without_images(tmp_path):
    shutil.rmtree(write_voc(tmp_path, SCENES) / "JPEGImages")
    assert "img0.xml: there is no such image" in read_dataset_expecting_error(tmp_path)


def test_read_dataset_ignores_unrelated_files(tmp_path):
    scenes = {name.replace("img", "license.plate."): tiles for name, tiles in SCENES.items()}
    write_yolo(tmp_path, scenes)
    write_yolo(tmp_path / "runs/detect/predict", dict.fromkeys(scenes, SCENES["img0"]))
    shutil.copytree(tmp_path / "images", tmp_path / "drawn")
    write_voc(tmp_path / "old", {"other": SCENES["img0"]})
    (tmp_path / "info.txt").write_bytes(b"caf\xe9")
    write_text(tmp_path / "cfg.yaml", "a: !!python/tuple [1")
    dataset = read_dataset(tmp_path)
    assert get_actual_boxes(dataset) == get_expected_boxes(scenes)
    assert dataset.warnings == []


def test_read_dataset_merges_duplicate_labels_unless_they_conflict(tmp_path):
    document = make_coco_document(SCENES)
    document["annotations"][0]["bbox"][0] += 3
    write_text(write_coco(tmp_path, SCENES) / "annotations/old.json", json.dumps(document))
    dataset = read_dataset(tmp_path)
    assert get_actual_boxes(dataset) == get_expected_boxes(dict(list(SCENES.items())[1:]))
    assert "label it differently" in dataset.warnings[0]


def test_read_dataset_warns_of_classes_that_differ_only_in_case(tmp_path):
    path = write_voc(tmp_path, SCENES) / "Annotations/img1.xml"
    write_text(path, path.read_text().replace("blue", " Blue"))
    assert "'Blue' and 'blue' differ only in case" in read_dataset(tmp_path).warnings[0]


@pytest.mark.parametrize("error_type", [AttributeError, KeyError, TypeError])
def test_read_dataset_does_not_report_parser_bug_as_damaged_file(tmp_path, monkeypatch, error_type):
    def raise_error(_):
        raise error_type

    monkeypatch.setattr("eyecontact.tools.datasets.formats.coco.parse_name", raise_error)
    with pytest.raises(error_type):
        read_dataset(write_coco(tmp_path, SCENES))

import shutil

import pytest
from eyecontact.tools.datasets import read_dataset
from support.datasets import SCENES
from support.synthetic_detections import DATASET_WRITERS, generate_scenes, write_oxford, write_text, write_yolo


@pytest.mark.parametrize("write_dataset", DATASET_WRITERS)
def test_explicit_splits_are_kept(tmp_path, write_dataset):
    splits = ("train", "val", "test")
    directory_names = ("training", "validation", "test") if write_dataset is write_oxford else splits
    for start, name in enumerate(directory_names):
        write_dataset(tmp_path, dict(list(SCENES.items())[start::3]), name)
    actual = {image.path.stem: image.split for image in read_dataset(tmp_path).images}
    assert actual == {name: splits[index % 3] for index, name in enumerate(SCENES)}


def test_validation_split_is_independent_of_dataset_location(tmp_path):
    original = read_dataset(write_yolo(tmp_path / "a", generate_scenes(30)))
    copy = read_dataset(shutil.copytree(tmp_path / "a", tmp_path / "test/b"))
    held_out_names = [image.path.name for image in original.get_split("val")]
    assert len(held_out_names) == 3
    assert [image.path.name for image in copy.get_split("val")] == held_out_names
    assert copy.fingerprint == original.fingerprint


def test_split_file_takes_precedence_over_directory_name(tmp_path):
    write_yolo(tmp_path, SCENES, "obj_train_data")
    write_text(tmp_path / "val.txt", "data\\obj_train_data\\img2.png\n")
    assert [image.path.stem for image in read_dataset(tmp_path).get_split("val")] == ["img2"]


def test_split_keyword_inside_directory_name_is_ignored(tmp_path):
    write_yolo(tmp_path, SCENES, "train")
    write_yolo(tmp_path, {"tube": SCENES["img0"]}, "test_tube")
    assert read_dataset(tmp_path).get_split("test") == []

import numpy as np
import pytest
from eyecontact.tools.datasets import Dataset, read_dataset
from support.datasets import SCENES, get_actual_boxes, get_expected_boxes
from support.synthetic_detections import generate_scenes, write_coco, write_jsonl, write_oxford, write_yolo


@pytest.mark.parametrize("write_dataset", [write_coco, write_yolo, write_oxford, write_jsonl])
def test_find_image_distinguishes_equal_names_in_two_splits(tmp_path, write_dataset):
    write_dataset(tmp_path, SCENES, "train")
    dataset = read_dataset(write_dataset(tmp_path, generate_scenes(3, seed=1), "valid"))
    assert [len(dataset.get_split(split)) for split in ("train", "val")] == [6, 3]
    for image in dataset.images:
        x0, y0, x1, y1 = np.add(image.annotations[0].box, 0.5).round().astype(int)
        assert image.read_pixels()[y0:y1, x0:x1, 0].all()


@pytest.mark.parametrize(
    ("write_dataset", "image_path"), [(write_yolo, "images/val/img1.png"), (write_coco, "val/img1.png")]
)
def test_find_image_does_not_substitute_image_of_other_split(tmp_path, write_dataset, image_path):
    write_dataset(tmp_path, SCENES, "train")
    write_dataset(tmp_path, generate_scenes(3, seed=1), "val")
    (tmp_path / image_path).unlink()
    dataset = read_dataset(tmp_path)
    assert get_actual_boxes(Dataset(dataset.get_split("train"))) == get_expected_boxes(SCENES)
    assert "img1" in dataset.warnings[0]

import numpy as np
import pytest
from eyecontact.tools.datasets import read_dataset
from PIL import ExifTags, Image
from support.datasets import SCENES, get_actual_boxes, get_expected_boxes, write_modified_coco
from support.synthetic_detections import write_coco

INVERSE_TRANSPOSES = {
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.mark.parametrize(
    ("section", "changes", "expected_message"),
    [
        ("images", {"file_name": "gone.png"}, "gone.png: there is no such image"),
        ("images", {"width": 50}, "img0.png: it is 160x128, but was labeled as 50x128"),
        ("annotations", {"category_id": 9}, "img0.png: annotation 1: the class 9 is not"),
        ("annotations", {"bbox": [500, 0, 9, 9]}, "img0.png: the blue at 500, 0 is outside"),
        ("annotations", {"bbox": [5, 5, 0, 9]}, "img0.png: none of its boxes has a size"),
        ("annotations", {"bbox": [5, 5, None, 9]}, "img0.png: annotation 1: a coordinate is not"),
        ("annotations", {"bbox": [5, 5]}, "img0.png: annotation 1: there are 2 coordinates"),
    ],
)
def test_image_with_invalid_labels_is_excluded_and_reported(tmp_path, section, changes, expected_message):
    dataset = read_dataset(write_modified_coco(tmp_path, lambda document: document[section][0].update(changes)))
    assert list(get_actual_boxes(dataset)) == list(SCENES)[1:]
    (warning,) = dataset.warnings
    assert expected_message in warning


@pytest.mark.parametrize(("width", "height"), [(1250, 980), (1225, 1000)])
def test_declared_size_may_differ_in_aspect_ratio_by_two_percent(tmp_path, width, height):
    write_modified_coco(tmp_path, lambda document: document["images"][0].update(width=width, height=height))
    assert "img0" in get_actual_boxes(read_dataset(tmp_path))


def test_box_over_image_edge_is_clipped(tmp_path):
    write_modified_coco(tmp_path, lambda document: document["annotations"][0].update(bbox=[150, 10, 30, 20]))
    dataset = read_dataset(tmp_path)
    assert get_actual_boxes(dataset)["img0"] == [[149.5, 9.5, 159.5, 29.5]]
    assert "clipped at its edge" in dataset.warnings[0]


def test_box_without_size_is_skipped(tmp_path):
    write_modified_coco(tmp_path, lambda document: document["annotations"][1].update(bbox=[90, 10, 0, 20]))
    dataset = read_dataset(tmp_path)
    assert get_actual_boxes(dataset)["img1"] == get_expected_boxes(SCENES)["img1"][1:]
    assert "has no size" in dataset.warnings[0]


@pytest.mark.parametrize("orientation", INVERSE_TRANSPOSES)
@pytest.mark.parametrize("is_labeled_upright", [False, True])
def test_annotations_follow_exif_orientation(tmp_path, orientation, is_labeled_upright):
    path = write_coco(tmp_path, SCENES) / "default/img0.png"
    stored_image = Image.open(path).copy()
    if is_labeled_upright:
        stored_image = stored_image.transpose(INVERSE_TRANSPOSES[orientation])
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored_image.save(path, exif=exif)

    image = read_dataset(tmp_path).images[0]

    (annotation,) = image.annotations
    pixels = image.read_pixels()
    rows, columns = np.nonzero(pixels[..., 0])
    assert np.add(annotation.box, 0.5).tolist() == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    np.testing.assert_allclose(annotation.points["dot"], np.mean(np.nonzero(pixels[..., 1]), axis=1)[::-1])

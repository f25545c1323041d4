import pytest
from eyecontact.tools.datasets import read_dataset
from support.datasets import SCENES, get_actual_boxes, get_expected_boxes, read_dataset_expecting_error
from support.media import write_image
from support.synthetic_detections import render_tiles, write_text, write_yolo


@pytest.fixture
def flat_directory(tmp_path):
    """Three images beside their labels: `a` has a polygon, `b` an empty label file, and `c` no label file."""
    for name in "abc":
        write_image(tmp_path / f"{name}.png", render_tiles([]))
    write_text(tmp_path / "README.roboflow.txt", "Exported 3 images")
    write_text(tmp_path / "classes.txt", "cat\n\nhot dog\n")
    write_text(tmp_path / "a.txt", "1 0.5 0.25 0.75 0.5 0.5 0.75 0.25 0.5\n")
    write_text(tmp_path / "b.txt", "")
    return tmp_path


@pytest.mark.parametrize(
    "reformat",
    [
        lambda text: text.replace(" ", "\t").replace("\n", "\r\n"),
        lambda text: text.replace(" ", ","),
        lambda text: text.replace(" ", ", "),
        lambda text: text.replace(".", ","),
        lambda text: text.replace(".", ",").replace(" ", ";"),
        lambda text: "\ufeffclass x y width height\n\n" + text.replace("\n", " 0.9\n\n"),
    ],
    ids=["tabs", "commas", "commas and spaces", "decimal commas", "semicolons", "header and scores"],
)
def test_yolo_reader_accepts_spreadsheet_dialects(tmp_path, reformat):
    write_yolo(tmp_path, SCENES)
    for path in tmp_path.glob("labels/*"):
        write_text(path, reformat(path.read_text()))
    assert get_actual_boxes(read_dataset(tmp_path)) == get_expected_boxes(SCENES)


def test_yolo_reader_converts_polygon_to_bounding_box(flat_directory):
    dataset = read_dataset(flat_directory)
    assert get_actual_boxes(dataset) == {"a": [[39.5, 31.5, 119.5, 95.5]], "b": [], "c": []}
    assert len(dataset.images[0].annotations[0].polygon) == 4


def test_yolo_reader_skips_blank_lines_of_class_list(flat_directory):
    assert read_dataset(flat_directory).labels == ["hot dog"]


def test_yolo_reader_warns_of_image_without_label_file(flat_directory):
    assert "c.png" in read_dataset(flat_directory).warnings[0]


def test_yolo_reader_returns_labeled_keypoints(flat_directory):
    write_text(flat_directory / "data.yaml", "names: [cat]\nkpt_shape: [2, 3]\n")
    write_text(flat_directory / "a.txt", "0 0.5 0.5 0.5 0.5 0 0 0 0.5 0.25 2\n")
    assert read_dataset(flat_directory).images[0].annotations[0].points == {"point2": (79.5, 31.5)}


def test_yolo_reader_uses_class_names_of_each_subdirectory(tmp_path):
    write_yolo(tmp_path / "a", SCENES)
    write_text(write_yolo(tmp_path / "b", SCENES) / "data.yaml", "names: [no, 010]")
    assert read_dataset(tmp_path).labels == ["010", "blue", "no", "red"]


def test_yolo_reader_does_not_execute_yaml_tags(tmp_path):
    write_text(write_yolo(tmp_path, SCENES) / "data.yaml", "names: !!python/object/apply:os.getcwd []")
    assert "data.yaml cannot be read" in read_dataset_expecting_error(tmp_path)


@pytest.mark.parametrize(
    "keypoints",
    [
        "0.55 0.3",
        "0.4 0.3 0.6 0.7",
        "0.55 0.3 0.6 0.4 0.65 0.45",
        "0 0 0.6 0.4 0 0",
        "0.4 0.3 1 0 0 0",
        "0.4 0.3 0.9 0.6 0.7 0.8",
        "0.4 0.3 2 0.6 0.7 2",
        "0.45 0.7 0.45 0.1 0.9 0.9 0.9 0.1",
    ],
)
def test_yolo_reader_rejects_keypoints_without_kpt_shape(flat_directory, keypoints):
    for name in "abc":
        write_text(flat_directory / f"{name}.txt", f"0 0.5 0.5 0.375 0.5 {keypoints}")
    assert "`kpt_shape`" in read_dataset_expecting_error(flat_directory)


@pytest.mark.parametrize(
    ("config", "rows"),
    [
        ("", "0 0.4 0.4 0.6 0.4 0.6 0.6 0.4 0.6"),
        ("", "0 0.4 0.4 0.6 0.4 0.6 0.6\n0 0.4 0.4 0.6 0.4 0.6 0.6 0.5 0.55 0.4 0.6"),
        ("task: segment", "0 0.4 0.4 0.6 0.4 0.6 0.6"),
    ],
    ids=["oriented box", "different lengths", "declared"],
)
def test_yolo_reader_accepts_polygons_that_fit_in_a_pose_box(flat_directory, config, rows):
    write_text(flat_directory / "data.yaml", f"names: [cat]\n{config}")
    write_text(flat_directory / "a.txt", rows)
    assert get_actual_boxes(read_dataset(flat_directory))["a"][0] == [63.5, 50.7, 95.5, 76.3]

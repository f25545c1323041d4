import json

import pytest
from eyecontact.realtime.sources.image_io import read_image
from eyecontact.tools.datasets import read_dataset
from support.cli import run_cli, run_cli_expecting_error
from support.media import write_image
from support.synthetic_detections import generate_scenes, render_tiles, write_coco, write_yolo


def count_evaluated_images(dataset_directory, model_directory, *args):
    result = run_cli("evaluate", dataset_directory, "--model", model_directory, "--json", *args)
    return json.loads(result.stdout)["images"]


def test_evaluate_writes_report_only_once(create_tile_model, tmp_path):
    dataset_directory = write_coco(tmp_path / "data", generate_scenes(9))
    write_image(dataset_directory / "default/img3.png", render_tiles([]))  # its blue tile cannot be detected
    output_directory = tmp_path / "report"
    args = ("evaluate", dataset_directory, "--model", create_tile_model(), "--out", output_directory)

    stdout = run_cli(*args, "--iou", 0.5, "--iou", 0.9).stdout

    metrics = json.loads((output_directory / "figures.json").read_text())
    assert metrics["boxes"]["labels"]["blue"]["recall"] == pytest.approx(8 / 9)
    assert metrics["boxes"]["labels"]["red"]["ap"] == {"0.5": 1, "0.9": 1}
    assert metrics["points"]["mean_px"] < 0.1
    assert metrics["box_centre"]["mean_px"] > 2
    for text in ("AP 0.9", "0.889", "box centres", "9 images"):
        assert text in stdout
    for file_name in ("precision-recall.png", "cumulative-error.png"):
        assert read_image(output_directory / file_name).any()
    first_thumbnail = read_image(output_directory / "worst-cases.png")[40:340, :420]
    assert not (first_thumbnail == (255, 0, 0)).all(axis=2).any()  # only img3 has no blue pixel
    assert "already" in run_cli_expecting_error(*args)


def test_evaluate_uses_all_images_of_unsplit_dataset(create_tile_model, tmp_path):
    assert count_evaluated_images(write_yolo(tmp_path / "data", generate_scenes(20)), create_tile_model()) == 20


@pytest.mark.parametrize(("args", "expected_count"), [((), 2), (("--part", "all"), 20)])
def test_evaluate_excludes_training_images_unless_requested(create_tile_model, tmp_path, args, expected_count):
    dataset_directory = write_yolo(tmp_path / "data", generate_scenes(20))
    model_directory = create_tile_model(training={"fingerprint": read_dataset(dataset_directory).fingerprint})
    assert count_evaluated_images(dataset_directory, model_directory, *args) == expected_count


def test_evaluate_uses_explicit_validation_split(create_tile_model, tmp_path):
    write_yolo(tmp_path / "data", generate_scenes(5), "train")
    write_yolo(tmp_path / "data", generate_scenes(3), "val")
    assert count_evaluated_images(tmp_path / "data", create_tile_model()) == 3


def test_evaluate_names_flag_for_empty_split(create_tile_model, tmp_path):
    dataset_directory = write_yolo(tmp_path / "data", generate_scenes(3))
    message = run_cli_expecting_error("evaluate", dataset_directory, "--model", create_tile_model(), "--part", "test")
    assert "Choose another with --part." in message


def test_evaluate_rejects_labels_unknown_to_model(create_tile_model, tmp_path):
    dataset_directory = write_yolo(tmp_path / "data", generate_scenes(3))
    model_directory = create_tile_model(labels=["cat", "dog"])
    assert "finds cat, dog" in run_cli_expecting_error("evaluate", dataset_directory, "--model", model_directory)

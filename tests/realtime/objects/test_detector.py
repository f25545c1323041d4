import numpy as np
import pytest
from eyecontact.engines import EngineError, Model
from eyecontact.realtime import detect
from support.cli import run_cli_expecting_error
from support.media import InMemoryVideo, write_image
from support.synthetic_detections import make_tile, render_tiles
from support.synthetic_keypoints import write_keypoint_model

TILES = [make_tile("blue", 20, 30), make_tile("red", 90, 60, 50, 44)]
LARGE_SIZE_WH = (640, 512)


def detect_in_still(image, model, directory):
    (result,) = detect("objects", write_image(directory / "a.png", image), model=model)
    return result.objects


@pytest.fixture
def image_path(tmp_path):
    return write_image(tmp_path / "a.png", render_tiles(TILES))


@pytest.mark.parametrize("card", [{}, {"mirrors": True, "zoom": 1.5}], ids=["single pass", "multi-scale"])
@pytest.mark.parametrize("four_box", [False, True])
def test_detector_reports_each_object_once(create_tile_model, tmp_path, card, four_box):
    objects = detect_in_still(render_tiles(TILES), create_tile_model(four_box=four_box, **card), tmp_path)
    objects = sorted(objects, key=lambda detection: detection.label)
    assert [detection.label for detection in objects] == ["blue", "red"]
    for detection, tile in zip(objects, TILES, strict=True):
        expected_coordinates = np.concatenate(tile.pixel_center_coordinates)
        np.testing.assert_allclose([*detection.box, *detection.points["dot"]], expected_coordinates, atol=0.6)


@pytest.mark.parametrize(("x", "y"), [(2, 2), (300, 240), (230, 170), (606, 478), (400, 5)])
def test_multiscale_detects_object_too_small_for_single_pass(create_tile_model, tmp_path, x, y):
    tile = make_tile("red", x, y, 32, 32)
    image = render_tiles([tile], LARGE_SIZE_WH)
    model = create_tile_model(zoom=3, mirrors=True)
    (video_result,) = detect("objects", InMemoryVideo([image]), model=model)
    (detection,) = detect_in_still(image, model, tmp_path)
    assert not video_result.objects
    np.testing.assert_allclose(detection.box, tile.pixel_center_coordinates[0], atol=2)


@pytest.mark.parametrize("box_xywh", [(20, 230, 600, 50), (150, 120, 340, 270), (40, 30, 560, 450)])
def test_multiscale_keeps_large_object_intact(create_tile_model, tmp_path, box_xywh):
    tile = make_tile("red", *box_xywh)
    model = create_tile_model(zoom=2.5, mirrors=True)
    (detection,) = detect_in_still(render_tiles([tile], LARGE_SIZE_WH), model, tmp_path)
    np.testing.assert_allclose(detection.box, tile.pixel_center_coordinates[0], atol=3)
    assert detection.score == pytest.approx(1 / (1 + np.exp(-2)))  # the score of a single pass


@pytest.mark.parametrize(
    "card",
    [
        {"labels": []},
        {"labels": "ab"},
        {"zoom": 1e9},
        {"zoom": "2"},
        {"mirrors": None},
        {"points": []},
        {"labels": ["a"]},
    ],
    ids=str,
)
def test_invalid_card_is_rejected(create_tile_model, image_path, card):
    message = run_cli_expecting_error("detect", "objects", image_path, "--model", create_tile_model(**card))
    assert "eyecontact train" in message


def test_directory_without_color_detector_is_rejected(image_path, tmp_path):
    shipped_directories = [Model.from_shipped(name).directory for name in ("eye_net", "face_detector")]
    for directory in (*shipped_directories, tmp_path):
        with pytest.raises(EngineError):
            list(detect("objects", image_path, model=directory))


def test_keypoint_model_is_rejected_by_type(image_path, tmp_path):
    model = write_keypoint_model(tmp_path / "model")
    message = run_cli_expecting_error("detect", "objects", tmp_path, "--model", model, "--draw", tmp_path / "drawn")
    assert "one for keypoints" in message


def test_model_flag_is_required_for_objects(image_path):
    assert "need --model" in run_cli_expecting_error("detect", "objects", image_path)


def test_model_flag_is_rejected_for_shipped_kind(create_tile_model, image_path):
    assert "only for objects" in run_cli_expecting_error("detect", "hands", image_path, "--model", create_tile_model())

"""The files that `eyecontact detect --draw` writes."""

import json
from functools import partial

import av
import pytest
from eyecontact.realtime.sources.image_io import read_image
from support.cli import run_cli, run_cli_expecting_error
from support.media import write_image, write_video
from support.synthetic_detections import make_tile, render_tiles

IMAGE = render_tiles([make_tile("blue", 20, 30), make_tile("red", 90, 60, 50, 44)])


@pytest.fixture
def video_path(tmp_path):
    images = [render_tiles([make_tile("blue", 10 + x, 20), make_tile("red", 100 - x, 75)]) for x in range(0, 48, 4)]
    return write_video(tmp_path / "clip.mkv", images, [0, *range(100, 540, 40)])


@pytest.fixture
def image_path(tmp_path):
    return write_image(tmp_path / "in/a.png", IMAGE)


@pytest.fixture
def run_failing_detect(create_tile_model):
    return partial(run_cli_expecting_error, "detect", "objects", "--model", create_tile_model())


def test_annotated_video_matches_printed_results(create_tile_model, video_path, tmp_path):
    output_path = tmp_path / "new/drawn.mp4"
    stdout = run_cli("detect", "objects", video_path, "--model", create_tile_model(), "--draw", output_path).stdout
    rows = list(map(json.loads, stdout.splitlines()))
    assert len({(detection["label"], detection["id"]) for row in rows for detection in row["objects"]}) == 2
    assert [len(row["objects"]) for row in rows] == [2] * 12
    with av.open(output_path) as container:
        frames = list(container.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx([row["time_s"] for row in rows])
    assert frames[0].to_ndarray(format="bgr24")[60, 12:48, 1].mean() > 100  # the bottom edge of the blue tile's box


def test_annotated_output_refuses_existing_file(run_failing_detect, image_path, video_path):
    for path in (image_path, video_path):
        content = path.read_bytes()
        assert "exists already" in run_failing_detect(path, "--draw", path)
        assert path.read_bytes() == content


def test_annotated_image_refuses_video_source(run_failing_detect, video_path, tmp_path):
    assert "more than one image" in run_failing_detect(video_path, "--draw", tmp_path / "drawn.png")


def test_annotated_video_refuses_image_source(run_failing_detect, image_path, tmp_path):
    assert "no video" in run_failing_detect(image_path, "--draw", tmp_path / "drawn.mp4")


def test_annotated_directory_numbers_colliding_names(create_tile_model, image_path):
    content = image_path.read_bytes()
    run_cli("detect", "objects", image_path.parent, "--model", create_tile_model(), "--draw", image_path.parent)
    assert image_path.read_bytes() == content
    assert (read_image(image_path.with_name("a-2.png")) != IMAGE).any()

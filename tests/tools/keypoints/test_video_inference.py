import csv
import json
import math

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from eyecontact.tools.keypoints.arena import Arena, Scale, save_arena
from support.cli import run_cli, run_cli_expecting_error
from support.media import write_image, write_video
from support.synthetic_keypoints import (
    FRAME_SIZE_WH,
    make_pose,
    read_directory_contents,
    render_poses,
    write_keypoint_model,
    write_motion_video,
)

ARENA = Arena(FRAME_SIZE_WH, Scale(((0, 0), (100, 0)), 20, "cm"), {"west": ((0, 0), (104, 0), (104, 240), (0, 240))})


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "output"


@pytest.fixture
def track_args(tmp_path, output_directory):
    return "keypoints", "track", "--model", write_keypoint_model(tmp_path / "model"), "--out", output_directory


def read_predictions(path):
    return pd.read_csv(path, header=[0, 1, 2], index_col=0)


def read_motion_metrics(path):
    return {row["point"]: row for row in csv.DictReader(path.read_text().splitlines())}


def test_track_writes_every_output_of_video(track_args, output_directory, tmp_path):
    arena_path = tmp_path / "arena.json"
    save_arena(ARENA, arena_path)
    video_path = write_motion_video(tmp_path / "day.1.mp4")
    run_cli(*track_args, video_path, "--arena", arena_path, "--draw", "--maps", "--hdf5")

    table_path = output_directory / "day.1.csv"
    predictions = read_predictions(table_path)
    assert predictions["eyecontact", "head", "x"].tolist() == pytest.approx(82 + 5 * np.arange(20), abs=0.7)
    assert predictions.columns.names == ["scorer", "bodyparts", "coords"]
    pd.testing.assert_frame_equal(pd.read_hdf(output_directory / "day.1.h5", "df_with_missing"), predictions)

    metrics_path = output_directory / "day.1.measures.csv"
    head = read_motion_metrics(metrics_path)["head"]
    expected = {"tracked_s": 0.76, "distance_cm": 19, "speed_cm_s": 25, "in_west_s": 0.2}
    assert {name: float(head[name]) for name in expected} == pytest.approx(expected, rel=0.02)
    assert run_cli("keypoints", "measure", table_path, "--arena", arena_path).stdout == metrics_path.read_text()

    with av.open(output_directory / "day.1.drawn.mp4") as annotated_video:
        assert len(list(annotated_video.decode(video=0))) == 20
    heatmaps = cv2.imreadmulti(output_directory / "day.1.maps/frame-000019.tif", flags=cv2.IMREAD_UNCHANGED)[1]
    assert [heatmap.shape for heatmap in heatmaps] == [FRAME_SIZE_WH[::-1]] * 3
    assert cv2.imread(output_directory / "day.1.paths.png").std() > 10


def test_track_measures_only_visible_keypoints_with_variable_frame_times(track_args, output_directory, tmp_path):
    poses = [make_pose(60 + 10 * index, 120) | {"left": (-99, 0)} for index in range(6)]
    poses[3] = {"head": poses[3]["head"]}
    times_ms = [0, 100, 500, 600, 700, 1000]
    run_cli(*track_args, write_video(tmp_path / "video.mkv", list(map(render_poses, poses)), times_ms))
    head, left, tail = read_motion_metrics(output_directory / "video.measures.csv").values()
    assert float(head["speed_px_s"]) == pytest.approx(50, rel=0.03)
    assert float(tail["tracked_s"]) == pytest.approx(0.8, rel=0.03)
    assert float(tail["distance_px"]) == pytest.approx(30, rel=0.03)
    assert left["tracked_s"] == "0.0"
    assert left["distance_px"] == ""
    assert math.isnan(read_predictions(output_directory / "video.csv").loc[3, ("eyecontact", "tail", "x")])


def test_track_resumes_directory_after_failed_video(track_args, output_directory, tmp_path):
    video_directory = tmp_path / "videos"
    video_directory.mkdir()
    write_motion_video(video_directory / "b.mp4", 5)
    (video_directory / "a.mp4").write_bytes(b"not a video")
    assert "a.mp4" in run_cli_expecting_error(*track_args, video_directory)
    first_outputs = read_directory_contents(output_directory)

    write_motion_video(video_directory / "a.mp4", 4)
    assert run_cli(*track_args, video_directory).exit_code == 0
    assert len(read_predictions(output_directory / "a.csv")) == 4

    other_video_path = write_motion_video(tmp_path / "b.mp4", 3)
    assert "--overwrite" in run_cli_expecting_error(*track_args, video_directory, "--draw")
    assert "--overwrite" in run_cli_expecting_error(*track_args, other_video_path)
    assert first_outputs.items() <= read_directory_contents(output_directory).items()

    run_cli(*track_args, other_video_path, "--overwrite")
    assert len(read_predictions(output_directory / "b.csv")) == 3


def test_track_rejects_arena_of_another_frame_size(track_args, output_directory, tmp_path):
    save_arena(Arena((640, 480)), tmp_path / "arena.json")
    video_path = write_motion_video(tmp_path / "video.mp4", 2)
    assert "640x480" in run_cli_expecting_error(*track_args, video_path, "--arena", tmp_path / "arena.json")
    assert not read_directory_contents(output_directory)


def test_track_never_overwrites_file_without_metadata(track_args, output_directory, tmp_path):
    user_path = write_image(output_directory / "video.paths.png", render_poses())
    video_path = write_motion_video(tmp_path / "video.mp4", 2)
    assert "move it" in run_cli_expecting_error(*track_args, video_path, "--overwrite")
    assert list(read_directory_contents(output_directory)) == [user_path]


def test_track_completes_camera_on_keyboard_interrupt(track_args, output_directory, fake_cameras):
    def create_image(frame_count):
        if frame_count > 60:
            raise KeyboardInterrupt
        return render_poses(make_pose(60 + frame_count, 120), make_pose(200, 200))

    camera = fake_cameras.add_device(create_image=create_image)
    assert run_cli(*track_args, 0).exit_code == 0
    metadata_path = next(output_directory.glob("*.json"))
    metadata = json.loads(metadata_path.read_text())
    predictions = read_predictions(metadata_path.with_suffix(".csv"))
    assert predictions.index.tolist() == list(range(len(predictions)))
    assert metadata["complete"]
    assert metadata["second_animal_frames"] == metadata["frames"] > 0
    assert camera.open_handle_count == 0


def test_track_escapes_formula_names_for_images_of_mixed_sizes(tmp_path):
    model_directory = write_keypoint_model(tmp_path / "model", points=("=1+1", "$a^$", 'tail, "tip"'))
    for name, size_wh in (("=a", FRAME_SIZE_WH), ("b", (200, 300))):
        write_image(tmp_path / f"photos/{name}.png", render_poses(make_pose(99, 99), size_wh=size_wh))
    options = ("--model", model_directory, "--out", tmp_path, "--hdf5", "--draw")
    run_cli("keypoints", "track", tmp_path / "photos", *options)
    assert read_predictions(tmp_path / "photos.csv").columns.unique(1).tolist() == ["'=1+1", "$a^$", 'tail, "tip"']
    assert pd.read_hdf(tmp_path / "photos.h5")["eyecontact", "=1+1", "x"].tolist() == pytest.approx([121] * 2, abs=0.7)
    assert pd.read_csv(tmp_path / "photos.frames.csv")["image"].tolist() == ["'=a.png", "b.png"]

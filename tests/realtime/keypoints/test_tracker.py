import json
import math

import numpy as np
import pytest
from eyecontact.realtime import detect
from support.cli import run_cli
from support.media import InMemoryVideo, write_image
from support.synthetic_keypoints import KEYPOINT_NAMES, make_pose, make_random_poses, render_poses, write_keypoint_model


@pytest.fixture(params=[1, 2], ids=["full frame", "roi"])
def model(request, tmp_path):
    return write_keypoint_model(tmp_path / "model", zoom=request.param)


def track_poses(model, images):
    return list(detect("keypoints", InMemoryVideo(images), model=model))


def compute_max_error_px(result, expected_pose):
    return max(math.dist(result.objects[0].points[name], point) for name, point in expected_pose.items())


def test_tracker_follows_jumping_subject(model):
    poses = make_random_poses(12)
    assert max(map(compute_max_error_px, track_poses(model, map(render_poses, poses)), poses, strict=True)) < 0.7


def test_tracker_omits_occluded_points(model):
    pose = make_pose(150, 100)
    visible, occluded = track_poses(model, [render_poses(pose), render_poses({"head": pose["head"]})])
    assert visible.confidence["tail"] > 0.9
    assert occluded.confidence["tail"] < 0.1
    assert [name for name, point in occluded.objects[0].points.items() if point] == ["head"]


def test_tracker_recovers_subject_after_empty_frame(model):
    pose = make_pose(150, 100)
    images = [render_poses(pose), render_poses({"head": pose["head"]}), render_poses(), render_poses(pose)]
    _, _, empty, recovered = track_poses(model, images)
    assert not empty.objects
    assert compute_max_error_px(recovered, pose) < 0.7


@pytest.mark.parametrize("others", [[(250, 190, 1)], [(115, 105, 0)], [(115, 105, 0), (250, 190, 1)]], ids=str)
def test_tracker_flags_second_animal_without_switching(model, others):
    poses = [make_pose(70 + index, 55) for index in range(30)]
    images = [(0.8 * render_poses(pose)).astype(np.uint8) for pose in poses]  # dimmer than the other animals
    other_animals = render_poses(*(make_pose(*other) for other in others))
    images[3:25] = [np.maximum(image, other_animals) for image in images[3:25]]
    results = track_poses(model, images)
    assert max(map(compute_max_error_px, results, poses, strict=True)) < 1
    flags = [result.objects[0].second_animal for result in results]
    assert flags[:3] == [False] * 3
    assert flags[12:] == [True] * 13 + [False] * 5


def test_heatmaps_are_aligned_with_frame(model):
    pose = make_pose(200, 80, 1)
    heatmaps = track_poses(model, [render_poses(pose)])[0].maps()
    assert heatmaps.shape == (3, 240, 320)
    for name, heatmap in zip(KEYPOINT_NAMES, heatmaps, strict=True):
        centroid = (np.mgrid[:240, :320][::-1] * heatmap).sum(axis=(1, 2)) / heatmap.sum()
        assert heatmap.max() > 200
        assert math.dist(centroid, pose[name]) < 1


def test_detect_command_agrees_across_engines(model, fake_gpu, tmp_path):
    pose = make_pose(100, 100)
    args = ("detect", "keypoints", write_image(tmp_path / "a.png", render_poses(pose)), "--model", model)
    cpu_output = run_cli(*args, "--engine", "cpu").stdout
    assert run_cli(*args, "--engine", "tensorrt").stdout == cpu_output
    assert json.loads(cpu_output)["objects"][0]["points"]["tail"] == pytest.approx(pose["tail"], abs=0.7)

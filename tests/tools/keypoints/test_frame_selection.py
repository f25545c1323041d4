from collections import Counter

import cv2
import numpy as np
import pytest
from eyecontact.realtime.sources.image_io import read_image
from eyecontact.tools.keypoints.project_loader import open_project
from support.cli import run_cli
from support.media import write_image, write_video
from support.synthetic_keypoints import create_project_from_media, make_pose, render_poses, write_motion_video


@pytest.mark.parametrize("method", ["even", "random", "kmeans"])
def test_select_frames_saves_exact_upright_frames_of_video_with_b_frames(tmp_path, method):
    images = [np.ascontiguousarray(np.rot90(render_poses(make_pose(60 + 5 * index, 120)), -1)) for index in range(40)]
    video_path = write_video(tmp_path / "walk.mp4", images, codec="h264", rotation=90, options={"bf": "3"})
    project = create_project_from_media(tmp_path, video_path, "--frames", 8, "--pick", method)
    assert len(project.image_paths) == 8
    for frame in project.frames:
        head_channel = read_image(project.directory / frame.image_path)[..., 0]
        head_position = cv2.minMaxLoc(cv2.blur(head_channel, (9, 9)))[3]
        assert head_position == pytest.approx((82 + 5 * frame.frame_index, 120), abs=1.5)
    run_cli("keypoints", "add", project.directory, "--frames", 99, "--pick", method)
    assert sorted(frame.frame_index for frame in open_project(project.directory).frames) == list(range(40))


def test_kmeans_selects_rare_poses(tmp_path):
    poses = [make_pose(60, 60)] * 30
    poses[7] = make_pose(250, 60)
    poses[8] = make_pose(160, 190)
    video_path = write_video(tmp_path / "video.mp4", list(map(render_poses, poses)))
    project = create_project_from_media(tmp_path, video_path, "--frames", 3)
    assert {7, 8} < {frame.frame_index for frame in project.frames}


def test_select_frames_redistributes_quota_of_short_annotated_and_missing_sources(tmp_path):
    for index in range(3):
        write_image(tmp_path / f"photos/{index}.png", render_poses(make_pose(50 * index, 50)))
    directory = create_project_from_media(tmp_path, tmp_path / "photos").directory
    for name, frame_count in (("a", 30), ("b", 2), ("a.drawn", 9)):
        write_motion_video(tmp_path / f"{name}.mp4", frame_count)
    run_cli("keypoints", "add", directory, tmp_path, "--frames", 20)
    (tmp_path / "b.mp4").unlink()
    run_cli("keypoints", "add", directory, "--frames", 2)
    assert Counter(frame.source_name for frame in open_project(directory).frames) == {"photos": 3, "a": 20, "b": 2}

import pytest
from eyecontact.tools.keypoints.project_loader import open_project
from support.cli import run_cli
from support.media import write_video
from support.synthetic_keypoints import create_project_from_media, make_pose, render_poses, write_keypoint_model


def test_select_uncertain_frames_returns_one_frame_per_uncertain_interval(tmp_path):
    poses = [make_pose(60 + 2 * index, 120) for index in range(80)]
    for index in (20, 21, 60):
        del poses[index]["tail"]
    video_path = write_video(tmp_path / "video.mp4", list(map(render_poses, poses)))
    directory = create_project_from_media(tmp_path, video_path, "--frames", 0).directory
    run_cli("keypoints", "review", directory, "--model", write_keypoint_model(tmp_path / "model"), "--frames", 2)
    first, second = sorted(open_project(directory).frames, key=lambda frame: frame.frame_index)
    assert first.frame_index in (20, 21)
    assert second.frame_index == 60
    assert second.labels == {}
    assert second.proposals == {name: pytest.approx(position, abs=1) for name, position in poses[60].items()}

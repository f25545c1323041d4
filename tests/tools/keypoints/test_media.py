import numpy as np
from eyecontact.tools.keypoints.dataset import load_samples
from eyecontact.tools.keypoints.editor import LabelEditor
from eyecontact.tools.keypoints.project_loader import open_project
from support.cli import run_cli, run_cli_expecting_error
from support.media import write_image
from support.synthetic_keypoints import (
    POINTS_OPTION,
    create_project_from_media,
    make_pose,
    read_saved_labels,
    render_poses,
    write_motion_video,
)


def test_add_media_source_never_replaces_user_images_inside_project(tmp_path):
    image_path = write_image(tmp_path / "project/frames/day/0.png", np.full((40, 40), 4000, np.uint16))
    original_content = image_path.read_bytes()
    assert run_cli("keypoints", "new", tmp_path / "project", image_path.parent, *POINTS_OPTION).exit_code == 0
    assert image_path.read_bytes() == original_content


def test_add_media_source_recognizes_directory_with_changed_images(tmp_path):
    for index in range(3):
        write_image(tmp_path / f"photos/{index}.png", render_poses(make_pose(50 * index, 50)))
    directory = create_project_from_media(tmp_path, tmp_path / "photos").directory
    (tmp_path / "photos/0.png").unlink()
    run_cli("keypoints", "add", directory, tmp_path / "photos")
    assert [frame.source_name for frame in open_project(directory).frames] == ["photos"] * 3


def test_add_media_source_recognizes_moved_video(tmp_path):
    video_path = write_motion_video(tmp_path / "walk.mp4")
    project = create_project_from_media(tmp_path, video_path, "--frames", 4)
    LabelEditor(project).set_labels(project.frames[0], make_pose(70, 120))
    original_labels = read_saved_labels(project.directory)
    moved_path = video_path.rename(tmp_path / "renamed.mp4")
    assert "walk.mp4 has been moved" in run_cli_expecting_error("keypoints", "add", project.directory)
    assert len(load_samples(open_project(project.directory))) == 1

    run_cli("keypoints", "add", project.directory, moved_path, "--frames", 2)
    assert read_saved_labels(project.directory)[:4] == original_labels
    sources = open_project(project.directory).media_sources
    assert [(source.name, source.path) for source in sources] == [("walk", moved_path.as_posix())]

from eyecontact.tools.keypoints.dataset import load_samples
from eyecontact.tools.keypoints.editor import LabelEditor
from eyecontact.tools.keypoints.project_loader import open_project
from support.media import write_image
from support.synthetic_keypoints import create_project_from_media, render_poses


def test_load_samples_keeps_labels_with_their_images_when_one_is_missing(tmp_path, caplog):
    sizes_wh = [(320, 240), (200, 400), (640, 200)]
    for index, size_wh in enumerate(sizes_wh):
        write_image(tmp_path / f"photos/{index}.jpg", render_poses(size_wh=size_wh))
    project = create_project_from_media(tmp_path, tmp_path / "photos")
    project.frames.sort(key=lambda frame: frame.frame_index)
    editor = LabelEditor(project)
    for frame, (width, height) in zip(project.frames, sizes_wh, strict=True):
        editor.set_labels(frame, {"head": (width - 5, height - 5)})
    (project.directory / project.frames[0].image_path).unlink()

    samples = load_samples(open_project(project.directory))
    assert [tuple(sample.xy[0] + 5) for sample in samples] == sizes_wh[1:]
    assert [sample.size_wh for sample in samples] == sizes_wh[1:]
    assert "0.jpg.png is missing" in caplog.text
    assert len(open_project(project.directory).labeled_frames) == 3

import pytest
from eyecontact.realtime import NoCameraError, SourceError, open_source
from support.media import create_noise_image, write_image, write_video
from support.sources import create_gray_images, read_frames


@pytest.fixture
def two_cameras(fake_cameras):
    fake_cameras.add_device(2, name="Integrated Camera")
    fake_cameras.add_device(4, name="USB Camera")


def test_open_source_without_camera_suggests_demo():
    with pytest.raises(NoCameraError, match="eyecontact demo"):
        open_source(None)


@pytest.mark.parametrize(("name", "expected_number"), [(None, 2), ("4", 4), (2, 2), ("usb", 4)])
def test_open_source_finds_camera_by_number_or_partial_name(two_cameras, name, expected_number):
    assert open_source(name).info.number == expected_number


def test_open_source_rejects_ambiguous_camera_name(two_cameras):
    with pytest.raises(SourceError, match="Several"):
        open_source("camera")


def test_open_source_lists_cameras_for_unknown_number(two_cameras):
    with pytest.raises(SourceError, match=r"no camera 0.*2: Integrated Camera; 4: USB Camera"):
        open_source("0")


def test_open_source_rejects_missing_file(tmp_path):
    with pytest.raises(SourceError, match="no file, directory or camera"):
        open_source(str(tmp_path / "a.mp4"))


def test_open_source_prefers_numbered_directory_to_camera(tmp_path, monkeypatch, fake_cameras):
    fake_cameras.add_device(1)
    monkeypatch.chdir(tmp_path)
    write_image(tmp_path / "01/a.png", create_noise_image(0))
    assert open_source("01").is_recording


def test_open_source_accepts_file_url(tmp_path):
    url = write_video(tmp_path / "a b.mp4", create_gray_images(3)).as_uri()
    assert len(read_frames(url)) == 3

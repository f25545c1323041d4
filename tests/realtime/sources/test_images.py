import struct

import cv2
import pytest
from eyecontact.realtime import SourceError
from support.media import write_image
from support.sources import create_corner_marker_image, create_gray_images, find_brightest_corner, read_frames

EXIF_ORIENTATION_TAG = 0x0112
ROTATE_CLOCKWISE = 6


@pytest.fixture
def mixed_directory(tmp_path):
    directory = tmp_path / "Bjørn 犬"
    for name, image in zip(("f1.png", "F2.PNG", "f10.jpg"), create_gray_images(3), strict=True):
        write_image(directory / name, image)
    (directory / "f3.txt").write_text("notes")
    (directory / "f4.png").write_text("not an image")
    (directory / "f5.png").touch()
    return directory


def test_directory_yields_valid_images_in_natural_order(mixed_directory):
    summaries = [(frame.index, frame.time_s, frame.grey[0, 0]) for frame in read_frames(mixed_directory)]
    assert summaries == [(0, None, 20), (1, None, 24), (2, None, 28)]


def test_directory_logs_skipped_files(mixed_directory, caplog):
    read_frames(mixed_directory)
    assert "f3.txt" in caplog.text
    assert "f4.png" in caplog.text


def test_empty_directory_is_rejected(tmp_path):
    with pytest.raises(SourceError, match="contains no images"):
        read_frames(tmp_path)


def test_corrupt_image_is_rejected(tmp_path):
    (tmp_path / "a.png").write_bytes(b"invalid")
    with pytest.raises(SourceError, match="No image can be read"):
        read_frames(tmp_path / "a.png")


def test_exif_orientation_is_applied(tmp_path):
    jpeg = cv2.imencode(".jpg", create_corner_marker_image())[1].tobytes()
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, EXIF_ORIENTATION_TAG, 3, 1, ROTATE_CLOCKWISE, 0)
    exif_segment = b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
    (tmp_path / "a.jpg").write_bytes(jpeg[:2] + exif_segment + jpeg[2:])
    (frame,) = read_frames(tmp_path / "a.jpg")
    assert frame.size_wh == (48, 64)
    assert find_brightest_corner(frame.grey) == 1

import cv2
import numpy as np
import pytest
from eyecontact.realtime.sources.image_io import read_image
from PIL import ExifTags, Image
from support.media import write_image

GRAY_RAMP = np.arange(256, dtype=np.uint8).reshape(16, 16)
ENCODED_RAMPS = {
    "8-bit.png": GRAY_RAMP,
    "12-bit.png": np.uint16(GRAY_RAMP / 255 * 4095),
    "16-bit.png": GRAY_RAMP * np.uint16(257),
    "float.tif": np.float32(GRAY_RAMP / 255),
}


@pytest.mark.parametrize("file_name", ENCODED_RAMPS)
def test_read_image_converts_gray_to_8_bit_color(tmp_path, file_name):
    image = read_image(write_image(tmp_path / file_name, ENCODED_RAMPS[file_name]))
    assert (image == GRAY_RAMP[..., None]).all()


def test_read_image_composites_rotated_transparent_image_on_white(tmp_path):
    rgba = np.zeros((8, 16, 4), np.uint8)
    rgba[:, :4, 3] = 255
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(rgba).save(tmp_path / "rgba.png", exif=exif)
    expected = cv2.rotate(255 - rgba[..., 3], cv2.ROTATE_90_CLOCKWISE)
    assert (read_image(tmp_path / "rgba.png") == expected[..., None]).all()

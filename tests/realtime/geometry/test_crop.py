import cv2
import numpy as np
import pytest
from eyecontact.realtime.geometry.crop import Crop
from hypothesis import given
from hypothesis import strategies as st

crops = st.builds(
    Crop,
    x=st.floats(280, 320),
    y=st.floats(280, 320),
    scale=st.floats(0.5, 7),
    roll_rad=st.floats(-3, 3),
    size_wh=st.just((40, 30)),
    mirrored=st.booleans(),
)
sizes = st.tuples(st.integers(1, 4000), st.integers(1, 4000))


@given(crops)
def test_extract_pixels_agrees_with_to_image(crop):
    crop_point = np.array([8.0, 19.0])
    pixel_positions = np.mgrid[:600, :600][::-1].transpose(1, 2, 0)
    distances = np.linalg.norm(pixel_positions - crop.to_image(crop_point), axis=2)
    blob_image = np.exp(-((distances / (3 * crop.scale)) ** 2)).astype(np.float32)
    moments = cv2.moments(crop.extract_pixels(blob_image))
    np.testing.assert_allclose(np.array([moments["m10"], moments["m01"]]) / moments["m00"], crop_point, atol=0.03)


@given(st.floats(-900, 900), st.floats(-900, 900), st.floats(0.1, 30))
def test_extract_pixels_replicates_border(x, y, scale):
    assert (Crop(x, y, scale, 0, (8, 6)).extract_pixels(np.full((20, 30), 7, np.uint8)) == 7).all()


@given(crops)
def test_to_crop_inverts_to_image(crop):
    point = np.array([3.0, -7.0])
    np.testing.assert_allclose(crop.to_crop(crop.to_image(point)), point, atol=1e-9)


@given(crops)
def test_rotate_to_crop_inverts_rotate_to_image(crop):
    np.testing.assert_allclose(crop.rotate_to_crop(*crop.rotate_to_image(3, -7)), (3, -7), atol=1e-9)


@given(sizes, sizes)
def test_from_letterbox_fits_image_tightly(image_size_wh, input_size_wh):
    crop = Crop.from_letterbox(image_size_wh, input_size_wh)
    top_left, bottom_right = crop.to_crop(np.array([(0, 0), image_size_wh]) - 0.5) + 0.5
    np.testing.assert_allclose(top_left, input_size_wh - bottom_right, atol=1e-6)
    assert top_left.min() == pytest.approx(0, abs=1e-6)

import numpy as np
import pytest
from eyecontact.realtime import Frame
from eyecontact.realtime.gui.video_view import VideoView

BLUE = "#0000ff"
BLACK = "#000000"


@pytest.fixture
def video_view(qtbot):
    widget = VideoView()
    qtbot.addWidget(widget)
    widget.resize(160, 120)
    widget.show()
    return widget


@pytest.fixture
def image():
    """A BGR image whose left half is blue."""
    pixels = np.zeros((60, 80, 3), np.uint8)
    pixels[:, :40] = (255, 0, 0)
    return pixels


def grab_left_and_right_colors(video_view):
    screenshot = video_view.grab().toImage()
    return [screenshot.pixelColor(x, 60).name() for x in (30, 130)]


@pytest.mark.parametrize("mirrored", [False, True])
def test_show_frame_does_not_modify_frame(video_view, image, mirrored):
    frame = Frame.from_bgr("test", 0, 0, image)
    video_view.show_frame(frame, mirrored=mirrored)
    assert frame.bgr()[0, 0, 0] == 255


@pytest.mark.parametrize(("mirrored", "expected_colors"), [(False, [BLUE, BLACK]), (True, [BLACK, BLUE])])
def test_show_frame_draws_copy_of_pixels(video_view, image, mirrored, expected_colors):
    video_view.show_frame(Frame.from_bgr("test", 0, 0, image), mirrored=mirrored)
    image[:] = 99  # as when a worker thread reuses its buffer
    assert grab_left_and_right_colors(video_view) == expected_colors

import numpy as np
import pytest
from eyecontact.realtime import SourceError
from support.media import create_noise_image
from support.sources import iter_frames, shorten_reconnect_timeouts, take_frames


@pytest.fixture(autouse=True)
def short_timeouts(monkeypatch):
    shorten_reconnect_timeouts(monkeypatch)


def test_busy_camera_is_reported_and_released(fake_cameras):
    device = fake_cameras.add_device(is_busy=True)
    with pytest.raises(SourceError, match="Close other programs"):
        next(iter_frames(0))
    assert device.open_handle_count == 0


@pytest.mark.parametrize("supports_mjpeg", [True, False])
def test_camera_warns_of_low_frame_rate_only_without_mjpeg(fake_cameras, caplog, supports_mjpeg):
    fake_cameras.add_device(supports_mjpeg=supports_mjpeg)
    next(iter_frames(0))
    assert ("only 5 frames per second" in caplog.text) != supports_mjpeg


def test_camera_reconnects_under_new_number_after_gap(fake_cameras):
    fake_cameras.add_device()
    frame_iterator = iter_frames(0)
    frames = take_frames(frame_iterator, 3)
    fake_cameras.add_device(0, name="Another camera")
    frames += take_frames(frame_iterator, 2)
    fake_cameras.add_device(1)
    frames += take_frames(frame_iterator, 3)
    assert [frame.has_signal for frame in frames] == [True] * 3 + [False] * 2 + [True] * 3
    assert [frame.index for frame in frames] == list(range(8))
    assert (np.diff([frame.time_s for frame in frames]) > 0).all()
    assert fake_cameras.devices[0].read_count == 0


def test_camera_does_not_reconnect_to_other_device_of_same_model(fake_cameras):
    other_device = fake_cameras.add_device(0)
    fake_cameras.add_device(2)
    frames = iter_frames("Test Cam (2)")
    next(frames)
    del fake_cameras.devices[2]
    assert not any(frame.has_signal for frame in take_frames(frames, 3))
    assert other_device.read_count == 0


def test_camera_raises_after_reconnect_timeout(fake_cameras):
    fake_cameras.add_device()
    frames = iter_frames(0)
    next(frames)
    fake_cameras.devices.clear()
    with pytest.raises(SourceError, match="did not come back"):
        list(frames)


def test_frozen_camera_yields_gap_instead_of_duplicates(fake_cameras):
    fake_cameras.add_device(create_image=lambda count: create_noise_image(count if count > 40 else min(count, 3)))
    frames = take_frames(iter_frames(0), 14)
    contents = [frame.grey.tobytes() for frame in frames if frame.has_signal]
    assert len(set(contents)) == len(contents) < len(frames)
    assert frames[-1].has_signal


def test_covered_camera_is_not_treated_as_frozen(fake_cameras):
    fake_cameras.add_device(create_image=lambda _: np.zeros((48, 64, 3), np.uint8))
    assert all(frame.has_signal for frame in take_frames(iter_frames(0), 30))

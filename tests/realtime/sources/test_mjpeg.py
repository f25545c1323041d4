import cv2
import numpy as np
import pytest
from eyecontact.realtime.sources.color_prefetch import PREFETCH_FRAME_COUNT
from eyecontact.realtime.sources.mjpeg import MjpegDecoder
from support.media import create_noise_image

JPEG = cv2.imencode(".jpg", cv2.blur(create_noise_image(0), (5, 5)))[1].reshape(1, -1)
EXPECTED_BGR = cv2.imdecode(JPEG, cv2.IMREAD_COLOR)


@pytest.fixture
def decode_flags(monkeypatch):
    """Return a list to which the flags of each `cv2.imdecode` call are appended."""
    recorded_flags = []
    real_imdecode = cv2.imdecode

    def record_and_decode(buffer, flags):
        recorded_flags.append(flags)
        return real_imdecode(buffer, flags)

    monkeypatch.setattr(cv2, "imdecode", record_and_decode)
    return recorded_flags


def decode_across_prefetch_expiry(decoder):
    """Start color prefetching and let it expire. Return the first and the last frame."""
    for _ in range(2):
        decoder.decode_frame(JPEG).bgr()
    frames = [decoder.decode_frame(JPEG) for _ in range(2 * PREFETCH_FRAME_COUNT)]
    return frames[0], frames[-1]


def test_decoder_returns_same_pixels_with_and_without_prefetch(decode_flags):
    prefetched_frame, lazy_frame = decode_across_prefetch_expiry(MjpegDecoder("camera"))
    assert decode_flags[-1] == cv2.IMREAD_GRAYSCALE
    assert np.array_equal(lazy_frame.bgr(), prefetched_frame.bgr())
    assert cv2.absdiff(lazy_frame.grey, prefetched_frame.grey).max() <= 1


def test_decoder_resumes_prefetch_only_after_consecutive_color_requests(decode_flags):
    decoder = MjpegDecoder("camera")
    _, last_frame = decode_across_prefetch_expiry(decoder)
    last_frame.bgr()
    for expected_flags in (cv2.IMREAD_GRAYSCALE, cv2.IMREAD_COLOR):
        frame = decoder.decode_frame(JPEG)
        assert decode_flags[-1] == expected_flags
        assert np.array_equal(frame.bgr(), EXPECTED_BGR)


@pytest.mark.parametrize("color_request_count", [0, 2], ids=["grayscale", "color"])
def test_decoder_returns_none_for_truncated_jpeg(color_request_count):
    decoder = MjpegDecoder("camera")
    for _ in range(color_request_count):
        decoder.decode_frame(JPEG).bgr()
    assert decoder.decode_frame(JPEG[:, :100]) is None

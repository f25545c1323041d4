"""`VideoWriter`, checked by decoding its files."""

import tempfile
from contextlib import closing
from pathlib import Path

import av
import numpy as np
import pytest
from eyecontact.realtime.sinks.video_writer import H264, LOSSLESS_GRAY, VideoWriter
from hypothesis import given, settings
from hypothesis import strategies as st


def write_frames(path, encoding, images, times_s):
    with closing(VideoWriter(path, encoding)) as writer:
        for image, time_s in zip(images, times_s, strict=True):
            writer.write(image, time_s)
    return writer


def decode_frames(path):
    with av.open(str(path)) as container:
        return list(container.decode(video=0))


@settings(max_examples=15)
@given(st.integers(8, 40), st.integers(8, 40), st.sets(st.integers(1, 5000), max_size=5))
def test_lossless_encoding_preserves_pixels_and_timestamps(width, height, later_times_ms):
    times_s = [time_ms / 1000 for time_ms in sorted({0, *later_times_ms})]
    images = np.random.default_rng(0).integers(0, 256, (len(times_s), height, width), np.uint8)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "video.mkv")
        writer = write_frames(path, LOSSLESS_GRAY, images, times_s)
        frames = decode_frames(path)
    assert writer.frame_count == len(images)
    assert [frame.time for frame in frames] == pytest.approx(times_s)
    assert np.array_equal([frame.to_ndarray() for frame in frames], images)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".mov"])
def test_h264_encoding_pads_odd_size(tmp_path, suffix):
    path = tmp_path / f"new/video{suffix}"
    write_frames(path, H264, np.zeros((2, 33, 47, 3), np.uint8), [0, 0.1])
    assert [(frame.width, frame.height) for frame in decode_frames(path)] == [(48, 34)] * 2


def test_h264_encoding_keeps_frames_with_equal_timestamps(tmp_path):
    write_frames(tmp_path / "video.mp4", H264, np.zeros((3, 32, 32, 3), np.uint8), [0, 0, 0.1])
    assert len(decode_frames(tmp_path / "video.mp4")) == 3


def test_video_writer_creates_no_file_without_frames(tmp_path):
    VideoWriter(tmp_path / "new/video.mp4", H264).close()
    assert not (tmp_path / "new").exists()

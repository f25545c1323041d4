import av
import cv2
import numpy as np
import pytest
from eyecontact.realtime import SourceError
from support.media import create_noise_image, write_video
from support.sources import (
    create_corner_marker_image,
    create_gray_images,
    find_brightest_corner,
    iter_frames,
    read_frames,
)


def read_frames_until_error(path, message):
    frames = []
    with pytest.raises(SourceError, match=message):
        frames.extend(iter_frames(path))
    return frames


def write_corrupt_video(tmp_path, size_wh, corrupt_packet_index, keyframe_interval=1):
    images = [cv2.resize(create_noise_image(seed, (16, 12)), size_wh) for seed in range(30)]
    options = {"g": str(keyframe_interval), "preset": "ultrafast", "x264-params": "bframes=2:scenecut=0"}
    path = write_video(tmp_path / "a.mp4", images, codec="libx264", options=options)
    with av.open(str(path)) as container:
        offset = list(container.demux())[corrupt_packet_index].pos
    content = path.read_bytes()
    path.write_bytes(content[:offset] + b"\xff" * 8 + content[offset + 8 :])
    return path


@pytest.mark.parametrize(("counterclockwise_deg", "expected_corner"), [(-90, 1), (180, 2), (90, 3)])
def test_display_rotation_is_applied(tmp_path, counterclockwise_deg, expected_corner):
    path = write_video(tmp_path / "a.mp4", [create_corner_marker_image()] * 2, rotation=counterclockwise_deg)
    frame = read_frames(path)[0]
    assert find_brightest_corner(frame.grey) == find_brightest_corner(frame.bgr()[..., 0]) == expected_corner


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_variable_frame_rate_yields_presentation_times(tmp_path, suffix):
    times_ms = [0, 33, 67, 400, 433, 1500, 1533]
    frames = read_frames(write_video(tmp_path / f"Bjørn 犬.{suffix}", create_gray_images(7), times_ms))
    assert [frame.time_s for frame in frames] == [time_ms / 1000 for time_ms in times_ms]


def test_b_frames_are_yielded_in_presentation_order(tmp_path):
    frames = read_frames(write_video(tmp_path / "a.mp4", create_gray_images(40), options={"bf": "3"}))
    assert [frame.index for frame in frames] == list(range(40))
    limited_range_luma = 16 + (20 + 4 * np.arange(40)) * 219 / 255
    np.testing.assert_allclose([frame.grey.mean() for frame in frames], limited_range_luma, atol=1.5)
    np.testing.assert_allclose([frame.time_s for frame in frames], np.arange(40) / 25)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_truncated_video_yields_readable_frames_before_error(tmp_path, suffix):
    options = {"movflags": "faststart"} if suffix == "mp4" else None
    images = [create_noise_image(seed) for seed in range(100)]
    path = write_video(tmp_path / f"a.{suffix}", images, container_options=options)
    all_frames = read_frames(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames = read_frames_until_error(path, "ended early")
    assert len(all_frames) == 100
    assert 30 < len(frames) < 60
    np.testing.assert_array_equal(frames[-1].grey, all_frames[len(frames) - 1].grey)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"invalid" * 99, "cannot be read as a video"),
        ("a.txt", b"a line of text.\n" * 999, "no video|cannot be read as a video"),
    ],
    ids=["empty", "invalid", "text"],
)
def test_non_video_file_is_rejected(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=message):
        read_frames(tmp_path / name)


@pytest.mark.parametrize("corrupt_packet_index", [25, 27, 29])
def test_threaded_decoding_matches_sequential_after_late_corruption(tmp_path, monkeypatch, corrupt_packet_index):
    path = write_corrupt_video(tmp_path, (1280, 720), corrupt_packet_index, keyframe_interval=30)
    monkeypatch.setattr("os.process_cpu_count", lambda: 8)

    def read_times_s(min_threaded_pixel_count):
        monkeypatch.setattr(
            "eyecontact.realtime.sources.video_decoding.MIN_THREADED_PIXEL_COUNT", min_threaded_pixel_count
        )
        return [frame.time_s for frame in read_frames_until_error(path, "damaged")]

    threaded_times_s = read_times_s(0)
    assert threaded_times_s == read_times_s(10**9)
    assert len(threaded_times_s) >= corrupt_packet_index


@pytest.mark.parametrize("size_wh", [(64, 48), (1280, 720)], ids=["sequential", "threaded"])
def test_frames_after_corrupt_frame_keep_their_indices(tmp_path, size_wh):
    frames = read_frames_until_error(write_corrupt_video(tmp_path, size_wh, 10), "1 of its 30 frames")
    assert [frame.index for frame in frames] == [round(25 * frame.time_s) for frame in frames]
    assert len(frames) == 29

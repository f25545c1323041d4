"""Cameras and streams that change size, send damaged frames, stall or disconnect."""

import json
import threading
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from eyecontact.realtime import detect
from support.cli import run_cli_expecting_error
from support.commands import TRACK_CAMERA, TRACK_KEYPOINTS, count_video_frames
from support.fault_injection import create_single_use_stream, serve_http
from support.media import create_noise_image, write_video
from support.synthetic_keypoints import make_pose, render_poses, write_keypoint_model

pytestmark = pytest.mark.usefixtures("working_directory")


def read_track_metadata():
    return json.loads(next(Path().glob("tracks/*.json")).read_text())


def test_camera_that_lowers_resolution_keeps_coordinates(fake_cameras):
    full_size_image = render_poses(make_pose(200, 120))
    head_positions = []

    def create_image(read_count):
        image = cv2.resize(full_size_image, (160, 120)) if head_positions else full_size_image
        return image + np.uint8(read_count % 2)

    fake_cameras.add_device(create_image=create_image)
    for result in detect("keypoints", 0, model=write_keypoint_model(Path("model"))):
        head_positions.append(result.objects[0].points["head"])
        if len(head_positions) == 8:
            break
    assert np.array(head_positions) == pytest.approx(np.array([(222, 120)] * 8), abs=1.5)


def test_tracks_end_when_camera_is_rotated(prepare_command, fake_cameras):
    def create_image(read_count):
        is_rotated = any(Path().glob("tracks/*.csv"))
        return render_poses(make_pose(99 + read_count % 9, 99), size_wh=(120, 160) if is_rotated else (160, 120))

    fake_cameras.add_device(create_image=create_image)
    assert "from 160x120 to 120x160" in run_cli_expecting_error(*prepare_command(f"{TRACK_KEYPOINTS} 0"))
    metadata = read_track_metadata()
    assert metadata["frames"]
    assert not metadata["complete"]


def test_damaged_frames_are_recorded_as_gap_before_error(prepare_command, fake_cameras):
    def create_image(read_count):
        if Path("gaze.csv").exists():
            raise cv2.error("!buf.empty()")
        return create_noise_image(read_count)

    device = fake_cameras.add_device(create_image=create_image)
    assert "damaged frames" in run_cli_expecting_error(*prepare_command(TRACK_CAMERA))
    assert "no_signal" in Path("gaze.csv").read_text()
    assert device.open_handle_count == 0


@pytest.mark.parametrize("blocks_on_first_read", [True, False])
def test_blocked_camera_driver_ends_with_error(prepare_command, fake_cameras, monkeypatch, blocks_on_first_read):
    monkeypatch.setattr("eyecontact.realtime.sources.camera.Camera.stall_timeout_s", 1)
    monkeypatch.setattr("eyecontact.realtime.pipeline.CAPTURE_JOIN_TIMEOUT_S", 0)
    unblocked = threading.Event()

    def create_image(read_count):
        if blocks_on_first_read or Path("gaze.csv").exists():
            unblocked.wait(60)
        return create_noise_image(read_count)

    fake_cameras.add_device(create_image=create_image)
    message = run_cli_expecting_error(*prepare_command(TRACK_CAMERA))
    unblocked.set()
    assert "Test Cam has stalled" in message


def test_disconnected_stream_keeps_results(prepare_command):
    images = [render_poses(make_pose(60 + index, 120)) for index in range(30)]
    with serve_http(create_single_use_stream(images)) as address:
        assert "5XX" in run_cli_expecting_error(*prepare_command(f"{TRACK_KEYPOINTS} http://{address}/ --draw"))
    assert count_video_frames(next(Path().glob("tracks/*.mp4"))) == read_track_metadata()["frames"] > 0


def test_unresponsive_server_times_out(monkeypatch):
    monkeypatch.setattr("eyecontact.realtime.sources.stream.OPEN_AND_READ_TIMEOUTS_S", (0.3, 0.3))
    with serve_http(lambda _: time.sleep(2)) as address:
        assert "does not answer" in run_cli_expecting_error("detect", "eyes", f"http://{address}/")


def test_truncated_download_is_reported():
    content = write_video(Path("a.ts"), [create_noise_image(seed) for seed in range(30)]).read_bytes()

    def send_first_half(request):
        request.send_response(200)
        request.send_header("Content-Length", len(content))
        request.end_headers()
        request.wfile.write(content[: len(content) // 2])

    with serve_http(send_first_half) as address:
        assert "broke off" in run_cli_expecting_error("detect", "eyes", f"http://{address}/a.ts")

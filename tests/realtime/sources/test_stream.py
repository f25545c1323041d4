import itertools
import socket

import pytest
from eyecontact.realtime import SourceError
from support.fault_injection import send_mjpeg, serve_http
from support.media import create_noise_image, write_video
from support.sources import iter_frames, shorten_reconnect_timeouts, take_frames


@pytest.fixture(autouse=True)
def short_timeouts(monkeypatch):
    shorten_reconnect_timeouts(monkeypatch)


def test_stream_reconnects_after_disconnection():
    with serve_http(lambda request: send_mjpeg(request, map(create_noise_image, range(20)), 0.005)) as address:
        frames = take_frames(iter_frames(f"http://user:secret@{address}/video?token=secret"), 30)
    assert all(frame.is_live and frame.source == f"http://{address}/video" for frame in frames)
    signal_runs = [has_signal for has_signal, _ in itertools.groupby(frame.has_signal for frame in frames)]
    assert signal_runs == [True, False, True]


@pytest.mark.parametrize("name", ["a.mkv", "a.ts"])
def test_remote_file_is_read_as_recording(tmp_path, name):
    content = write_video(tmp_path / name, [create_noise_image(seed) for seed in range(30)]).read_bytes()

    def send_file(request):
        request.send_response(200)
        request.send_header("Content-Length", len(content))
        request.end_headers()
        request.wfile.write(content)

    with serve_http(send_file) as address:
        assert [frame.is_live for frame in iter_frames(f"http://{address}/{name}")] == [False] * 30


def test_connection_error_omits_password():
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        port = non_listening_socket.getsockname()[1]
        with pytest.raises(SourceError, match="cannot be read") as raised:
            next(iter_frames(f"http://user:secret@127.0.0.1:{port}/"))
    assert "secret" not in str(raised.value)

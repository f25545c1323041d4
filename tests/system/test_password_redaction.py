"""A stream's password appears in no message and no file."""

import subprocess
from pathlib import Path

import pytest
from eyecontact.realtime import SourceError, open_source
from eyecontact.realtime.sources.url_redaction import redact_url
from hypothesis import given
from hypothesis import strategies as st
from support.cli import run_cli, run_cli_expecting_error, start_cli_process
from support.fake_dog_engines import render_dogs
from support.fault_injection import create_single_use_stream, serve_http
from support.synthetic_keypoints import read_directory_contents, write_keypoint_model

PASSWORD = "hunter2"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("rtsp://user:p@ss/word@cam:554/live", "rtsp://cam:554/live"),
        ("http://cam/video.cgi?user=admin&pwd=word", "http://cam/video.cgi"),
        ("rtsp://cam/user=admin&password=word&channel=1.sdp", "rtsp://cam/"),
        ("http://cam/video?pwd=pass@word", "http://..."),
        ("rtsp:/user:word@cam/live", "rtsp:/cam/live"),
        ("user:word@cam/live", "cam/live"),
        ("photos/dog@2x.png", "photos/dog@2x.png"),
        (r"C:\me@work\a=1.mp4", r"C:\me@work\a=1.mp4"),
    ],
)
def test_redact_url_removes_only_credentials(url, expected):
    assert redact_url(url) == expected


@given(st.text("Z@:/?#=&%'\\ "), st.sampled_from(["rtsp://u:{}@cam/a", "http://cam/a?p={}", "rtsp://cam/pass={}"]))
def test_redact_url_removes_password_with_any_characters(characters, url_template):
    assert "Z" not in redact_url(url_template.format(f"Z{characters}Z"))


@pytest.mark.parametrize(
    "command",
    [
        "{}",
        "track 0 {}",
        "track --camera-size {}",
        "keypoints new project {} --points a",
        "batch eyes {} --out out",
        "report {} --out report.html",
        "evaluate {} --model hands",
    ],
)
def test_url_as_wrong_argument_is_redacted(command):
    message = run_cli_expecting_error(*command.format(f"rtsp://user:{PASSWORD}'\\@127.0.0.1/live").split())
    assert "127.0.0.1" in message
    assert PASSWORD not in message


@pytest.mark.parametrize("name", [f"rtsp:/user:{PASSWORD}@127.0.0.1", Path(f"rtsp://user:{PASSWORD}@127.0.0.1")])
def test_mistyped_url_is_redacted(name):
    with pytest.raises(SourceError, match=r"no file.*127\.0\.0\.1") as exception_info:
        open_source(name)
    assert PASSWORD not in str(exception_info.value)


@pytest.mark.usefixtures("fake_dog_engines", "profile_path")
@pytest.mark.parametrize(
    "command",
    [
        "track --headless --profile person.json --out out/gaze.csv",
        "detect dogs --draw out/drawn.mp4",
        "dogs --headless --out out",
        "keypoints track --model model --out out --draw",
    ],
)
def test_stream_password_reaches_no_output(command, tmp_path, monkeypatch, capfd, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("eyecontact.realtime.sources.live.LiveSource.reconnect_timeout_s", 0)
    write_keypoint_model(tmp_path / "model")
    with serve_http(create_single_use_stream([render_dogs("facing")] * 40)) as address:
        result = run_cli(*command.split(), f"http://user:{PASSWORD}@{address}/video?token={PASSWORD}")
    assert f"http://{address}/video was lost" in result.stderr
    assert PASSWORD not in "".join((result.output, caplog.text, *capfd.readouterr()))
    outputs = read_directory_contents(tmp_path / "out")
    assert outputs
    assert not [path for path, content in outputs.items() if PASSWORD.encode() in bytes(path) + content]


def test_ffmpeg_prints_no_password():
    with serve_http(lambda request: request.send_error(401)) as address:
        args = ["detect", "eyes", f"http://user:{PASSWORD}@{address}/video?token={PASSWORD}"]
        stdout, stderr = start_cli_process(args, stdout=subprocess.PIPE).communicate()
    assert "401" in stderr
    assert PASSWORD not in stdout + stderr

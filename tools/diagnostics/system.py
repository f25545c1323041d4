"""Check the installed versions, the cameras, the screens and the audio output."""

import platform
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib import metadata

import numpy as np

from ...realtime.defaults import DEFAULT_CAMERA_SIZE_WH
from ...realtime.errors import SourceError
from ...realtime.sinks.audio_player import AudioPlayer
from ...realtime.sources import Camera, list_cameras
from . import Finding

_WARMUP_S = 0.5
_MEASUREMENT_S = 1.5
_MIN_FRAME_RATE_HZ = 20
_MIN_MEAN_INTENSITY = 25
_SAMPLE_RATE_HZ = 44_100
_REQUIRED_OPENCV_PACKAGE = "opencv-contrib-python-headless"
_OPENCV_PACKAGES = [_REQUIRED_OPENCV_PACKAGE, "opencv-contrib-python", "opencv-python-headless", "opencv-python"]
_REPORTED_PACKAGES = ["numpy", "onnxruntime", "av", "PySide6-Essentials", "pyqtgraph", *_OPENCV_PACKAGES, "pycuda"]


def check_versions() -> Iterator[Finding]:
    """Yield the versions of eyecontact, the system and the main libraries, and any conflict between OpenCV packages."""
    yield Finding(f"eyecontact {metadata.version('eyecontact')}, Python {platform.python_version()}")
    yield Finding(platform.platform())
    versions = _get_installed_versions(_REPORTED_PACKAGES)
    yield Finding(", ".join(f"{name} {version}" for name, version in versions.items()))
    opencv_packages = [name for name in _OPENCV_PACKAGES if name in versions]
    if len(opencv_packages) > 1:
        yield Finding(
            "Several OpenCV packages are installed, and they overwrite each other.",
            f"pip uninstall {' '.join(opencv_packages)} && pip install {_REQUIRED_OPENCV_PACKAGE}",
        )


def _get_installed_versions(package_names: list[str]) -> dict[str, str]:
    versions = {}
    for name in package_names:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def check_cameras(size_wh: tuple[int, int] | None) -> Iterator[Finding]:
    """Open each camera at `size_wh`, or at the default size, and yield its actual frame size and rate."""
    camera_infos = list_cameras()
    if not camera_infos:
        yield Finding("None found.", "Plug one in, or give a phone's stream or a video as the SOURCE.")
    for info in camera_infos:
        try:
            finding = _measure_camera(Camera(info, size_wh or DEFAULT_CAMERA_SIZE_WH))
        except SourceError as error:
            finding = Finding("not available", str(error))
        yield Finding(f"{info.number}: {info.name}, {finding.text}", finding.fix)


def _measure_camera(camera: Camera) -> Finding:
    """Measure the rate of distinct frames, which in dim light is often half the rate that the driver reports."""
    timestamps_s = []
    frame = None
    with closing(camera.connect()) as frames:
        for frame in frames:
            timestamps_s.append(frame.captured_at)
            if timestamps_s[-1] - timestamps_s[0] > _WARMUP_S + _MEASUREMENT_S:
                break
    steady_timestamps_s = [time_s for time_s in timestamps_s if time_s - timestamps_s[0] >= _WARMUP_S]
    if frame is None or len(steady_timestamps_s) < 2:
        return Finding("delivers no frames, or always the same one", "Close other programs that use it, and replug it.")
    frame_rate_hz = (len(steady_timestamps_s) - 1) / (steady_timestamps_s[-1] - steady_timestamps_s[0])
    width, height = frame.size_wh
    text = f"{width}x{height} at {frame_rate_hz:.0f} frames per second"
    if frame.grey.mean() < _MIN_MEAN_INTENSITY:
        return Finding(f"{text}, but nearly black", "Open its cover, or add light.")
    if frame_rate_hz < _MIN_FRAME_RATE_HZ:
        return Finding(text, "Add light, try another USB port, or use --camera-size 640x480.")
    return Finding(text)


def check_screens() -> Iterator[Finding]:
    """Yield the size of each monitor. Qt runs in a subprocess, because it aborts a process in which it cannot start."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", f"{__package__}.monitors"]
    process = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", stdin=subprocess.DEVNULL)
    if process.returncode:
        last_error_line = process.stderr.strip().rpartition("\n")[2]
        yield Finding("No window can be opened.", last_error_line.removeprefix("Error: "))
    for line in process.stdout.splitlines():
        yield Finding(*line.split("\t"))


def check_sound() -> Iterator[Finding]:
    """Play one silent sample, and yield whether an audio device accepted it."""
    with closing(AudioPlayer()) as player:
        has_device = player.play_samples(np.zeros(1, np.float32), _SAMPLE_RATE_HZ)
    if has_device:
        yield Finding("A sound device works.")
    else:
        yield Finding("No device.", "Connect a speaker to call the dogs.")

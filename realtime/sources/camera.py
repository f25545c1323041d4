"""Cameras that are connected to this machine, read through OpenCV."""

import importlib
import logging
import sys
import threading
import time
from collections.abc import Generator
from dataclasses import dataclass
from typing import override

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras

from ...engines.common.parameters import format_parameter
from ..defaults import DEFAULT_CAMERA_SIZE_WH
from ..errors import NoCameraError, SourceError
from ..frames import Frame
from .live import LiveSource
from .mjpeg import MjpegDecoder
from .url_redaction import redact_url

log = logging.getLogger(__name__)
PHOTO_SIZE_WH = (1920, 1080)
FROZEN_TIMEOUT_S = 1.5
PERMISSION_TIMEOUT_S = 120
# Sensor noise makes every frame unique, unless its gray levels span no more than this, as behind a lens cover.
MAX_BLANK_INTENSITY_RANGE = 8
# On Windows, Media Foundation can take a minute to open a camera; DirectShow does not.
CAPTURE_BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
_REQUESTED_FRAME_RATE_HZ = 30
_LOW_FRAME_RATE_HZ = 15
_MJPEG_FOURCC = cv2.VideoWriter.fourcc(*"MJPG")
_COMPARISON_STRIDE = 8


@dataclass(frozen=True)
class CameraInfo:
    """The identity of a connected camera.

    Attributes:
        number: The system's index of the camera, which may change when it is reconnected.
        name: A unique display name. The second camera of one model has the suffix "(2)".
        model: The product name that the camera reports.
        path: The device path, or the index as a string if the system reports none.
    """

    number: int
    name: str
    model: str
    path: str


def list_cameras() -> list[CameraInfo]:
    """List the connected cameras without opening them.

    Returns:
        One entry per camera, sorted by `number`. Its `number` or `name` can be passed as a source.
    """
    cameras: list[CameraInfo] = []
    for device in sorted(enumerate_cameras(CAPTURE_BACKEND), key=lambda device: device.index):
        same_model_count = sum(camera.model == device.name for camera in cameras)
        name = f"{device.name} ({same_model_count + 1})" if same_model_count else device.name
        cameras.append(CameraInfo(device.index, name, device.name, device.path or str(device.index)))
    return cameras


def find_camera(query: int | str | None) -> CameraInfo:
    """Return the camera whose number is `query` or whose name contains it, or the first camera if it is None."""
    cameras = list_cameras()
    if isinstance(query, str):
        return _find_camera_by_name(cameras, query)
    if not cameras:
        raise NoCameraError("No camera was found. Plug one in, or see the tracker work without one: eyecontact demo")
    for camera in cameras:
        if query in (None, camera.number):
            return camera
    raise SourceError(f"There is no camera {query}. Choose one of these ({_format_cameras(cameras)}).")


def _find_camera_by_name(cameras: list[CameraInfo], name: str) -> CameraInfo:
    partial_matches = [camera for camera in cameras if name.casefold() in camera.name.casefold()]
    matches = [camera for camera in partial_matches if camera.name.casefold() == name.casefold()] or partial_matches
    if len(matches) > 1:
        raise SourceError(
            f"Several cameras have {name!r} in their name. Use a number instead ({_format_cameras(cameras)})."
        )
    if not matches:
        hint = f", or choose a camera ({_format_cameras(cameras)})" if cameras else ""
        raise SourceError(f"There is no file, directory or camera called {redact_url(name)}. Check the path{hint}.")
    return matches[0]


def _format_cameras(cameras: list[CameraInfo]) -> str:
    return "; ".join(f"{camera.number}: {camera.name}" for camera in cameras)


class Camera(LiveSource):
    """A connected camera. Duplicate frames are dropped, and a frozen camera counts as disconnected."""

    # Blank frames are yielded even during a disconnection, so only a blocked driver call reaches this timeout.
    stall_timeout_s = 30 + (PERMISSION_TIMEOUT_S if sys.platform == "darwin" else 0)

    def __init__(self, info: CameraInfo, size_wh: tuple[int, int] = DEFAULT_CAMERA_SIZE_WH) -> None:
        self.name = f"Camera {info.name}"
        self.info = info
        self._requested_size_wh = size_wh
        self._previous_image: np.ndarray | None = None
        self._other_camera_paths = {camera.path for camera in list_cameras()} - {info.path}

    @override
    def connect(self) -> Generator[Frame]:
        if sys.platform == "darwin":
            _wait_for_macos_permission()
        capture = cv2.VideoCapture(self._find_current_number(), CAPTURE_BACKEND)
        try:
            if not capture.isOpened():
                raise SourceError(
                    f"{self.name} cannot be opened. Close other programs that use it, "
                    "and check that this one is allowed to use the camera."
                )
            self._configure_capture(capture)
            yield from self._read_frames(capture)
        except cv2.error as error:  # OpenCV raises it for a truncated MJPEG frame
            raise SourceError(f"{self.name} sends damaged frames. Check its cable, and start again.") from error
        finally:
            capture.release()

    def _find_current_number(self) -> int:
        """Return the camera's number, which may change on reconnection and be reassigned to another camera."""
        for camera in list_cameras():
            if camera.model == self.info.model and camera.path not in self._other_camera_paths:
                return camera.number
        raise SourceError(f"{self.name} is unplugged. Plug it in and start again.")

    def _configure_capture(self, capture: cv2.VideoCapture) -> None:
        """Request the frame size and MJPEG. Uncompressed, a USB camera may deliver only five frames per second."""
        capture.set(cv2.CAP_PROP_FOURCC, _MJPEG_FOURCC)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._requested_size_wh[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._requested_size_wh[1])
        capture.set(cv2.CAP_PROP_FPS, _REQUESTED_FRAME_RATE_HZ)
        if capture.get(cv2.CAP_PROP_FOURCC) != _MJPEG_FOURCC:  # DirectShow resets the format when the size changes
            capture.set(cv2.CAP_PROP_FOURCC, _MJPEG_FOURCC)
        if CAPTURE_BACKEND == cv2.CAP_V4L2 and capture.get(cv2.CAP_PROP_FOURCC) == _MJPEG_FOURCC:
            capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)  # `read` then returns each undecoded JPEG as one row of bytes
        frame_rate_hz = capture.get(cv2.CAP_PROP_FPS)
        if 0 < frame_rate_hz < _LOW_FRAME_RATE_HZ:
            log.warning(
                "%s delivers only %.0f frames per second at %.0fx%.0f. Try a smaller size, such as 640x480, with %s.",
                self.name,
                frame_rate_hz,
                capture.get(cv2.CAP_PROP_FRAME_WIDTH),
                capture.get(cv2.CAP_PROP_FRAME_HEIGHT),
                format_parameter("camera_size_wh"),
            )

    def _read_frames(self, capture: cv2.VideoCapture) -> Generator[Frame]:
        """Yield each new frame, until a read fails or no new frame arrives for `FROZEN_TIMEOUT_S`."""
        last_change_s = time.perf_counter()
        decoder = MjpegDecoder(self.name)
        while (image := capture.read()[1]) is not None:
            is_decoded = image.ndim == 3
            frame = Frame.from_bgr(self.name, 0, 0, image, is_live=True) if is_decoded else decoder.decode_frame(image)
            if frame and (not _is_duplicate(image, self._previous_image) or _is_blank(frame)):
                self._previous_image = image
                last_change_s = frame.captured_at
                yield frame
            elif time.perf_counter() - last_change_s > FROZEN_TIMEOUT_S:
                return


def _wait_for_macos_permission() -> None:
    """Request camera access and wait for the answer. OpenCV requests it too, but fails without waiting."""
    av_foundation = importlib.import_module("AVFoundation")
    answer_event = threading.Event()
    av_foundation.AVCaptureDevice.requestAccessForMediaType_completionHandler_(
        av_foundation.AVMediaTypeVideo, lambda _: answer_event.set()
    )
    answer_event.wait(PERMISSION_TIMEOUT_S)


def _is_duplicate(image: np.ndarray, previous_image: np.ndarray | None) -> bool:
    if previous_image is None:
        return False
    subsample = np.s_[::_COMPARISON_STRIDE, ::_COMPARISON_STRIDE]  # rejects most frames at a fraction of the cost
    return np.array_equal(image[subsample], previous_image[subsample]) and np.array_equal(image, previous_image)


def _is_blank(frame: Frame) -> bool:
    return bool(np.ptp(frame.grey) <= MAX_BLANK_INTENSITY_RANGE)

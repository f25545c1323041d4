"""Fakes of the system's camera list and of `cv2.VideoCapture`."""

import dataclasses
import time
from types import SimpleNamespace

import cv2

from support.media import create_noise_image


@dataclasses.dataclass
class FakeDevice:
    """A camera's behavior, and counters of how it was used."""

    name: str = "Test Cam"
    create_image: object = create_noise_image  # maps `read_count` to a BGR image
    is_busy: bool = False
    open_delay_s: float = 0
    frame_rate_hz: float = 100
    supports_mjpeg: bool = True
    open_handle_count: int = 0
    read_count: int = 0
    properties: dict = dataclasses.field(default_factory=dict)


class FakeCameras:
    """The connected devices, by camera number."""

    def __init__(self):
        self.devices = {}

    def add_device(self, number=0, **fields):
        self.devices[number] = FakeDevice(**fields)
        return self.devices[number]

    def enumerate_cameras(self, _backend):
        return [
            SimpleNamespace(index=number, name=device.name, path=f"/dev/video{number}")
            for number, device in self.devices.copy().items()
        ]

    def open(self, number, _backend):
        return FakeCapture(self, number)


class FakeCapture:
    """The methods of `cv2.VideoCapture` that the camera source calls."""

    def __init__(self, cameras, number):
        self.cameras = cameras
        self.number = number
        self.device = cameras.devices[number]
        time.sleep(self.device.open_delay_s)
        self.device.open_handle_count += 1

    def isOpened(self):
        return not self.device.is_busy

    def set(self, property_id, value):
        if property_id != cv2.CAP_PROP_FOURCC or self.device.supports_mjpeg:
            self.device.properties[property_id] = value

    def get(self, property_id):
        if property_id == cv2.CAP_PROP_FPS:
            return 30 if self.get(cv2.CAP_PROP_FOURCC) else 5
        return self.device.properties.get(property_id, 0)

    def read(self):
        time.sleep(1 / self.device.frame_rate_hz)
        if self.cameras.devices.get(self.number) is not self.device:
            return False, None
        self.device.read_count += 1
        image = self.device.create_image(self.device.read_count)
        if self.device.properties.get(cv2.CAP_PROP_CONVERT_RGB) == 0:
            # V4L2 returns the undecoded JPEG as one row of bytes. BMP takes the same path and is lossless.
            image = cv2.imencode(".bmp", image)[1].reshape(1, -1)
        return True, image

    def release(self):
        self.device.open_handle_count -= 1

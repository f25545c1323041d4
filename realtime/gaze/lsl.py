"""Gaze and marker streams on Lab Streaming Layer (LSL).

Anyone on the local network can read them, so they are opt-in.
"""

import importlib
import math
import platform
import time
from typing import Any, NamedTuple

from ..errors import OutputError
from .types import Gaze, get_head_angles_deg

_CLOCK_READING_COUNT = 9


class Channel(NamedTuple):
    """The description of one channel, in the XDF format's conventions for gaze."""

    label: str
    type: str
    unit: str
    eye: str = "both"


CHANNELS = (
    Channel("x", "ScreenX", "pixels"),
    Channel("y", "ScreenY", "pixels"),
    Channel("smooth_x", "ScreenX", "pixels"),
    Channel("smooth_y", "ScreenY", "pixels"),
    Channel("confidence", "Confidence", "normalized"),
    Channel("blink", "Blink", "normalized"),
    Channel("frame", "FrameNumber", "count"),
    Channel("head_yaw", "HeadAngle", "degrees"),
    Channel("head_pitch", "HeadAngle", "degrees"),
    Channel("head_roll", "HeadAngle", "degrees"),
)


class LslOutlets:
    """A gaze outlet and a marker outlet.

    Both have an irregular rate, because a reader spaces a regular stream's samples evenly, even over dropped frames.
    """

    def __init__(self) -> None:
        try:
            pylsl = importlib.import_module("pylsl")
        except (ImportError, RuntimeError) as error:
            raise OutputError(f'Lab Streaming Layer needs: pip install "eyecontact[lsl]" ({error})') from error
        source_id = f"eyecontact-{platform.node()}"  # a recorder reconnects to a stream by its source ID
        self._gaze_outlet = pylsl.StreamOutlet(_create_gaze_stream_info(pylsl, f"{source_id}-gaze"))
        self._marker_outlet = pylsl.StreamOutlet(
            pylsl.StreamInfo("eyecontact markers", "Markers", 1, pylsl.IRREGULAR_RATE, "string", f"{source_id}-markers")
        )
        # Both clocks run at the same rate. A thread switch between the two calls inflates a reading, hence the minimum.
        self._clock_offset_s = min(-time.perf_counter() + pylsl.local_clock() for _ in range(_CLOCK_READING_COUNT))

    def write(self, result: Gaze) -> None:
        """Push one gaze sample, stamped with its frame's capture time. Missing values are NaN."""
        sample = result.sample
        values = (sample.x, sample.y, sample.smooth_x, sample.smooth_y, sample.confidence, sample.blink, sample.frame)
        row = [math.nan if value is None else value for value in (*values, *get_head_angles_deg(result))]
        self._gaze_outlet.push_sample(row, result.frame.captured_at + self._clock_offset_s)

    def mark(self, text: str, timestamp: float) -> None:
        """Push the marker `text`. `timestamp` is on the clock of `time.perf_counter`."""
        self._marker_outlet.push_sample([text], timestamp + self._clock_offset_s)


def _create_gaze_stream_info(pylsl: Any, source_id: str) -> Any:
    stream_info = pylsl.StreamInfo("eyecontact", "Gaze", len(CHANNELS), pylsl.IRREGULAR_RATE, "double64", source_id)
    channels_element = stream_info.desc().append_child("channels")
    for channel in CHANNELS:
        channel_element = channels_element.append_child("channel")
        for key, value in channel._asdict().items():
            channel_element.append_child_value(key, value)
    stream_info.desc().append_child("acquisition").append_child_value("manufacturer", "eyecontact")
    return stream_info

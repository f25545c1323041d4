"""Separate deliberate head movement from postural sway and landmark noise.

Lengths are in interocular distances (IOD), so they do not depend on the distance from the camera. One degree of head
rotation moves the nose by about 0.03 IOD.
"""

import math

import numpy as np

from .input_sample import InputSample
from .timers import MAX_BLINK_DURATION_S

SMOOTHING_TIME_CONSTANT_S = 0.04
DEAD_ZONE_IOD = 0.006
MAX_SWAY_IOD_PER_S = 0.03


class HeadMotionFilter:
    """A dead-zone filter on the nose position, around an anchor that follows the nose at the speed of sway.

    A movement starts when the nose leaves the dead zone, and passes unattenuated until it slows to that speed.

    Attributes:
        position_iod: The (2,) smoothed nose position from an arbitrary origin, positive to the user's right and down.
        is_moving: Whether a deliberate movement is in progress.
    """

    def __init__(self) -> None:
        self.position_iod = np.zeros(2)
        self.is_moving = False
        self._raw_position_iod = np.zeros(2)
        self._anchor_iod = np.zeros(2)
        self._previous_sample: InputSample | None = None

    def process_sample(self, sample: InputSample) -> np.ndarray:
        """Return the (2,) deliberate displacement since the previous sample, in IOD."""
        previous_sample = self._previous_sample
        self._previous_sample = sample
        if previous_sample is None:
            return np.zeros(2)
        elapsed_s = sample.time_s - previous_sample.time_s
        if not 0 < elapsed_s <= MAX_BLINK_DURATION_S:
            return np.zeros(2)

        # The user's right is the image's left.
        displacement_px = np.subtract(sample.nose_px, previous_sample.nose_px) * (-1, 1)
        self._raw_position_iod += displacement_px / sample.interocular_px
        smoothing_factor = 1 - math.exp(-elapsed_s / SMOOTHING_TIME_CONSTANT_S)
        displacement_iod = (self._raw_position_iod - self.position_iod) * smoothing_factor
        self.position_iod = self.position_iod + displacement_iod

        offset_iod = self.position_iod - self._anchor_iod
        distance_iod = math.hypot(*offset_iod)
        max_sway_iod = MAX_SWAY_IOD_PER_S * elapsed_s
        if self.is_moving:
            self.is_moving = math.hypot(*displacement_iod) > max_sway_iod
        else:
            self.is_moving = distance_iod > DEAD_ZONE_IOD + max_sway_iod
        if self.is_moving or distance_iod <= max_sway_iod:
            self._anchor_iod = self.position_iod
        else:
            self._anchor_iod = self._anchor_iod + offset_iod * max_sway_iod / distance_iod
        return offset_iod if self.is_moving else np.zeros(2)

"""Decode a webcam's MJPEG frames, in color only when color is in use."""

import time

import cv2
import numpy as np

from ..frames import Frame
from .color_prefetch import ColorPrefetcher


class MjpegDecoder:
    """Decodes to grayscale, which takes half the time. While color is prefetched, one color decode provides both."""

    def __init__(self, source_name: str) -> None:
        self._source_name = source_name
        self._prefetcher = ColorPrefetcher()

    def decode_frame(self, jpeg: np.ndarray) -> Frame | None:
        """Return the live frame in the uint8 buffer `jpeg`, or None if that is truncated or corrupt."""
        captured_at = time.perf_counter()
        is_color = self._prefetcher.is_prefetching
        pixels = cv2.imdecode(jpeg, cv2.IMREAD_COLOR if is_color else cv2.IMREAD_GRAYSCALE)
        if pixels is None:
            return None
        gray = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) if is_color else pixels
        get_bgr = self._prefetcher.create_bgr_getter(
            lambda: pixels if is_color else np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
        )
        return Frame(self._source_name, 0, 0, gray, get_bgr, is_live=True, captured_at=captured_at)

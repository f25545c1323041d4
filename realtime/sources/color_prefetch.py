"""Lazy color conversion. Eye tracking needs only grayscale, so BGR is computed on demand unless it is in steady use."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

# The number of frames to prefetch after two consecutive ones were requested. A consumer may lag by up to 17 frames.
PREFETCH_FRAME_COUNT = 30


class ColorPrefetcher:
    """Tracks which frames' color is requested, and converts ahead on the capture thread, which has idle time."""

    def __init__(self) -> None:
        self._next_index = 0
        self._last_requested_index = -2  # so that a request for frame 0 does not count as consecutive
        self._prefetch_end_index = 0

    @property
    def is_prefetching(self) -> bool:
        """Whether the color of the next frame is converted immediately."""
        return self._next_index < self._prefetch_end_index

    def create_bgr_getter(self, convert: Callable[[], np.ndarray]) -> Callable[[], np.ndarray]:
        """Return the `bgr` callable of the next frame, whose color image `convert` computes."""
        # A list, because `pop` hands the image to exactly one thread and releases the frame's reference to it.
        prefetched_images = [convert()] if self.is_prefetching else []
        index = self._next_index
        self._next_index += 1

        def get_bgr() -> np.ndarray:
            if index == self._last_requested_index + 1:
                self._prefetch_end_index = self._next_index + PREFETCH_FRAME_COUNT
            self._last_requested_index = max(self._last_requested_index, index)
            with suppress(IndexError):
                return prefetched_images.pop()
            return convert()

        return get_bgr

"""The base class of every frame processor that keeps state between video frames."""

from abc import ABC, abstractmethod

from ..frames import Frame


class Tracker[R](ABC):
    """A callable that maps consecutive frames to results, and is reset before each still image."""

    def __call__(self, frame: Frame) -> R:
        """Return the result for `frame`."""
        if frame.is_still:
            self.reset()
        return self._process_frame(frame)

    @abstractmethod
    def reset(self) -> None:
        """Discard the state from earlier frames."""

    @abstractmethod
    def _process_frame(self, frame: Frame) -> R:
        """Update the state with `frame`, and return its result."""

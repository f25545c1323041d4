"""A live session of the dog camera, in which photo capture can be stopped and restarted while tracking continues."""

import threading
from collections.abc import Callable
from typing import override

from ..session import LiveSession
from ..sources.base import Source
from .photo_capture import PhotoCapture
from .photo_store import Photo, PhotoStore, ReviewStatus
from .tracker import DogTrackerFactory
from .trigger import CaptureSettings
from .types import Dogs


class DogSession(LiveSession[Dogs]):
    """Tracks dogs in `source`, and passes each result to `capture` on the pipeline's output thread."""

    def __init__(
        self,
        source: Source,
        engine: str,
        on_result: Callable[[], None],
        on_end: Callable[[BaseException | None], None],
        photo_store: PhotoStore,
        settings: CaptureSettings,
    ) -> None:
        self.capture = PhotoCapture(source, photo_store, settings)
        self._photo_store = photo_store
        self._settings = settings
        self._tracker_factory = DogTrackerFactory(
            tolerance=settings.tolerance, landmarks=settings.landmarks, engine=engine, scan_tiles_while_facing=True
        )
        self._capture_lock = threading.Lock()
        super().__init__(source, self._tracker_factory, on_result, on_end, result_handler=self._capture_result)

    @override
    def stop(self) -> None:
        super().stop()
        self.stop_capture()

    def set_tolerance(self, tolerance: float) -> None:
        """Change the facing tolerance of both the trigger and the running tracker."""
        self._settings.tolerance = tolerance
        self._tracker_factory.tolerance = tolerance

    def set_review_status(self, photo: Photo, status: ReviewStatus) -> bool:
        """Set the status of `photo`. Return False, and change nothing, if a better photo has just replaced it."""
        with self._capture_lock:
            if photo not in self._photo_store.photos:
                return False
            photo.review_status = status
            return True

    def restart_capture(self) -> None:
        """Begin a new capture run, with its own photo count. Raise `OutputError` if the directory is unusable."""
        self._photo_store.prepare_directory()
        self.capture = PhotoCapture(self.source, self._photo_store, self._settings)

    def stop_capture(self) -> None:
        """End the capture run, and save its pending photo."""
        with self._capture_lock:
            self.capture.stop()

    def _capture_result(self, result: Dogs) -> None:
        with self._capture_lock:
            if not self.capture.is_stopped:
                self.capture.process_result(result)

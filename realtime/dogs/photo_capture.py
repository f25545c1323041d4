"""One capture run of the dog camera: save the trigger's candidates until the photo limit or the duration is reached."""

from pathlib import Path

from ...engines.common.interrupts import defer_interrupts
from ...engines.common.parameters import format_parameter
from ..errors import OutputError
from ..frames import compute_elapsed_s
from ..sources.base import Source
from .photo_store import Photo, PhotoStore, ReviewStatus
from .trigger import CaptureSettings, PhotoCandidate, PhotoTrigger
from .types import Dogs

SAVE_INTERVAL_S = 1  # between replacements of a photo within its facing interval, and between directory checks
MAX_FINAL_INTERVAL_S = 5  # how long a live run continues to improve its last photo


class PhotoCapture:
    """A capture run, which saves each facing interval's first candidate immediately and replaces it with better ones.

    Always call `stop` at the end of a run, even after an error, to save the pending candidate.

    Attributes:
        elapsed_s: The source's time since the first frame.
        frame_count: The number of results processed.
        captured_interval_count: The number of facing intervals for which a photo was saved.
        is_stopped: Whether the run has ended, by `stop` or by reaching a limit.
    """

    def __init__(self, source: Source, photo_store: PhotoStore, settings: CaptureSettings) -> None:
        if source.is_recording and Path(source.name).resolve() == photo_store.directory.resolve():
            raise OutputError(
                f"The output directory {photo_store.directory} is also the source, so the photos would be mixed with "
                f"the input images. Choose another {format_parameter('out')}."
            )
        self.elapsed_s = 0.0
        self.frame_count = 0
        self.captured_interval_count = 0
        self.is_stopped = False
        self._source = source
        self._photo_store = photo_store
        self._settings = settings
        self._trigger = PhotoTrigger(settings)
        self._photos_by_interval: dict[int, Photo] = {}
        self._pending_candidate: PhotoCandidate | None = None
        self._first_frame_time_s: float | None = None
        self._max_dog_count = 0
        self._interval_id: int | None = None  # of the last candidate
        # These two are values of `elapsed_s`.
        self._interval_start_s = 0.0
        self._last_disk_access_s = 0.0

    @property
    def photos(self) -> list[Photo]:
        """The photos that count toward the limit, in capture order. Any thread may read this."""
        photos = self._photos_by_interval.copy().values()
        return [photo for photo in photos if photo.review_status != ReviewStatus.DISCARDED]

    @property
    def _is_interval_active(self) -> bool:
        best_candidate = self._trigger.best_candidate
        return best_candidate is not None and best_candidate.interval_id == self._interval_id

    @property
    def _is_disk_access_due(self) -> bool:
        return self.elapsed_s - self._last_disk_access_s >= SAVE_INTERVAL_S

    @property
    def _has_reached_photo_limit(self) -> bool:
        """Whether a run without a duration has all of its photos."""
        return self._settings.for_s is None and len(self.photos) >= self._settings.photos

    def process_result(self, result: Dogs) -> None:
        """Pass `result` to the trigger, save a photo if one is due, and stop at a limit."""
        frame = result.frame
        if self._first_frame_time_s is None:
            self._first_frame_time_s = frame.timestamp_s
        self.elapsed_s = compute_elapsed_s(self._first_frame_time_s, frame.timestamp_s)
        self.frame_count += 1
        self._max_dog_count = max(self._max_dog_count, len(result.objects))
        if self._settings.for_s is not None and self.elapsed_s >= self._settings.for_s:
            self.stop()
            return

        candidate = self._trigger.process_result(result)
        if candidate:
            self._pending_candidate = candidate
        if candidate and candidate.interval_id != self._interval_id:
            self._interval_id = candidate.interval_id
            self._interval_start_s = self.elapsed_s
            self._save_pending_candidate()
        elif self._pending_candidate and (not self._is_interval_active or self._is_disk_access_due):
            self._save_pending_candidate()

        if self._has_reached_photo_limit:
            has_timed_out = frame.is_live and self.elapsed_s - self._interval_start_s >= MAX_FINAL_INTERVAL_S
            if not self._is_interval_active or has_timed_out:
                self.stop()
        elif self._is_disk_access_due and not self._pending_candidate:
            self._last_disk_access_s = self.elapsed_s
            self._photo_store.check_directory()

    def stop(self) -> None:
        """End the run, and save the best candidate so far even if it is unconfirmed. Further calls do nothing."""
        if self.is_stopped:
            return
        with defer_interrupts():
            self.is_stopped = True
            self._save_pending_candidate()
            self._pending_candidate = self._trigger.best_candidate
            self._save_pending_candidate()

    def format_status(self, result: Dogs | None) -> str:
        """Return a sentence for the user on what the run is waiting for, given the latest `result`."""
        if result and not result.frame.has_signal:
            return "Waiting for the camera."
        if not result or not (result.objects or result.missing):
            return "Waiting for a dog."
        if result.missing:
            return "A dog is out of sight."
        if len(result.objects) < self._settings.dogs:
            return f"Waiting for {self._settings.dogs} dogs."
        if not result.all_facing:
            return "Waiting for a look."
        if self._trigger.best_candidate or result.frame.is_still:
            return "Keeping the best of this look."
        return "Waiting for a sharp, steady look."

    def format_summary(self) -> str:
        """Return a sentence for the user with the number of photos, or the reason why there are none."""
        photo_count = len(self.photos)
        if photo_count:
            noun = "photo" if photo_count == 1 else "photos"
            summary = f"{photo_count} {noun} in {self._photo_store.directory}"
            if self._has_reached_photo_limit:
                summary += (
                    f". That is the limit; {format_parameter('photos')} raises it, and {format_parameter('for_s')} "
                    "keeps the best of a longer run."
                )
            return summary
        if self._photos_by_interval:
            return "Every photo was discarded."
        if not self._max_dog_count:
            return "No dog was seen, so no photo was taken."
        if self._max_dog_count < self._settings.dogs:
            return (
                f"No photo was taken: {self._settings.dogs} dogs were required, and at most {self._max_dog_count} "
                "seen together."
            )
        if self._trigger.blurred_frame_count:
            return "No photo was taken: whenever every dog looked, one was blurred. More light may help."
        return "No photo was taken: there was no moment at which every dog looked into the lens."

    @defer_interrupts()  # otherwise Ctrl-C could lose the candidate, or leave its file unlisted
    def _save_pending_candidate(self) -> None:
        candidate = self._pending_candidate
        self._pending_candidate = None
        self._last_disk_access_s = self.elapsed_s
        if not candidate:
            return
        if candidate.interval_id in self._photos_by_interval:
            self._replace_photo(candidate.interval_id, candidate)
        elif len(self.photos) < self._settings.photos:
            self._save_candidate(candidate)
        elif self._settings.for_s is not None:
            worst_interval_id = self._find_worst_unreviewed_interval()
            if worst_interval_id is not None:
                self._replace_photo(worst_interval_id, candidate)

    def _find_worst_unreviewed_interval(self) -> int | None:
        qualities = {
            interval_id: photo.quality
            for interval_id, photo in self._photos_by_interval.items()
            if photo.review_status == ReviewStatus.UNREVIEWED
        }
        return min(qualities, key=qualities.__getitem__, default=None)

    def _replace_photo(self, interval_id: int, candidate: PhotoCandidate) -> None:
        """Replace the photo of `interval_id` with `candidate`, unless it was reviewed or is at least as good."""
        photo = self._photos_by_interval[interval_id]
        if photo.review_status == ReviewStatus.UNREVIEWED and candidate.quality > photo.quality:
            self._save_candidate(candidate, replaced_interval_id=interval_id)

    def _save_candidate(self, candidate: PhotoCandidate, replaced_interval_id: int | None = None) -> None:
        replaced_photo = None if replaced_interval_id is None else self._photos_by_interval[replaced_interval_id]
        capture_time = self._source.get_capture_time(candidate.frame)
        photo = self._photo_store.save_photo(candidate.frame, capture_time, candidate.quality, replaces=replaced_photo)
        if replaced_interval_id != candidate.interval_id:
            self.captured_interval_count += 1
        if replaced_interval_id is not None:
            del self._photos_by_interval[replaced_interval_id]
        self._photos_by_interval[candidate.interval_id] = photo

"""Select photo candidates: the best frames of each facing interval, a period in which every dog faces the camera."""

import itertools
import math
from dataclasses import dataclass

from ..defaults import (
    DEFAULT_DOG_COUNT,
    DEFAULT_LANDMARK_METHOD,
    DEFAULT_PHOTO_COUNT,
    DEFAULT_PHOTO_INTERVAL_S,
    DEFAULT_TOLERANCE,
    MAX_DOG_COUNT,
)
from ..frames import Frame, compute_elapsed_s
from .sharpness import compute_sharpness
from .types import Dog, Dogs

MIN_FACING_DURATION_S = 0.1  # rejects a head that only rotates through the frontal pose
# A scan of all tiles takes this long, so a dog that is detected this soon after a frame was probably in that frame.
CONFIRMATION_DELAY_S = 0.3
INTERVAL_TIMEOUT_S = 0.7  # a shorter interruption, such as a blink, does not end a facing interval
TOLERANCE_HYSTERESIS = 1.4  # a facing interval continues up to this multiple of the tolerance
MIN_SHARPNESS = 0.15  # a face in focus scores about 0.5, or as low as 0.2 if it has little texture
MIN_BORDER_MARGIN = 0.02  # of the box width; the quality of a head that is nearer to the frame's border is reduced
BORDER_QUALITY_FACTOR = 0.5
MAX_TURN_PENALTY = 0.9

_MIN_SETTING_VALUES = {"dogs": 1, "photos": 1, "between_s": 0, "for_s": 0, "tolerance": 0}


@dataclass
class CaptureSettings:
    """The settings of a capture run. The field names are keyword arguments of `photograph_dogs`.

    Attributes:
        dogs: The minimum number of dogs in a photo.
        photos: The maximum number of photos.
        between_s: The minimum interval between photos.
        for_s: The duration of a run that keeps its best `photos` photos. With None, the run stops at that count.
        tolerance: The maximum `Dog.turn` of a dog that faces the camera.
        landmarks: The landmark estimator, "network" or "cascade".
    """

    dogs: int = DEFAULT_DOG_COUNT
    photos: int = DEFAULT_PHOTO_COUNT
    between_s: float = DEFAULT_PHOTO_INTERVAL_S
    for_s: float | None = None
    tolerance: float = DEFAULT_TOLERANCE
    landmarks: str = DEFAULT_LANDMARK_METHOD

    def __post_init__(self) -> None:
        for name, min_value in _MIN_SETTING_VALUES.items():
            value = getattr(self, name)
            if value is not None and not value >= min_value:  # also rejects NaN
                raise ValueError(f"{name} must be at least {min_value}, not {value}.")
        if self.dogs > MAX_DOG_COUNT:
            raise ValueError(f"dogs must be at most {MAX_DOG_COUNT}, not {self.dogs}.")


@dataclass(frozen=True, eq=False)
class PhotoCandidate:
    """A frame whose `quality` is higher than that of every earlier candidate with the same `interval_id`."""

    interval_id: int
    frame: Frame
    quality: float
    dog_count: int


class PhotoTrigger:
    """Groups frames into facing intervals, and emits each frame whose quality is the highest so far in its interval.

    Attributes:
        blurred_frame_count: The number of frames that were rejected only because a face was blurred.
    """

    def __init__(self, settings: CaptureSettings) -> None:
        self.blurred_frame_count = 0
        self._settings = settings
        self._interval_ids = itertools.count()
        self._confirmed_candidate: PhotoCandidate | None = None  # the last one emitted in the current interval
        self._unconfirmed_candidates: list[PhotoCandidate] = []  # later ones, in order of time and quality
        self._facing_start_s = math.inf
        self._interruption_start_s = math.inf
        self._last_photo_s = -math.inf

    @property
    def best_candidate(self) -> PhotoCandidate | None:
        """The best candidate of the current interval, confirmed or not."""
        return self._unconfirmed_candidates[-1] if self._unconfirmed_candidates else self._confirmed_candidate

    def process_result(self, result: Dogs) -> PhotoCandidate | None:
        """Add `result`, and return the candidate that it confirms, which is `CONFIRMATION_DELAY_S` old.

        A still image is evaluated immediately, as an interval of its own.
        """
        are_all_facing = result.all_facing and len(result.objects) >= self._settings.dogs
        if result.frame.is_still:
            return self._create_candidate(result) if are_all_facing else None

        time_s = result.frame.timestamp_s
        newly_confirmed = self._confirm_candidates(result, time_s)
        self._update_interval(result, time_s)
        self._facing_start_s = min(self._facing_start_s, time_s) if are_all_facing else math.inf
        is_pose_held = compute_elapsed_s(self._facing_start_s, time_s) >= MIN_FACING_DURATION_S
        if is_pose_held and compute_elapsed_s(self._last_photo_s, time_s) >= self._settings.between_s:
            candidate = self._create_candidate(result)
            if candidate:
                self._unconfirmed_candidates.append(candidate)
        return newly_confirmed

    def _confirm_candidates(self, result: Dogs, time_s: float) -> PhotoCandidate | None:
        """Return the best candidate whose delay has expired, and drop those that probably missed a non-facing dog."""
        candidates = self._unconfirmed_candidates
        newly_confirmed = None
        while candidates and compute_elapsed_s(candidates[0].frame.timestamp_s, time_s) > CONFIRMATION_DELAY_S:
            newly_confirmed = candidates.pop(0)
            self._confirmed_candidate = newly_confirmed
        if not result.all_facing:
            dog_count = len(result.objects)
            self._unconfirmed_candidates = [candidate for candidate in candidates if candidate.dog_count >= dog_count]
        return newly_confirmed

    def _update_interval(self, result: Dogs, time_s: float) -> None:
        """End the current interval if it has been interrupted for `INTERVAL_TIMEOUT_S`."""
        if self._confirmed_candidate and compute_elapsed_s(self._interruption_start_s, time_s) >= INTERVAL_TIMEOUT_S:
            self._last_photo_s = self._confirmed_candidate.frame.timestamp_s
            self._confirmed_candidate = None
        max_turn = TOLERANCE_HYSTERESIS * self._settings.tolerance
        are_all_nearly_facing = all(
            dog.facing or (dog.pose == "turned" and (dog.turn or 0) <= max_turn) for dog in result.objects
        )
        if are_all_nearly_facing and (result.objects or result.missing):
            self._interruption_start_s = math.inf
        else:
            self._interruption_start_s = min(self._interruption_start_s, time_s)

    def _create_candidate(self, result: Dogs) -> PhotoCandidate | None:
        """Return a candidate for `result`, unless it is blurred or no better than the best of its interval.

        The quality is that of the worst dog, which is below 1, plus 1 per additional dog, so more dogs always win.
        """
        frame = result.frame
        sharpness_values = [compute_sharpness(frame.grey, dog.box) for dog in result.objects]
        if min(sharpness_values) < MIN_SHARPNESS:
            self.blurred_frame_count += 1
            return None
        min_dog_quality = min(
            _compute_dog_quality(dog, sharpness, frame.size_wh)
            for dog, sharpness in zip(result.objects, sharpness_values, strict=True)
        )
        dog_count = len(result.objects)
        quality = dog_count - 1 + min_dog_quality
        best_candidate = self.best_candidate
        if best_candidate and quality <= best_candidate.quality:
            return None
        interval_id = best_candidate.interval_id if best_candidate else next(self._interval_ids)
        return PhotoCandidate(interval_id, frame, quality, dog_count)


def _compute_dog_quality(dog: Dog, sharpness: float, frame_size_wh: tuple[int, int]) -> float:
    x0, y0, x1, y1 = dog.box
    border_distance_px = min(x0, y0, frame_size_wh[0] - 1 - x1, frame_size_wh[1] - 1 - y1)
    border_factor = 1 if border_distance_px > MIN_BORDER_MARGIN * (x1 - x0) else BORDER_QUALITY_FACTOR
    return border_factor * sharpness * dog.eyes_open_probability**2 * (1 - min(dog.turn or 0, MAX_TURN_PENALTY))

"""The gaze tracker: selects one face in each frame and maps its eye features to a screen position."""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from ...calibration import Profile, Setup
from ...calibration.blink_detection import is_blinking
from ...calibration.profile_checks import check_setup
from ..defaults import DEFAULT_ENGINE, DEFAULT_METHOD
from ..eyes.landmarks import FacePose
from ..eyes.methods import METHODS, Finder, open_finder, validate_method
from ..eyes.types import Face
from ..frames import Frame, Point
from ..processor import FrameProcessor
from .features import denormalize_head_position, extract_features
from .smoothing import FixationFilter
from .subject_selection import SubjectSelector
from .types import Gaze, GazeSample, GazeStatus

_HALF_CONFIDENCE_STD_RAD = 0.1  # an expected error of about 6 degrees has a confidence of 0.5


class _RestartRequest(NamedTuple):
    profile: Profile | None
    same_person: bool


class GazeTracker:
    """A thread-safe handle that opens a gaze processor and restarts it.

    Without a profile, the processor only extracts features, which is what a calibration needs.
    """

    def __init__(
        self, profile: Profile | None = None, camera_name: str | None = None, method: str | None = None
    ) -> None:
        """Create a tracker. If `method` is None, use the eye detection method of `profile`."""
        default_method = profile.setup.method if profile and profile.setup.method in METHODS else DEFAULT_METHOD
        self.method = validate_method(method or default_method)
        self._camera_name = camera_name
        self._restart_requests = SimpleQueue[_RestartRequest]()
        self.restart_tracking(profile)

    def restart_tracking(self, profile: Profile | None, *, same_person: bool = False) -> None:
        """Redetect faces and use `profile`, from the next frame on. Any thread may call this.

        The subject is selected again unless `same_person` is set.
        """
        self._profile = profile
        self._restart_requests.put(_RestartRequest(profile, same_person))

    def get_setup(self, frame: Frame) -> Setup:
        """Return the method, model fingerprints, frame size and camera with which `frame` is measured."""
        return Setup(self.method, METHODS[self.method].get_fingerprints(), frame.size_wh, self._camera_name)

    @contextmanager
    def open(self, engine: str = DEFAULT_ENGINE) -> Iterator[FrameProcessor[Gaze]]:
        """Load the models on `engine` and yield a callable that maps a frame to its `Gaze`."""
        with open_finder(self.method, engine) as finder:
            yield _GazeProcessor(self, finder, self._profile, self._restart_requests)


class _GazeProcessor:
    """The per-frame state of an open `GazeTracker`. Only the inference thread uses it."""

    def __init__(
        self,
        tracker: GazeTracker,
        finder: Finder,
        profile: Profile | None,
        restart_requests: SimpleQueue[_RestartRequest],
    ) -> None:
        self._tracker = tracker
        self._finder = finder
        self._profile = profile
        self._restart_requests = restart_requests
        self._subject_selector = SubjectSelector()
        self._frame_size_wh: tuple[int, int] | None = None
        self._reference_pose: FacePose | None = None
        self._fixation_filter: FixationFilter | None = None

    def __call__(self, frame: Frame) -> Gaze:
        is_after_restart = self._apply_restart_requests()
        if frame.size_wh != self._frame_size_wh:
            self._configure_for_frame_size(frame)
        faces = self._finder(frame).objects
        subject = self._subject_selector.select_face(faces, frame, self._reference_pose)
        features = self._extract_open_eye_features(subject, frame)
        sample, correction_hint = self._estimate_gaze(frame, subject, features)
        return Gaze(frame, faces, subject, features, sample, self._profile, is_after_restart, correction_hint)

    def _apply_restart_requests(self) -> bool:
        """Apply the queued requests, and return whether there were any."""
        has_restarted = False
        while not self._restart_requests.empty():
            request = self._restart_requests.get()
            self._profile = request.profile
            self._frame_size_wh = None
            if not request.same_person:
                self._subject_selector = SubjectSelector()
            self._finder.reset()
            has_restarted = True
        return has_restarted

    def _configure_for_frame_size(self, frame: Frame) -> None:
        self._frame_size_wh = frame.size_wh
        self._reference_pose = None
        if self._profile:
            check_setup(self._profile, self._tracker.get_setup(frame))
            self._reference_pose = denormalize_head_position(self._profile.reference_head_position, frame.size_wh)
            self._fixation_filter = FixationFilter(self._profile.screen.diagonal_px)

    def _extract_open_eye_features(self, subject: Face | None, frame: Frame) -> np.ndarray | None:
        if subject is None or not subject.has_valid_gaze:
            return None
        features = extract_features(subject, frame.size_wh)
        if self._profile and is_blinking(features, self._profile.min_eye_openings):
            return None
        return features

    def _estimate_gaze(
        self, frame: Frame, subject: Face | None, features: np.ndarray | None
    ) -> tuple[GazeSample, str | None]:
        """Return the frame's sample, and the hint for a head pose outside the calibrated range."""
        if features is None or self._profile is None:
            return GazeSample(frame.index, frame.time_s, _get_invalid_status(frame, subject, features)), None
        gaze = self._profile.gaze_model.map_row(features)
        if not gaze:  # the only visible eye was not calibrated
            return GazeSample(frame.index, frame.time_s, "eyes_hidden"), None
        correction_hint = self._profile.head_pose_range.get_correction_hint(features)
        smooth_x, smooth_y = self._smooth_gaze((gaze.x, gaze.y), frame)
        in_range = not correction_hint
        confidence = _HALF_CONFIDENCE_STD_RAD / (_HALF_CONFIDENCE_STD_RAD + gaze.std_rad)
        sample = GazeSample(frame.index, frame.time_s, "ok", gaze.x, gaze.y, smooth_x, smooth_y, in_range, confidence)
        return sample, correction_hint

    def _smooth_gaze(self, gaze_px: Point, frame: Frame) -> Point:
        if frame.is_still:  # still images are independent of each other
            return gaze_px
        assert self._fixation_filter is not None
        return self._fixation_filter(gaze_px, frame.timestamp_s)


def _get_invalid_status(frame: Frame, subject: Face | None, features: np.ndarray | None) -> GazeStatus:
    if subject is None:
        return "no_face" if frame.has_signal else "no_signal"
    if features is None:
        return "eyes_shut" if subject.has_visible_eye else "eyes_hidden"
    return "uncalibrated"

"""The `four-box` method: a pupil is the point where four boxes meet, and the gaze is its offset from the eye's corners.

The eye net still positions the crops, and provides the corners, the lids, and whether an eye is open and visible.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np

from ...calibration.features import EYE_NAMES
from ...engines import Model
from ..frames import Frame
from ..geometry.crop import Crop
from ..objects.detector import ObjectDetector, open_object_detector
from .eye_estimator import EyeEstimator, open_eye_estimator
from .landmarks import EYEBALL_RADIUS_IOD, PUPIL_SIZE_WH, compute_iris_center, create_pupil_crop
from .types import Eye, Face, Faces, FaceTrack, GazeEstimate, average_gaze

PUPIL_MODEL = Model.from_shipped("pupil")
_MIN_PUPIL_SCORE = 0.1  # low, since the crop contains exactly one pupil
# An eye's corners lie in front of its center, so a head rotation moves them relative to the pupil. This fraction of the
# head's direction, in x and y, is added back.
_HEAD_FRACTION = np.array([0.5, 0.6])
_STD_FACTOR = 1.5  # relative to the eye net's gaze
_IDENTITY_CROP = Crop.from_letterbox(PUPIL_SIZE_WH, PUPIL_SIZE_WH)


class FourBoxEyeEstimator:
    """A `Finder` that replaces the pupils and the gaze of an `EyeEstimator`."""

    def __init__(self, eye_estimator: EyeEstimator, pupil_detector: ObjectDetector) -> None:
        self._eye_estimator = eye_estimator
        self._pupil_detector = pupil_detector

    def reset(self) -> None:
        """Discard the face tracks."""
        self._eye_estimator.reset()

    def __call__(self, frame: Frame) -> Faces:
        faces = []
        for face in self._eye_estimator(frame).objects:
            named_eyes = zip(face.eyes, EYE_NAMES, strict=True)
            eyes = tuple(self._measure_eye(frame.grey, face.track, eye, eye_name) for eye, eye_name in named_eyes)
            faces.append(Face.from_track(face.track, eyes, average_gaze(eyes)))
        return Faces(frame, faces)

    def _measure_eye(self, image: np.ndarray, track: FaceTrack, eye: Eye, eye_name: str) -> Eye:
        assert track.head_direction is not None
        if not eye.is_open:
            return eye
        center = eye.points[1:3].mean(axis=0)
        crop = create_pupil_crop(center, track.pose, eye_name)
        pixels = cv2.cvtColor(crop.extract_pixels(image), cv2.COLOR_GRAY2BGR)
        (detections,) = self._pupil_detector.detect_in_crops(pixels, [_IDENTITY_CROP], _MIN_PUPIL_SCORE)
        if not detections:
            return eye._replace(is_visible=False)
        upright_points = crop.to_crop(eye.points)
        upright_points[0] = detections[0].points["pupil"]
        points = crop.to_image(upright_points)
        eye_direction = (points[0] - center) / track.pose.interocular_px / EYEBALL_RADIUS_IOD
        x, y = (eye_direction + _HEAD_FRACTION * track.head_direction).tolist()
        return eye._replace(
            points=points,
            iris_center=crop.to_image(compute_iris_center(upright_points)).tolist(),
            gaze=GazeEstimate(x, y, _STD_FACTOR * eye.gaze.std_x, _STD_FACTOR * eye.gaze.std_y),
            features=[0] * len(eye.features),
        )


@contextmanager
def open_four_box_estimator(engine: str, min_score: float) -> Iterator[FourBoxEyeEstimator]:
    """Open the pupil detector and the networks of the `network` method on the engine named `engine`."""
    with (
        open_object_detector(PUPIL_MODEL, engine) as pupil_detector,
        open_eye_estimator(engine, min_score) as eye_estimator,
    ):
        yield FourBoxEyeEstimator(eye_estimator, pupil_detector)

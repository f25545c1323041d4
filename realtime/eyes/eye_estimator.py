"""The `network` method: every face in a frame, with its eyes and its uncalibrated gaze."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ...engines import Engine, Model, open_engine
from ..defaults import DEFAULT_ENGINE, DEFAULT_MIN_SCORE
from ..detection.detector import Detector
from ..frames import Frame
from ..geometry.crop import Crop
from .face_tracker import FaceTracker
from .landmarks import Direction, create_eye_crop
from .types import Eye, Face, Faces, FaceTrack, GazeEstimate

FACE_DETECTOR_MODEL = Model.from_shipped("face_detector")
FACE_TRACKER_MODEL = Model.from_shipped("face_tracker")
EYE_NET_MODEL = Model.from_shipped("eye_net")
# Each rejects about 0.5% of the held-out people's frames, whose error is three times that of the others.
MIN_OPEN_PROBABILITY = 0.8
MIN_VISIBLE_PROBABILITY = 0.5


def _decode_gaze(crop: Crop, head_direction: Direction, estimate: list[float]) -> GazeEstimate:
    """Add `head_direction`, weighted by the gains in the eye net's `estimate`, and map the gaze to the image."""
    x, y, std_x, std_y, head_gain_x, head_gain_y = estimate
    head_x, head_y = crop.rotate_to_crop(*head_direction)
    return GazeEstimate(*crop.rotate_to_image(x + head_gain_x * head_x, y + head_gain_y * head_y), std_x, std_y)


def _decode_eye(crop: Crop, head_direction: Direction, points: np.ndarray, values: list[float]) -> Eye:
    """Map one row of the eye net's `points` and `eyes` outputs to the image."""
    points = crop.to_image(points)
    open_probability, visible_probability = values[:2]
    return Eye(
        points=points[:-1],
        iris_center=points[-1].tolist(),
        gaze=_decode_gaze(crop, head_direction, values[2:8]),
        features=values[8:],
        is_open=open_probability > MIN_OPEN_PROBABILITY,
        is_visible=visible_probability > MIN_VISIBLE_PROBABILITY,
    )


def measure_face(eye_net: Engine, image: np.ndarray, track: FaceTrack) -> Face:
    """Run `eye_net` on the eyes of `track` in the grayscale `image`."""
    assert track.head_direction is not None
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = track.points[:4].tolist()
    right_crop = create_eye_crop(((x0 + x1) / 2, (y0 + y1) / 2), track.pose, "right")
    left_crop = create_eye_crop(((x2 + x3) / 2, (y2 + y3) / 2), track.pose, "left")
    pixels = np.array([[right_crop.extract_pixels(image)], [left_crop.extract_pixels(image)]], np.float32)
    points, eye_values, binocular_gaze = eye_net.run(pixels)
    right_values, left_values = eye_values.tolist()
    eyes = (
        _decode_eye(right_crop, track.head_direction, points[0], right_values),
        _decode_eye(left_crop, track.head_direction, points[1], left_values),
    )
    return Face.from_track(track, eyes, _decode_gaze(right_crop, track.head_direction, binocular_gaze[0].tolist()))


class EyeEstimator:
    """A `Finder` that runs the eye net once per face, on crops from the face landmarks of the same frame.

    No eye state carries over between frames, so a still image and a video frame are processed alike.
    """

    def __init__(self, face_tracker: FaceTracker, eye_net: Engine) -> None:
        self._face_tracker = face_tracker
        self._eye_net = eye_net

    def reset(self) -> None:
        """Discard the face tracks."""
        self._face_tracker.reset()

    def __call__(self, frame: Frame) -> Faces:
        return Faces(frame, [measure_face(self._eye_net, frame.grey, track) for track in self._face_tracker(frame)])


@contextmanager
def open_eye_estimator(engine: str = DEFAULT_ENGINE, min_score: float = DEFAULT_MIN_SCORE) -> Iterator[EyeEstimator]:
    """Open the three shipped networks on the engine named `engine`."""
    with (
        open_engine(FACE_DETECTOR_MODEL, engine) as detector_net,
        open_engine(FACE_TRACKER_MODEL, engine) as landmark_net,
        open_engine(EYE_NET_MODEL, engine) as eye_net,
    ):
        detector = Detector.from_model(FACE_DETECTOR_MODEL, detector_net)
        yield EyeEstimator(FaceTracker(detector, landmark_net, min_score), eye_net)

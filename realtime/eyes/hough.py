"""The `hough` method: faces and eyes from Haar cascades, and each iris from the circle Hough transform.

It does not measure the lids, the corners or the head's direction. Lids and corners are those of an average face.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

import cv2
import numpy as np

from ...calibration.features import EMBEDDING_SIZE
from ..frames import Frame
from ..geometry.crop import Crop
from .haar_tracker import HaarFaceTracker, detect_windows, load_haar_cascade
from .landmarks import EYEBALL_RADIUS_IOD, FacePose
from .types import Eye, Face, Faces, FaceTrack, GazeEstimate, average_gaze

VERSION = "1"  # increment it when the measurements change, so that saved profiles require a new calibration
EYE_CROP_SIZE_PX = 64  # also the interocular distance in crop pixels
EYE_WINDOW_RANGE_PX = (24, 48)
EYE_SCALE_FACTOR = 1.08
MIN_OPEN_WINDOW_COUNT = 5  # over both eyes
IRIS_RADII_PX = (4.6, 5.4, 6.2)
POSITION_PRIOR_WIDTH_PX = (12, 8)  # an iris this far from the eye's center, in x or y, needs e times the votes
MIN_CIRCLE_VOTES = 0.22
GAZE_STD = (0.08, 0.1)
CORNERS_AND_LIDS_IOD = np.array([(0.21, 0), (-0.21, 0), (0, -0.08), (0, 0.05)])  # of a left eye
_KERNEL_RADIUS_PX = 9
_SMOOTHING_SIGMA_PX = 0.7
_INTERIOR_SIZE_WH = (7, 7)
_PEAK_RADIUS_PX = 2
_PEAK_THRESHOLD = 0.75  # of the peak's votes
_EYE_SIGNS = (-1, 1)  # the x direction of the right eye and the left eye from the face's center


@cache
def _get_ring_kernels() -> list[tuple[np.ndarray, np.ndarray]]:
    """Return, for each iris radius, the x and y kernels of a ring's outward normal.

    The top of a ring has the lowest weight, since the upper lid usually covers it.
    """
    offsets = np.arange(-_KERNEL_RADIUS_PX, _KERNEL_RADIUS_PX + 1, dtype=np.float32)
    x, y = np.meshgrid(offsets, offsets)
    distance = np.hypot(x, y).clip(1)
    kernels = []
    for radius in IRIS_RADII_PX:
        ring = np.exp(-((distance - radius) ** 2)) * (1 + np.minimum(y / distance, 0)) * (2 - abs(y) / distance)
        kernels.append((ring * x / distance / ring.sum(), ring * y / distance / ring.sum()))
    return kernels


def _accumulate_votes(image: np.ndarray) -> np.ndarray:
    """Return the Hough accumulator of the float32 `image`, as its maximum over the radii."""
    gradient_x = cv2.Sobel(image, -1, 1, 0)
    gradient_y = cv2.Sobel(image, -1, 0, 1)
    magnitude = np.hypot(gradient_x, gradient_y)
    magnitude += 2 * magnitude.mean() + 4  # soft normalization, so that a glint's edges do not outvote the iris's
    gradient_x /= magnitude
    gradient_y /= magnitude
    votes_by_radius = [
        cv2.filter2D(gradient_x, -1, kernel_x) + cv2.filter2D(gradient_y, -1, kernel_y)
        for kernel_x, kernel_y in _get_ring_kernels()
    ]
    return np.max(votes_by_radius, axis=0)


def find_circle(image: np.ndarray, expected_center: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the center of the best dark circle near `expected_center` in `image`, and its votes from 0 to 1.

    Every edge votes for the centers that lie one radius toward its dark side, so the accumulator is a convolution.
    OpenCV's own transform ignores which side is dark, and is accurate on little more than half as many eyes.
    """
    smoothed = cv2.GaussianBlur(image.astype(np.float32), (0, 0), _SMOOTHING_SIGMA_PX)
    votes = _accumulate_votes(smoothed)
    columns, rows = np.meshgrid(np.arange(image.shape[1]), np.arange(image.shape[0]))
    offsets_x = (columns - expected_center[0]) / POSITION_PRIOR_WIDTH_PX[0]
    offsets_y = (rows - expected_center[1]) / POSITION_PRIOR_WIDTH_PX[1]
    position_prior = np.exp(-(offsets_x**2) - offsets_y**2)
    darkness_prior = (1.5 - cv2.blur(smoothed, _INTERIOR_SIZE_WH) / (smoothed.mean() + 1)).clip(0.1)
    column, row = cv2.minMaxLoc(votes * position_prior * darkness_prior)[3]
    window = np.s_[
        max(row - _PEAK_RADIUS_PX, 0) : row + _PEAK_RADIUS_PX + 1,
        max(column - _PEAK_RADIUS_PX, 0) : column + _PEAK_RADIUS_PX + 1,
    ]
    weights = (votes[window] - _PEAK_THRESHOLD * votes[window].max()).clip(0)
    if not weights.any():
        return expected_center, 0
    center = np.array([np.average(columns[window], weights=weights), np.average(rows[window], weights=weights)])
    return center, float(votes[row, column])


def _create_eye_crop(pose: FacePose, sign: int) -> Crop:
    scale = pose.interocular_px / EYE_CROP_SIZE_PX
    return Crop(pose.x + sign * pose.interocular_px / 2, pose.y, scale, 0, (EYE_CROP_SIZE_PX, EYE_CROP_SIZE_PX))


def _measure_eye(image: np.ndarray, pose: FacePose, sign: int, windows: np.ndarray, *, is_open: bool) -> Eye:
    """Measure the eye on the side `sign` of `pose`, in which the eye cascade accepted `windows`."""
    crop = _create_eye_crop(pose, sign)
    eye_center = np.vstack([windows[:, :2], (crop.x, crop.y)]).mean(axis=0)
    pupil = eye_center
    is_visible = True
    if is_open:
        circle_center, votes = find_circle(crop.extract_pixels(image), crop.to_crop(eye_center))
        pupil = crop.to_image(circle_center)
        is_visible = len(windows) > 0 or votes > MIN_CIRCLE_VOTES
    points = np.vstack([pupil, eye_center + CORNERS_AND_LIDS_IOD * (sign, 1) * pose.interocular_px])
    x, y = ((pupil - eye_center) / pose.interocular_px / EYEBALL_RADIUS_IOD).tolist()
    return Eye(points, pupil.tolist(), GazeEstimate(x, y, *GAZE_STD), [0] * EMBEDDING_SIZE, is_open, is_visible)


class HoughEyeEstimator:
    """A `Finder` that uses no neural network."""

    def __init__(self, min_score: float) -> None:
        self._face_tracker = HaarFaceTracker(min_score)
        self._eye_cascade = load_haar_cascade("eye")

    def reset(self) -> None:
        """Discard the face tracks."""
        self._face_tracker.reset()

    def __call__(self, frame: Frame) -> Faces:
        return Faces(frame, [self._measure_face(frame.grey, track) for track in self._face_tracker(frame)])

    def _measure_face(self, image: np.ndarray, track: FaceTrack) -> Face:
        crops = [_create_eye_crop(track.pose, sign) for sign in _EYE_SIGNS]
        windows_by_eye = [
            detect_windows(self._eye_cascade, image, crop, EYE_SCALE_FACTOR, EYE_WINDOW_RANGE_PX) for crop in crops
        ]
        # The cascade accepts only open eyes. Both lids blink together, so one open eye counts for both.
        is_open = sum(map(len, windows_by_eye)) >= MIN_OPEN_WINDOW_COUNT
        eyes = tuple(
            _measure_eye(image, track.pose, sign, windows, is_open=is_open)
            for sign, windows in zip(_EYE_SIGNS, windows_by_eye, strict=True)
        )
        return Face.from_track(track, eyes, average_gaze(eyes))


def open_hough_estimator(engine: str, min_score: float) -> AbstractContextManager[HoughEyeEstimator]:
    """Return the estimator as a context manager, like those of the other methods. `engine` is ignored."""
    return nullcontext(HoughEyeEstimator(min_score))

"""Single eyes with whichever labels their data set has. No data set has all of them."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ....calibration.features import EYE_NAMES
from ....realtime.eyes.landmarks import EYE_POINTS, EYE_SIZE_WH, create_eye_crop
from ....realtime.geometry.crop import Crop
from ..augmentations import blend_images
from ..data_files import read_gray_image
from ..random_choice import choose_item
from .face_photos import FacePhoto, LabeledFace

PATCH_SIZE_WH = (96, 72)
PATCH_CENTER = (np.array(PATCH_SIZE_WH) - 1) / 2
# Indices into `EYE_POINTS`.
PUPIL, OUTER_CORNER, INNER_CORNER, UPPER_LID, LOWER_LID = range(len(EYE_POINTS))
CORNERS = slice(OUTER_CORNER, INNER_CORNER + 1)
LIDS = slice(UPPER_LID, LOWER_LID + 1)

_TEACHER_PUPIL_WEIGHT = 0.35  # the teacher's pupils are biased toward the center of the eye
_MIN_OPEN_GAP_IOD = 0.075  # between the lids; with less, it is unknown whether the eye is open
_MIN_CLOSED_FRACTION = 0.6
_MIN_SHARP_SCALE = 0.42  # photo pixels per crop pixel
_MIN_FRONTAL_WIDTH = 0.55  # between the corners, as a fraction of the crop's width
_BLINK_TILE_PX = 24


@dataclass(frozen=True)
class EyeSample:
    """One eye in a photo. A label is None if it is unknown.

    Attributes:
        name: The file or person, which decides whether the eye is held out.
        gray: The photo.
        crop: The eye net's crop of `gray`.
        points: The `EYE_POINTS` (5, 2), in pixels of `gray`.
        pupil_weight: The loss weight of the pupil.
        gaze: The direction of the eye.
        is_open: Whether the eye is open.
        gaze_weights: The loss weights of the gaze in x and y.
        facing: The direction of the head.
        iris_center: The center of the visible part of the iris, where the data set marks it.
    """

    name: str
    gray: np.ndarray
    crop: Crop
    points: np.ndarray | None = None
    pupil_weight: float = 0
    gaze: np.ndarray | None = None
    is_open: bool | None = None
    gaze_weights: tuple[float, float] = (1, 1)
    facing: np.ndarray | None = None
    iris_center: np.ndarray | None = None


def compute_closed_eye_center(points: np.ndarray) -> np.ndarray:
    """Return the midpoint of the lids in `points` (5, 2). It replaces the pupil, which a closed eye hides."""
    return (points[UPPER_LID] + points[LOWER_LID]) / 2


def _extract_eye(photo: FacePhoto, face: LabeledFace, eye_name: str, pupil_weight: float) -> EyeSample:
    points = np.array([face.points[f"{eye_name}_{name}"] for name in EYE_POINTS])
    if face.eye_closure is not None:
        is_open = face.eye_closure < _MIN_CLOSED_FRACTION
    elif np.linalg.norm(points[UPPER_LID] - points[LOWER_LID]) / face.pose.interocular_px > _MIN_OPEN_GAP_IOD:
        is_open = True
    else:
        is_open = None
        pupil_weight = 0.3 * pupil_weight
    if is_open is False:
        points[PUPIL] = compute_closed_eye_center(points)
    gaze = face.gaze[eye_name] if face.gaze and is_open is not False else None
    crop = create_eye_crop(points[CORNERS].mean(axis=0), face.pose, eye_name)
    return EyeSample(photo.name, photo.gray, crop, points, pupil_weight, gaze, is_open, facing=face.facing)


def extract_eye_samples(photos: Sequence[FacePhoto], pupil_weight: float = _TEACHER_PUPIL_WEIGHT) -> list[EyeSample]:
    """Return the right and then the left eye of the first face in each of `photos`."""
    return [
        _extract_eye(photo, face, eye_name, pupil_weight)
        for photo in photos
        for face in photo.faces[:1]
        for eye_name in EYE_NAMES
    ]


def compute_direction(yaw_deg: float, pitch_deg: float) -> np.ndarray:
    """Return the direction for a yaw toward the image's right and an upward pitch."""
    yaw, pitch = np.radians([yaw_deg, pitch_deg])
    return np.array([np.sin(yaw) * np.cos(pitch), -np.sin(pitch)])


def read_tiles(path: Path, size_wh: tuple[int, int]) -> np.ndarray:
    """Return the tiles (count, height, width) of the sprite sheet at `path`, row by row."""
    sheet = read_gray_image(path)
    width, height = size_wh
    return sheet.reshape(-1, height, sheet.shape[1] // width, width).swapaxes(1, 2).reshape(-1, height, width)


def can_be_redrawn(eye: EyeSample) -> bool:
    """Return whether `eye` is sharp, open and nearly frontal, as `EyeSynthesizer` requires."""
    if not eye.is_open or eye.points is None or eye.crop.scale < _MIN_SHARP_SCALE:
        return False
    width_px = np.linalg.norm(eye.points[OUTER_CORNER] - eye.points[INNER_CORNER])
    return bool(width_px > _MIN_FRONTAL_WIDTH * EYE_SIZE_WH[0] * eye.crop.scale)


def extract_upright_patch(eye: EyeSample) -> tuple[np.ndarray, np.ndarray, Crop]:
    """Return an upright patch of `PATCH_SIZE_WH` around `eye`, the eye's points in it, and the eye net's crop of it."""
    assert eye.points is not None
    patch_crop = dataclasses.replace(eye.crop, size_wh=PATCH_SIZE_WH)
    center_x, center_y = PATCH_CENTER.tolist()
    network_crop = Crop(center_x, center_y, 1, 0, EYE_SIZE_WH)
    return patch_crop.extract_pixels(eye.gray), patch_crop.to_crop(eye.points), network_crop


def load_blink_samples(rng: np.random.Generator, directory: Path, hosts: Sequence[EyeSample]) -> list[EyeSample]:
    """Return the small tiles of open and closed eyes in `directory`, each blended into the skin of one of `hosts`."""
    width, height = PATCH_SIZE_WH
    mask = np.zeros((height, width), np.uint8)
    cv2.ellipse(mask, ((width / 2, height / 2), (54, 42), 0), (255,), -1)
    tile_center = (_BLINK_TILE_PX - 1) / 2
    eyes = []
    for state in ("open", "closed"):
        for index, tile in enumerate(read_tiles(directory / f"{state}.webp", (_BLINK_TILE_PX, _BLINK_TILE_PX))):
            skin, _, crop = extract_upright_patch(choose_item(rng, hosts))
            tile_crop = Crop(tile_center, tile_center, rng.uniform(0.44, 0.54), 0, PATCH_SIZE_WH, rng.random() < 0.5)
            inset = tile_crop.extract_pixels(tile)
            skin = cv2.convertScaleAbs(skin, alpha=float(np.mean(inset) / (np.mean(skin) + 1)))
            gray = blend_images(skin, inset, mask, 3)
            eyes.append(EyeSample(f"{state}{index // 2}", gray, crop, is_open=state == "open"))
    return eyes


def _fit_lid_curve(points: np.ndarray, lid_index: int, x: np.ndarray) -> np.ndarray:
    """Return the y at `x` of the parabola through both corners and the lid point `lid_index`."""
    lid_x, lid_y = points[[OUTER_CORNER, lid_index, INNER_CORNER]].T
    return np.polyval(np.polyfit(lid_x, lid_y, 2), x)


def lower_lid(rng: np.random.Generator, eye: EyeSample, fraction: float) -> EyeSample:
    """Return `eye` with its upper lid stretched over `fraction` of the opening, as in a blink or a downward gaze."""
    gray, points, crop = extract_upright_patch(eye)
    x, y = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in PATCH_SIZE_WH))
    upper_y = _fit_lid_curve(points, UPPER_LID, x)
    lower_y = _fit_lid_curve(points, LOWER_LID, x)
    drop_px = fraction * (lower_y - upper_y).clip(0)
    lash_px = rng.uniform(1.5, 4)
    skin_px = 14  # the height of the skin above the lid that is stretched; the lashes only move
    stretch = np.where(drop_px > 0, ((y - upper_y + skin_px) / (skin_px + drop_px - lash_px)).clip(0, 1), 0)
    lid = cv2.remap(gray, x, (y - drop_px * stretch).astype(np.float32), cv2.INTER_LINEAR)
    edge_y = upper_y + drop_px + 0.5
    opacity = ((edge_y - y) / 1.5 + 0.5).clip(0, 1).astype(np.float32)
    gray = cv2.blendLinear(lid, gray, opacity, 1 - opacity)
    points[UPPER_LID, 1] += fraction * (points[LOWER_LID, 1] - points[UPPER_LID, 1])
    is_open = fraction < _MIN_CLOSED_FRACTION
    if not is_open:
        points[PUPIL] = compute_closed_eye_center(points)
    return EyeSample(eye.name, gray, crop, points, eye.pupil_weight, is_open=is_open)

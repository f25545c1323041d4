"""The layout of a feature row: the values that are measured in one frame. No other module indexes its columns.

x points to the right of the image, and y down. A direction is the x and y of a unit vector, relative to the line to
the camera. Lengths within an eye are in interocular distances, from the midpoint of its corners, along the head's
axes. The head's position is in image diagonals, from the image center.

A row holds three gaze estimates: a binocular one, and a monocular one per eye. An estimate's inverse standard
deviation is 0 when it depends on an occluded eye. Its other fields are then undefined.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

EYE_NAMES = ("right", "left")
ESTIMATE_NAMES = ("both", *EYE_NAMES)  # in order of preference
BINOCULAR_INDEX = 0  # in ESTIMATE_NAMES
MONOCULAR_INDICES = (1, 2)  # in ESTIMATE_NAMES, per eye
EMBEDDING_SIZE = 16  # per eye, from a hidden layer of the eye network
FEATURE_DECIMALS = 6

# Profiles store these strings, so they cannot change. "span" is the interocular distance, "sureness" the inverse
# standard deviation, and "inner" the embedding.
_EYE_FIELD_NAMES = ("gaze_x", "gaze_y", "pupil_x", "pupil_y", "upper_lid", "lower_lid")
FIELD_NAMES = (
    *(f"{eye_name}_{field_name}" for eye_name in EYE_NAMES for field_name in _EYE_FIELD_NAMES),
    *("facing_x", "facing_y", "roll", "head_x", "head_y", "span"),
    *(f"{eye_name}_sureness_{axis}" for eye_name in EYE_NAMES for axis in "xy"),
    *(f"{eye_name}_inner_{index}" for eye_name in EYE_NAMES for index in range(EMBEDDING_SIZE)),
    *("both_gaze_x", "both_gaze_y", "both_sureness_x", "both_sureness_y"),
)


def _find_columns(first_field_name: str, column_count: int = 2) -> slice:
    start = FIELD_NAMES.index(first_field_name)
    return slice(start, start + column_count)


_FACING_COLUMNS = _find_columns("facing_x")
_ROLL_COLUMN = FIELD_NAMES.index("roll")
_HEAD_POSITION_COLUMNS = _find_columns("head_x", 3)
_INTEROCULAR_DISTANCE_COLUMN = FIELD_NAMES.index("span")
_GAZE_COLUMNS = tuple(_find_columns(f"{name}_gaze_x") for name in ESTIMATE_NAMES)
_INVERSE_STD_COLUMNS = tuple(_find_columns(f"{name}_sureness_x") for name in ESTIMATE_NAMES)
_PUPIL_COLUMNS = tuple(_find_columns(f"{name}_pupil_x") for name in EYE_NAMES)
_EYELID_COLUMNS = tuple(_find_columns(f"{name}_upper_lid") for name in EYE_NAMES)
_EMBEDDING_COLUMNS = tuple(_find_columns(f"{name}_inner_0", EMBEDDING_SIZE) for name in EYE_NAMES)


class EyeFeatures(NamedTuple):
    """The features of one eye in one frame."""

    gaze: Iterable[float]  # (x, y)
    pupil: Iterable[float]  # (x, y)
    eyelids: Iterable[float]  # the y of the (upper, lower) eyelid
    inverse_std: Iterable[float]  # (x, y) of `gaze`; zeros if the eye is occluded
    embedding: Iterable[float]  # EMBEDDING_SIZE values


def build_feature_row(
    *,
    right_eye: EyeFeatures,
    left_eye: EyeFeatures,
    facing: Iterable[float],
    roll_rad: float,
    head_position: Iterable[float],
    binocular_gaze: Iterable[float],
    binocular_inverse_std: Iterable[float],
) -> np.ndarray:
    """Return a row of `FIELD_NAMES`, rounded to `FEATURE_DECIMALS`. `FeatureBatch` describes the parameters."""
    values = (
        *right_eye.gaze,
        *right_eye.pupil,
        *right_eye.eyelids,
        *left_eye.gaze,
        *left_eye.pupil,
        *left_eye.eyelids,
        *facing,
        roll_rad,
        *head_position,
        *right_eye.inverse_std,
        *left_eye.inverse_std,
        *right_eye.embedding,
        *left_eye.embedding,
        *binocular_gaze,
        *binocular_inverse_std,
    )
    return np.array(values, float).round(FEATURE_DECIMALS)


class FeatureBatch:
    """Named, writable views of one feature row (fields,) or of several (n, fields).

    In the shapes below, `...` is empty for one row and n for several. An `estimate_index` indexes `ESTIMATE_NAMES`,
    and an `eye_index` indexes `EYE_NAMES`.
    """

    __slots__ = ("rows",)

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows

    @property
    def facing(self) -> np.ndarray:
        """Return the direction (..., 2) in which the head points."""
        return self.rows[..., _FACING_COLUMNS]

    @property
    def roll_rad(self) -> np.ndarray:
        """Return the clockwise rotation (...) of the head in the image."""
        return self.rows.T[_ROLL_COLUMN]

    @roll_rad.setter
    def roll_rad(self, angle_rad: np.ndarray | float) -> None:
        self.rows[..., _ROLL_COLUMN] = angle_rad

    @property
    def head_position(self) -> np.ndarray:
        """Return the x and y of the midpoint of the eyes, and the interocular distance (..., 3)."""
        return self.rows[..., _HEAD_POSITION_COLUMNS]

    @property
    def interocular_distance(self) -> np.ndarray:
        """Return the distance (...) between the eyes, in image diagonals."""
        return self.rows.T[_INTEROCULAR_DISTANCE_COLUMN]

    def get_gaze(self, estimate_index: int) -> np.ndarray:
        """Return the gaze direction (..., 2) of an estimate."""
        return self.rows[..., _GAZE_COLUMNS[estimate_index]]

    def get_inverse_std(self, estimate_index: int) -> np.ndarray:
        """Return the inverse standard deviation (..., 2) of an estimate, which is 0 where it is unavailable."""
        return self.rows[..., _INVERSE_STD_COLUMNS[estimate_index]]

    def get_pupil(self, eye_index: int) -> np.ndarray:
        """Return the position (..., 2) of an eye's pupil."""
        return self.rows[..., _PUPIL_COLUMNS[eye_index]]

    def get_embedding(self, eye_index: int) -> np.ndarray:
        """Return the embedding (..., EMBEDDING_SIZE) of an eye."""
        return self.rows[..., _EMBEDDING_COLUMNS[eye_index]]

    def has_estimate(self, estimate_index: int) -> np.ndarray:
        """Return a mask (...) of the rows in which an estimate is available."""
        return self.rows.T[_INVERSE_STD_COLUMNS[estimate_index].start] > 0

    @property
    def eye_visibility(self) -> np.ndarray:
        """Return a new mask (2, ...) of the rows in which each eye is visible."""
        return np.array([self.has_estimate(estimate_index) for estimate_index in MONOCULAR_INDICES])

    @property
    def eye_openings(self) -> np.ndarray:
        """Return a new array (2, ...) of the distance between each eye's eyelids."""
        columns = self.rows.T
        return np.array([columns[eyelids.start + 1] - columns[eyelids.start] for eyelids in _EYELID_COLUMNS])


def rotate_directions(directions: np.ndarray, angle_rad: np.ndarray) -> np.ndarray:
    """Rotate `directions` (..., 2k) clockwise by `angle_rad` (...). The head's roll maps head axes to image axes."""
    complex_directions = np.ascontiguousarray(directions).view(complex)
    return (complex_directions.T * np.exp(1j * angle_rad)).T.copy().view(float)

"""Calibration targets and their roles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .screen import Screen
from .target_samples import Dot

ROLES = ("calibration", "validation", "head", "pursuit")
_MIN_POSITION_COUNT = 3
_MIN_STD_DIAGONALS = 0.02  # along the minor axis of the positions


class Target(NamedTuple):
    """A point on the screen that the person is asked to fixate.

    Attributes:
        position_px: The (x, y) position in screen pixels. For a pursuit target it is the position in one frame,
            or the start of the path in a target sequence.
        validation: Whether the target only measures the error and is excluded from the fit.
        moving: Whether the person moves their head while fixating the target.
        pursuit: Whether the target moves.
    """

    position_px: tuple[float, float]
    validation: bool = False
    moving: bool = False
    pursuit: bool = False

    @classmethod
    def from_dot(cls, dot: Dot) -> Target:
        """Return the target that was displayed for `dot`."""
        return cls(dot.target_px, dot.validation, dot.moving)

    @property
    def role(self) -> str:
        """Return the role, as in a targets file: "calibration", "validation", "head" or "pursuit"."""
        if self.pursuit:
            return "pursuit"
        if self.validation:
            return "validation"
        return "head" if self.moving else "calibration"


def spans_area(targets_px: Sequence[tuple[float, float]], screen: Screen) -> bool:
    """Return False if `targets_px` are nearly collinear or coincident, and so leave an axis unconstrained."""
    positions_px = np.unique(np.reshape(targets_px, (-1, 2)), axis=0)
    if len(positions_px) < _MIN_POSITION_COUNT:
        return False
    min_variance = np.linalg.eigvalsh(np.cov(positions_px.T))[0]
    return bool(min_variance > (_MIN_STD_DIAGONALS * screen.diagonal_px) ** 2)

"""The random shape of a synthesized eye: its lids, its eyeball and the relief around it. See `eye_grid` for units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .eye_grid import compute_soft_mask, interpolate_linearly


class LidShape(NamedTuple):
    """The parameters of both lid curves.

    Attributes:
        upper_mm: The y of the upper lid's center, from the line between the corners.
        lower_mm: The same for the lower lid.
        gaze_x: The horizontal gaze relative to the head. The lids bulge over the cornea.
        skew: How much the inner half of the upper lid is lowered.
        narrowing: How much the lids close on both sides of the cornea.
    """

    upper_mm: float
    lower_mm: float
    gaze_x: float = 0
    skew: float = 0
    narrowing: float = 0


@dataclass(frozen=True, kw_only=True)
class EyeAnatomy:
    """The shape that all poses of one synthesized eye share. A gain is per unit of gaze direction."""

    outer_corner: list[float]
    inner_corner: list[float]
    source_lids: LidShape  # in the photo, slightly widened so that none of its eyeball remains
    eyeball_center: list[float]
    skew: float
    caruncle_mm: float
    outer_corner_shadow: float
    resting_upper_mm: float
    resting_lower_mm: float
    upper_lid_gain: float
    lower_lid_gain: float
    outer_corner_gain_y: float
    outer_corner_gain_x: float
    narrowing_gain: float  # this and the next apply to a downward gaze
    skew_gain: float
    iris_radius_mm: float
    pupil_radius_mm: float
    iris_distance_mm: float  # from the eyeball's center
    corner_depth_mm: float
    depth_slope: float
    brow_depth_mm: float
    nose_depth_mm: float
    fold_mm: float  # the height of the skin that the upper lid stretches
    lash_mm: float

    def compute_lid_curves(self, x: np.ndarray, shape: LidShape) -> tuple[np.ndarray, np.ndarray]:
        """Return the y of the upper and of the lower lid at each `x`."""
        outer_x, outer_y = self.outer_corner
        inner_x, inner_y = self.inner_corner
        t = ((x - outer_x) / (inner_x - outer_x)).clip(0, 1)
        baseline = outer_y + t * (inner_y - outer_y)
        arch = 4 * t * (1 - t)
        top = baseline + arch * (shape.upper_mm - (t - 0.5) * (0.8 + 5 * shape.gaze_x - shape.skew))
        bottom = np.maximum(top, baseline + arch * (shape.lower_mm - (t - 0.5) * (1.6 - 2 * shape.gaze_x)))
        squared_cornea_distance = ((x - self.eyeball_center[0] - self.iris_distance_mm * shape.gaze_x) / 10) ** 2
        falloff = 1 + shape.narrowing * squared_cornea_distance
        narrowed_top = interpolate_linearly(top, bottom, 0.6 - 0.6 / falloff)
        return narrowed_top, interpolate_linearly(bottom, top, 0.3 - 0.3 / falloff)

    def compute_depth(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the relief of the face at (`x`, `y`): the bulge of the eyeball, the brow, the nose and the cheek."""
        bulge = (12.5 - self.corner_depth_mm) * np.exp(-((x / 10) ** 2) - (y / 11) ** 2)
        brow = self.brow_depth_mm * compute_soft_mask(-y - 12, 14)
        nose = self.nose_depth_mm * compute_soft_mask(x - 21, 14)
        cheek = 4 * compute_soft_mask(y - 14, 14)
        return self.corner_depth_mm + self.depth_slope * x + bulge + (brow + nose + cheek)

    def sample_lid_shape(self, rng: np.random.Generator, gaze_in_head: np.ndarray) -> tuple[LidShape, bool]:
        """Return random lids for a gaze direction relative to the head, and whether they are closed."""
        lower_mm = self.resting_lower_mm + self.lower_lid_gain * gaze_in_head[1] + rng.normal(0, 0.2)
        upper_mm = self.resting_upper_mm + self.upper_lid_gain * gaze_in_head[1] + rng.normal(0, 0.3)
        choice = rng.random()
        if choice > 0.95:
            return LidShape(float(lower_mm - rng.uniform(0, 0.9)), float(lower_mm)), True
        if choice < 0.08:  # a smile
            lower_mm -= rng.uniform(0.5, 2.5)
        elif choice < 0.16:  # fatigue, or the start of a blink
            upper_mm += rng.uniform(0.5, 2.5)
        upper_mm = min(upper_mm, lower_mm - rng.uniform(3, 3.8))
        downward_gaze = max(0.0, float(gaze_in_head[1]) + 0.1)
        skew = self.skew - self.skew_gain * downward_gaze
        narrowing = self.narrowing_gain * downward_gaze
        return LidShape(float(upper_mm), float(lower_mm), float(gaze_in_head[0]), skew, narrowing), False


def sample_anatomy(rng: np.random.Generator, points_mm: np.ndarray) -> EyeAnatomy:
    """Return a random anatomy for a photographed eye with the `EYE_POINTS` `points_mm` (5, 2)."""
    _, outer_corner, inner_corner, upper_lid, lower_lid = points_mm.tolist()
    corner_y = (outer_corner[1] + inner_corner[1]) / 2
    source_lids = LidShape(
        upper_mm=upper_lid[1] - corner_y - rng.uniform(0.2, 0.8),
        lower_mm=lower_lid[1] - corner_y + rng.uniform(0.2, 0.7),
    )
    is_hooded = rng.random() < 0.35  # a fold of skin covers the inner corner and the edge of the upper lid
    eyeball_center = rng.normal((0.5 if is_hooded else -0.9, corner_y - 1.5), (0.6, 0.45)).tolist()
    skew = rng.uniform(-4, 0) if is_hooded else rng.uniform(-1.5, 1.5)
    caruncle_mm = rng.uniform(-2, 2) if is_hooded else rng.uniform(2, 4)
    outer_corner_shadow = rng.uniform(0, 0.7)
    has_low_lid = is_hooded or rng.random() < 0.1
    lid_to_pupil_mm = rng.uniform(1.2, 3.4) if has_low_lid else rng.uniform(2.6, 5.4)
    return EyeAnatomy(
        outer_corner=outer_corner,
        inner_corner=inner_corner,
        source_lids=source_lids,
        eyeball_center=eyeball_center,
        skew=skew,
        caruncle_mm=caruncle_mm,
        outer_corner_shadow=outer_corner_shadow,
        resting_upper_mm=eyeball_center[1] - corner_y - lid_to_pupil_mm,
        resting_lower_mm=eyeball_center[1] - corner_y + rng.uniform(3.6, 6),
        upper_lid_gain=rng.uniform(7, 12),
        lower_lid_gain=rng.uniform(1.5, 6),
        outer_corner_gain_y=rng.uniform(0.3, 5),
        outer_corner_gain_x=rng.uniform(0, 1.6),
        narrowing_gain=rng.uniform(0, 3),
        skew_gain=rng.uniform(0, 7),
        iris_radius_mm=rng.uniform(5.4, 6.3),
        pupil_radius_mm=rng.uniform(1.2, 3.2),
        iris_distance_mm=rng.uniform(10.1, 10.7),
        corner_depth_mm=rng.uniform(3.5, 7),
        depth_slope=rng.uniform(0.1, 0.3),
        brow_depth_mm=rng.uniform(1, 7),
        nose_depth_mm=rng.uniform(3, 12),
        fold_mm=rng.uniform(3, 9),
        lash_mm=rng.uniform(0.3, 1.5),
    )

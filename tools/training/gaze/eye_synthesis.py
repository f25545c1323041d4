"""Redraw a photographed eye with a known gaze.

The photo's skin is warped to fit new lids, and a new eyeball is rendered behind them. See `eye_grid` for the units.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from ....realtime.eyes.landmarks import EYE_SIZE_WH
from ....realtime.geometry.crop import Crop
from .eye_anatomy import LidShape, sample_anatomy
from .eye_appearance import REFLECTION_MAP_PX, sample_appearance
from .eye_grid import MM_PER_PIXEL, compute_soft_mask, get_grid_mm, interpolate_linearly
from .eye_samples import (
    CORNERS,
    PATCH_CENTER,
    PATCH_SIZE_WH,
    PUPIL,
    EyeSample,
    compute_closed_eye_center,
    extract_upright_patch,
)

_SUPERSAMPLING = 2  # of the eyeball
_WARP_RESOLUTION = 1 / 4  # at which the head's rotation is computed
_OPENING_REGION = np.s_[18:54, 20:76]  # the rows and columns of the patch that the opening can reach
_SUPERSAMPLED_REGION = tuple(slice(_SUPERSAMPLING * axis.start, _SUPERSAMPLING * axis.stop) for axis in _OPENING_REGION)
_CORNEA_RADIUS_MM = 7.8
_CORNEA_DISTANCE_MM = 5.3  # from the eyeball's center to the cornea's center of curvature
_MIN_OPEN_GAP_MM = 4  # between the lids; with less, it is undefined whether the eye is open


def _supersample_opening(field: np.ndarray) -> np.ndarray:
    return cv2.resize(field[_OPENING_REGION], None, fx=_SUPERSAMPLING, fy=_SUPERSAMPLING)


def _locate_points(points_mm: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the pixels at which the maps `x` and `y` have the values `points_mm` (n, 2), by fixed-point iteration."""
    field = np.dstack([x, y])
    pixels = (points_mm / MM_PER_PIXEL + PATCH_CENTER).astype(np.float32)
    for _ in range(5):
        pixels += (points_mm - cv2.remap(field, pixels[None], None, cv2.INTER_LINEAR)[0]) / MM_PER_PIXEL
    return pixels


class EyeSynthesizer:
    """A renderer of one photographed `eye`, with a random anatomy and appearance that all its poses share.

    `environment` is a grayscale image that the cornea may reflect.
    """

    def __init__(self, rng: np.random.Generator, eye: EyeSample, environment: np.ndarray) -> None:
        gray, points, _ = extract_upright_patch(eye)
        self._rng = rng
        self._name = eye.name
        self._patch = gray.astype(np.float32)
        self._anatomy = sample_anatomy(rng, (points - PATCH_CENTER) * MM_PER_PIXEL)
        self._appearance = sample_appearance(rng, self._anatomy, self._patch, eye.crop.scale, environment)

    def _map_to_frontal_head(self, yaw: float, pitch: float, gaze_in_head: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return, for each pixel of the patch, the x and y on the unrotated head that it shows."""
        image_x, image_y = get_grid_mm(_WARP_RESOLUTION)
        x = image_x
        y = image_y
        for _ in range(4):
            depth = self._anatomy.compute_depth(x, y)
            x = (image_x - depth * np.sin(yaw)) / np.cos(yaw)
            y = (image_y - depth * np.sin(pitch)) / np.cos(pitch)
        outer_corner_weight = np.exp(-(((x + 14) / 17) ** 2) - (y / 10) ** 2)  # the eyeball drags the skin there
        noise = cv2.resize(self._rng.normal(0, 0.12, (3, 4, 2)), x.shape[::-1], interpolation=cv2.INTER_CUBIC)
        x = x - self._anatomy.outer_corner_gain_x * gaze_in_head[0] * outer_corner_weight + noise[..., 0]
        y = y - self._anatomy.outer_corner_gain_y * gaze_in_head[1] * outer_corner_weight + noise[..., 1]
        # Linear interpolation is constant over the outermost half cell, so only the displacement is upsampled.
        dx = cv2.resize((x - image_x).astype(np.float32), PATCH_SIZE_WH)
        dy = cv2.resize((y - image_y).astype(np.float32), PATCH_SIZE_WH)
        patch_x, patch_y = get_grid_mm(1)
        return dx + patch_x, dy + patch_y

    def _warp_skin(self, x: np.ndarray, y: np.ndarray, top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
        """Return the photo sampled at (`x`, `y`), with its lids moved to the curves `top` and `bottom`."""
        anatomy = self._anatomy
        source_top, source_bottom = anatomy.compute_lid_curves(x, anatomy.source_lids)
        fold_mm = anatomy.fold_mm + (top - source_top).clip(0)
        upper_weight = (1 - (top - y - anatomy.lash_mm) / fold_mm).clip(0, 1)
        lower_weight = (1 - (y - bottom) / 9).clip(0, 1)
        upper_shift = (source_top - top) * upper_weight + np.minimum(top - y, 0)
        lower_shift = (source_bottom - bottom) * lower_weight + np.maximum(bottom - y, 0)
        source_y = y + np.where(y < (top + bottom) / 2, upper_shift, lower_shift)
        center_x, center_y = PATCH_CENTER.tolist()
        map_x = x / MM_PER_PIXEL + center_x
        map_y = source_y / MM_PER_PIXEL + center_y
        return cv2.remap(self._patch, map_x, map_y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def _render_eyeball(self, center: np.ndarray, gaze: np.ndarray) -> np.ndarray:
        """Return the supersampled sclera, iris and pupil of an eyeball at `center`, without the lids."""
        anatomy = self._anatomy
        appearance = self._appearance
        grid_x, grid_y = get_grid_mm(_SUPERSAMPLING)
        x = grid_x[_SUPERSAMPLED_REGION] - float(center[0])
        y = grid_y[_SUPERSAMPLED_REGION] - float(center[1])
        gaze_x, gaze_y = gaze.tolist()
        foreshortening = 1 / float(1 - gaze @ gaze)

        def compute_radius(plane_distance_mm: float) -> np.ndarray:
            """Return each pixel's distance from the optical axis, in a plane that is perpendicular to it."""
            dx = x - plane_distance_mm * gaze_x
            dy = y - plane_distance_mm * gaze_y
            return np.sqrt(dx * dx + dy * dy + (dx * gaze_x + dy * gaze_y) ** 2 * foreshortening)

        gradient_x, gradient_y = appearance.light_gradient
        sclera = appearance.sclera_level * (1 + gradient_x * x + gradient_y * y - (x * x + y * y) / 520).clip(0.35, 1.3)
        texture = appearance.texture[: x.shape[0], : x.shape[1]]
        radius_mm = compute_radius(anatomy.iris_distance_mm)
        limbus_mask = compute_soft_mask(radius_mm - 0.85 * anatomy.iris_radius_mm, 1.2)
        iris = appearance.iris_level * (1 + 0.4 * texture) * (1 - 0.35 * limbus_mask)
        pupil_mask = compute_soft_mask(anatomy.pupil_radius_mm - compute_radius(anatomy.iris_distance_mm + 0.3), 0.4)
        iris = interpolate_linearly(iris, 0.85 * appearance.dark_level, pupil_mask)
        reflection_px_per_mm = REFLECTION_MAP_PX / 2 / _CORNEA_RADIUS_MM
        reflection_x = (x - _CORNEA_DISTANCE_MM * gaze_x) * reflection_px_per_mm + (REFLECTION_MAP_PX - 1) / 2
        reflection_y = (y - _CORNEA_DISTANCE_MM * gaze_y) * reflection_px_per_mm + (REFLECTION_MAP_PX - 1) / 2
        iris += cv2.remap(appearance.reflection_map, reflection_x, reflection_y, cv2.INTER_LINEAR)
        iris_mask = compute_soft_mask(anatomy.iris_radius_mm - radius_mm, 0.9)
        return interpolate_linearly(sclera * (1 + 0.1 * texture), iris, iris_mask)

    def _render_opening(
        self, eyeball: np.ndarray, x: np.ndarray, upper_distance: np.ndarray, lower_distance: np.ndarray, gaze_y: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the premultiplied gray levels and the opacity of the shaded `eyeball` and the lashes.

        `upper_distance` and `lower_distance` are each pixel's distances from the two lids, positive in the opening.
        """
        anatomy = self._anatomy
        appearance = self._appearance
        gap = _supersample_opening(upper_distance + lower_distance)
        upper_distance = _supersample_opening(upper_distance)
        lower_distance = _supersample_opening(lower_distance)
        x = _supersample_opening(x)

        caruncle_mask = compute_soft_mask(x - anatomy.inner_corner[0] + anatomy.caruncle_mm, 2)
        eyeball = interpolate_linearly(eyeball, 0.55 * appearance.sclera_level, 0.8 * caruncle_mask)
        eyeball *= 1 - anatomy.outer_corner_shadow * compute_soft_mask(anatomy.outer_corner[0] + 5 - x, 7)
        upper_shadow = appearance.lid_shadow_strength * np.exp(-upper_distance.clip(0) / appearance.lid_shadow_mm)
        lower_shadow = 0.2 * np.exp(-lower_distance.clip(0) / 0.6)
        eyeball *= 1 - upper_shadow - lower_shadow

        opening_mask = compute_soft_mask(np.minimum(upper_distance, lower_distance), 0.5) * (gap / 0.8).clip(0, 1)
        lash_mm = anatomy.lash_mm * (1 + 2 * max(0, gaze_y)) * (1 + appearance.texture[0, : gap.shape[1]])
        lash_distance = lash_mm * (gap / 3).clip(0, 1) - 1.6 * abs(upper_distance)
        lash_mask = 0.85 * compute_soft_mask(lash_distance, 0.7) * (gap / 1.5).clip(0, 1)
        levels = eyeball * opening_mask * (1 - lash_mask) + appearance.dark_level * lash_mask
        opacity = 1 - (1 - opening_mask) * (1 - lash_mask)
        layers = cv2.GaussianBlur(np.dstack([levels, opacity]), (0, 0), appearance.blur_sigma_px)
        layers = cv2.resize(layers, None, fx=1 / _SUPERSAMPLING, fy=1 / _SUPERSAMPLING)
        return layers[..., 0], layers[..., 1]

    def _compute_outline_mm(self, lid_shape: LidShape) -> np.ndarray:
        """Return the outer corner, the inner corner, and the centers of the upper and the lower lid."""
        anatomy = self._anatomy
        center_x = np.array((anatomy.outer_corner[0] + anatomy.inner_corner[0]) / 2)
        top, bottom = anatomy.compute_lid_curves(center_x, lid_shape)
        return np.array([anatomy.outer_corner, anatomy.inner_corner, (center_x, top), (center_x, bottom)])

    def render_eye(self, yaw: float, pitch: float, gaze: np.ndarray) -> EyeSample:
        """Render the eye with the direction `gaze`, on a head that is rotated by `yaw` and `pitch`.

        The angles are in radians. A positive `yaw` is toward the nose's side, and a positive `pitch` is downward.
        """
        gaze_in_head = np.sin(np.arcsin(gaze) - (yaw, pitch))
        eyeball_center = self._anatomy.eyeball_center * np.cos([yaw, pitch])
        lid_shape, is_closed = self._anatomy.sample_lid_shape(self._rng, gaze_in_head)
        x, y = self._map_to_frontal_head(yaw, pitch, gaze_in_head)
        top, bottom = self._anatomy.compute_lid_curves(x, lid_shape)
        image = self._warp_skin(x, y, top, bottom)
        eyeball = self._render_eyeball(eyeball_center, gaze)
        levels, opacity = self._render_opening(eyeball, x, y - top, bottom - y, float(np.sin(pitch) + gaze_in_head[1]))
        image[_OPENING_REGION] = image[_OPENING_REGION] * (1 - opacity) + levels
        gray = (image * self._appearance.cast_shadow).clip(0, 255).astype(np.uint8)

        pupil = (eyeball_center + self._anatomy.iris_distance_mm * gaze) / MM_PER_PIXEL + PATCH_CENTER
        points = np.vstack([pupil, _locate_points(self._compute_outline_mm(lid_shape), x, y)])
        crop = Crop(points[CORNERS, 0].mean(), points[CORNERS, 1].mean(), 1, 0, EYE_SIZE_WH)
        if is_closed:
            points[PUPIL] = compute_closed_eye_center(points)
            return EyeSample(self._name, gray, crop, points, pupil_weight=1, is_open=False)
        is_open = True if lid_shape.lower_mm - lid_shape.upper_mm > _MIN_OPEN_GAP_MM else None
        facing = np.sin([yaw, pitch])
        return EyeSample(self._name, gray, crop, points, pupil_weight=1, gaze=gaze, is_open=is_open, facing=facing)


def sample_poses(rng: np.random.Generator, count: int) -> Iterator[tuple[float, float, np.ndarray]]:
    """Yield `count` arguments of `render_eye` for one person at a screen, whose head stays near one posture."""
    posture = rng.normal((0, 0.04), (0.09, 0.1))
    std = rng.uniform(0.03, 0.18) * np.array([1, 0.7])
    for _ in range(count):
        yaw, pitch = rng.normal(posture, std).clip(-0.42, 0.42).tolist()
        gaze_rad = rng.uniform((-0.52, -0.22), (0.52, 0.56))
        yield yaw, pitch, np.sin(np.clip(gaze_rad, (yaw - 0.6, pitch - 0.35), (yaw + 0.6, pitch + 0.52)))

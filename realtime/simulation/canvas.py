"""Drawing primitives that take shapes in head coordinates, in millimeters."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from .face_model import FaceProjection

NEUTRAL_LIGHT = 200  # the value of a light map that leaves a color unchanged

_CIRCLE_ANGLES_RAD = np.linspace(0, 2 * np.pi, 32, endpoint=False)
UNIT_CIRCLE = np.column_stack([np.cos(_CIRCLE_ANGLES_RAD), np.sin(_CIRCLE_ANGLES_RAD)])
_SUBPIXEL_BITS = 5


class Canvas:
    """An image that covers a region of the frame, starting at `origin_px` and magnified by `scale`."""

    def __init__(
        self, image: np.ndarray, projection: FaceProjection, origin_px: Iterable[int] = (0, 0), scale: float = 1
    ) -> None:
        self.image = image
        self._projection = projection
        self._origin_px = np.array(list(origin_px))
        self._scale = scale

    def fill_polygon(self, outline_mm: ArrayLike, color: Iterable[float], *, convex_hull: bool = False) -> None:
        """Fill the (n, 3) `outline_mm`, or the convex hull of its projection."""
        outline = self._project_to_fixed_point(outline_mm)
        if convex_hull:
            outline = cv2.convexHull(outline)
        cv2.fillPoly(self.image, [outline], list(color), cv2.LINE_AA, _SUBPIXEL_BITS)

    def draw_polyline(
        self, points_mm: ArrayLike, color: Iterable[float], width_mm: float, *, is_closed: bool = False
    ) -> None:
        """Draw a line through the (n, 3) `points_mm`."""
        width_px = max(1, round(width_mm * self._projection.px_per_mm * self._scale))
        points = self._project_to_fixed_point(points_mm)
        cv2.polylines(self.image, [points], is_closed, list(color), width_px, cv2.LINE_AA, _SUBPIXEL_BITS)

    def create_layer(self, value: int) -> Canvas:
        """Return a single-channel canvas over the same region, filled with `value`."""
        image = np.full(self.image.shape[:2], value, np.uint8)
        return Canvas(image, self._projection, self._origin_px, self._scale)

    def blur_image(self, sigma_mm: float) -> np.ndarray:
        """Return a Gaussian-blurred copy of the image."""
        return cv2.GaussianBlur(self.image, (0, 0), sigma_mm * self._projection.px_per_mm * self._scale)

    def _project_to_fixed_point(self, points_mm: ArrayLike) -> np.ndarray:
        points_px = (self._projection.project_points(points_mm) - self._origin_px + 0.5) * self._scale - 0.5
        return np.rint(points_px * 2**_SUBPIXEL_BITS).astype(np.int32)


def create_ellipse(center_mm: Iterable[float], radius_x: float, radius_y: float, exponent: float = 1) -> np.ndarray:
    """Return (32, 3) points of a superellipse parallel to the xy plane. An `exponent` below 1 makes it squarer."""
    points_xy = np.sign(UNIT_CIRCLE) * np.abs(UNIT_CIRCLE) ** exponent * (radius_x, radius_y)
    return np.column_stack([points_xy, np.zeros(len(points_xy))]) + list(center_mm)


def create_cross_sections(sections: Iterable[tuple[float, float, float, float]]) -> np.ndarray:
    """Return (n, 3) points on horizontal ellipses, each given in `sections` as (y, half width, front z, back z)."""
    unit_x = UNIT_CIRCLE[:, 0]
    depth_fraction = (UNIT_CIRCLE[:, 1] + 1) / 2
    ellipses = [
        np.column_stack([half_width * unit_x, np.full_like(unit_x, y), front_z + (back_z - front_z) * depth_fraction])
        for y, half_width, front_z, back_z in sections
    ]
    return np.vstack(ellipses)


def select_region(
    frame: np.ndarray, projection: FaceProjection, outline_mm: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the writable slice of `frame` that contains `outline_mm` with a margin, and its top-left pixel."""
    outline_px = projection.project_points(outline_mm)
    start_px = (outline_px.min(axis=0) - 2).astype(int).clip(0)
    stop_px = (outline_px.max(axis=0) + 3).astype(int).clip(0)
    return frame[start_px[1] : stop_px[1], start_px[0] : stop_px[0]], start_px


def apply_light_map(image: np.ndarray, light_map: np.ndarray) -> np.ndarray:
    """Return the BGR `image` multiplied by the single-channel `light_map`, relative to `NEUTRAL_LIGHT`."""
    return cv2.multiply(image, cv2.cvtColor(light_map, cv2.COLOR_GRAY2BGR), scale=1 / NEUTRAL_LIGHT)

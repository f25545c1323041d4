"""Conversion between gaze directions and screen pixels, for any head position.

The camera is assumed to be above the center of the screen's top edge, in the screen's plane. In camera coordinates,
x points to the right of the image (the left of the screen), y down, and z toward the person.
"""

import numpy as np

from ..features import FeatureBatch
from ..screen import Screen

INTEROCULAR_DISTANCE_MM = 63
FOCAL_LENGTH_DIAGONALS = 0.74  # a webcam's diagonal field of view is about 68 degrees
CAMERA_OFFSET_MM = 8  # above the screen's top edge

# These clamp a ray that is nearly parallel to the screen, so that it intersects the plane at a finite distance.
_MIN_SQUARED_FORWARD_COMPONENT = 0.1
_MIN_NORMAL_COMPONENT = 0.25


def compute_head_position_mm(rows: np.ndarray) -> np.ndarray:
    """Return the midpoint of the eyes (..., 3), in camera coordinates, for feature `rows` (..., fields)."""
    x, y, interocular_distance = FeatureBatch(rows).head_position.T
    scale = INTEROCULAR_DISTANCE_MM / interocular_distance
    return np.array([x * scale, y * scale, FOCAL_LENGTH_DIAGONALS * scale]).T


def project_to_screen(directions: np.ndarray, head_positions_mm: np.ndarray, screen: Screen) -> np.ndarray:
    """Return the pixels (..., 2) at which rays from `head_positions_mm` (..., 3) along `directions` meet `screen`."""
    horizontal, vertical = directions.T
    head_x, head_y, head_z = head_positions_mm.T
    forward = np.maximum(1 - horizontal * horizontal - vertical * vertical, _MIN_SQUARED_FORWARD_COMPONENT) ** 0.5
    axes = _compute_axes(head_x, head_y, head_z)
    ray_x, ray_y, ray_z = (
        horizontal * horizontal_axis + vertical * vertical_axis + forward * forward_axis
        for horizontal_axis, vertical_axis, forward_axis in zip(*axes, strict=True)
    )
    ray_length_mm = head_z / np.maximum(-ray_z, _MIN_NORMAL_COMPONENT)
    width_mm, height_mm = screen.effective_size_mm.tolist()
    relative_x = 0.5 - (head_x + ray_x * ray_length_mm) / width_mm
    relative_y = (head_y + ray_y * ray_length_mm - CAMERA_OFFSET_MM) / height_mm
    return np.array([relative_x * screen.size_px[0], relative_y * screen.size_px[1]]).T


def compute_gaze_directions(points_px: np.ndarray, head_positions_mm: np.ndarray, screen: Screen) -> np.ndarray:
    """Return the directions (n, 2) from `head_positions_mm` (n, 3) to `points_px`. It inverts `project_to_screen`."""
    points_mm = (points_px / screen.size_px - (0.5, 0)) * screen.effective_size_mm * (-1, 1) + (0, CAMERA_OFFSET_MM)
    rays = np.column_stack([points_mm, np.zeros(len(points_mm))]) - head_positions_mm
    transverse_axes = _compute_axes(*head_positions_mm.T)[:2]
    return np.einsum("acn,nc->na", transverse_axes, rays) / np.linalg.norm(rays, axis=1, keepdims=True)


def _compute_axes(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> tuple[tuple[np.ndarray, ...], ...]:
    """Return the horizontal, vertical and forward unit vectors of the line from (`x`, `y`, `z`) to the camera."""
    distance = (x * x + y * y + z * z) ** 0.5
    unit_x = x / distance
    unit_y = y / distance
    unit_z = z / distance
    cos_elevation = (unit_x * unit_x + unit_z * unit_z) ** 0.5
    horizontal_axis = (unit_z / cos_elevation, 0 * unit_x, -unit_x / cos_elevation)
    vertical_axis = (-unit_x * unit_y / cos_elevation, cos_elevation, -unit_z * unit_y / cos_elevation)
    forward_axis = (-unit_x, -unit_y, -unit_z)
    return horizontal_axis, vertical_axis, forward_axis

"""Draw boxes, keypoints, skeletons and captions onto BGR images."""

import colorsys
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from ..frames import Detection
from ..keypoints.types import Pose

# The colors of the GUI theme.
TEAL_BGR = (186, 208, 53)
AMBER_BGR = (84, 180, 255)
DARK_BGR = (28, 22, 18)

# Sizes at scale 1. They grow in proportion for images whose longer side exceeds `_REFERENCE_SIZE_PX`.
_REFERENCE_SIZE_PX = 900
_FONT_SCALE = 0.45
_BOX_THICKNESS_PX = 1.6
_MARKER_SIZE_PX = 11
_KEYPOINT_RADIUS_PX = 3

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_SUBPIXEL_BITS = 4
_HUE_INCREMENT = 0.382  # the golden angle, which keeps consecutive hues far apart


def generate_keypoint_colors(count: int) -> list[tuple[int, ...]]:
    """Return `count` BGR colors, of which consecutive ones are easy to distinguish."""
    colors_rgb = (colorsys.hsv_to_rgb(index * _HUE_INCREMENT % 1, 0.75, 1) for index in range(count))
    return [tuple(round(255 * channel) for channel in reversed(color_rgb)) for color_rgb in colors_rgb]


def format_caption(detection: Detection) -> str:
    """Return the label, track ID and score of `detection`; for a `Pose`, only a warning about a second animal."""
    if isinstance(detection, Pose):
        return "A second animal is in view" if detection.second_animal else ""
    track_id = getattr(detection, "identity", None)
    track_suffix = "" if track_id is None else f" #{track_id}"
    return f"{detection.label}{track_suffix} {detection.score:.2f}"


def draw_text(
    image: np.ndarray, text: str, position_px: Sequence[float], scale: float, background_bgr: Sequence[int]
) -> None:
    """Draw `text` in place on a rectangle whose bottom-left corner is `position_px`, shifted to fit into `image`."""
    thickness = max(1, round(scale))
    font_scale = _FONT_SCALE * scale
    (width, height), baseline = cv2.getTextSize(text, _FONT, font_scale, thickness)
    rectangle_height = height + baseline + 2
    left = round(max(0, min(position_px[0], image.shape[1] - width - 4)))
    bottom = round(max(position_px[1], rectangle_height))
    cv2.rectangle(image, (left, bottom - rectangle_height), (left + width + 3, bottom), background_bgr, cv2.FILLED)
    cv2.putText(image, text, (left + 2, bottom - baseline), _FONT, font_scale, DARK_BGR, thickness, cv2.LINE_AA)


def draw_box_and_points(
    image: np.ndarray,
    box: Sequence[float] | None,
    points: Iterable[Sequence[float] | None],
    color_bgr: Sequence[int],
    caption: str = "",
) -> None:
    """Draw `box` (x0, y0, x1, y1) with its `caption`, and a cross at each of `points`, in place. None is skipped."""
    scale = _compute_drawing_scale(image)
    if box:
        x0, y0, x1, y1 = (round(coordinate) for coordinate in box)
        cv2.rectangle(image, (x0, y0), (x1, y1), color_bgr, round(_BOX_THICKNESS_PX * scale))
        if caption:
            draw_text(image, caption, (x0, y0), scale, color_bgr)
    marker_size = round(_MARKER_SIZE_PX * scale)
    for x, y in filter(None, points):
        cv2.drawMarker(image, (round(x), round(y)), color_bgr, cv2.MARKER_CROSS, marker_size, round(scale), cv2.LINE_AA)


def annotate_image(image: np.ndarray, detections: Iterable[Detection]) -> np.ndarray:
    """Return a copy of the BGR `image` with `detections` drawn on it."""
    annotated_image = image.copy()
    for detection in detections:
        if isinstance(detection, Pose):
            _draw_pose(annotated_image, detection)
        else:
            points = detection.points.values()
            draw_box_and_points(annotated_image, detection.box, points, TEAL_BGR, format_caption(detection))
    return annotated_image


def _compute_drawing_scale(image: np.ndarray) -> float:
    return max(1, max(image.shape) / _REFERENCE_SIZE_PX)


def _draw_pose(image: np.ndarray, pose: Pose) -> None:
    scale = _compute_drawing_scale(image)
    segments = [np.round(segment).astype(np.int32) for segment in np.array(pose.lines)]
    cv2.polylines(image, segments, False, TEAL_BGR, round(scale), cv2.LINE_AA)
    units_per_px = 2**_SUBPIXEL_BITS
    radius = round(units_per_px * _KEYPOINT_RADIUS_PX * scale)
    for point, color_bgr in zip(pose.points.values(), generate_keypoint_colors(len(pose.points)), strict=True):
        if point:
            center = (round(units_per_px * point[0]), round(units_per_px * point[1]))
            cv2.circle(image, center, radius, color_bgr, cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)
    caption = format_caption(pose)
    if caption:
        draw_text(image, caption, (0, 0), scale, AMBER_BGR)

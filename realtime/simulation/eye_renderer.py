"""Render one eye of a simulated person, with supersampling. Shape literals are head coordinates in millimeters."""

import cv2
import numpy as np

from .canvas import NEUTRAL_LIGHT, UNIT_CIRCLE, Canvas, apply_light_map, create_ellipse, select_region
from .face_model import IRIS_DEPTH_MM, FaceProjection

_SUPERSAMPLED_PX_PER_MM = 3.5
_MIN_SUPERSAMPLING = 2
_MIN_EYE_SIZE_PX = 4
_MAX_VISIBLE_EYE_CLOSURE = 0.97  # from this closure on, the eyeball is not drawn


def draw_eye(frame: np.ndarray, projection: FaceProjection, eye_name: str) -> None:
    """Draw the "right" or "left" eye in place onto the BGR `frame`, which already shows the face."""
    model = projection.face_model
    eye_outline = create_ellipse(np.add(model.get_eyeball_center(eye_name), (0, -2, -8)), 21, 15)
    region, origin_px = select_region(frame, projection, eye_outline)
    if min(region.shape[:2]) < _MIN_EYE_SIZE_PX:
        return
    gaze_vector = projection.compute_gaze_vector(eye_name)
    upper_eyelid, lower_eyelid = model.compute_eyelid_curves(eye_name, gaze_vector, projection.pose.eye_closure)
    scale = max(_MIN_SUPERSAMPLING, round(_SUPERSAMPLED_PX_PER_MM / projection.px_per_mm))
    eye = Canvas(cv2.resize(region, None, fx=scale, fy=scale), projection, origin_px, scale)

    eyeball = Canvas(np.empty_like(eye.image), projection, origin_px, scale)
    _draw_eyeball(eyeball, projection, eye_name, gaze_vector, inner_corner_mm=upper_eyelid[-1])
    eyelid_shadow = eyeball.create_layer(NEUTRAL_LIGHT)
    eyelid_shadow.draw_polyline(upper_eyelid, [115], 3)
    eyelid_shadow.draw_polyline(lower_eyelid, [175], 1.5)
    aperture_mask = eyeball.create_layer(0)
    if projection.pose.eye_closure < _MAX_VISIBLE_EYE_CLOSURE:
        aperture_mask.fill_polygon(np.vstack([upper_eyelid, lower_eyelid[::-1]]), [255])

    skin_bgr = np.array(model.skin_bgr)
    crease_base, _ = model.compute_eyelid_curves(eye_name, gaze_vector * 0.5, 0)
    eye.draw_polyline(crease_base[1:-2] - (0, model.crease_height_mm, 0), skin_bgr * 0.66, 0.6)
    cv2.copyTo(apply_light_map(eyeball.image, eyelid_shadow.blur_image(0.8)), aperture_mask.image, eye.image)
    eye.draw_polyline(lower_eyelid, skin_bgr * 0.66, 0.5)
    eyelashes = upper_eyelid[:-1] - (0, 0.4 * model.eyelash_width_mm, 0)
    eye.draw_polyline(eyelashes, 0.3 * np.array(model.hair_bgr) + 0.12 * skin_bgr, model.eyelash_width_mm)
    region[:] = cv2.resize(eye.image, region.shape[1::-1], interpolation=cv2.INTER_AREA)


def _draw_eyeball(
    canvas: Canvas, projection: FaceProjection, eye_name: str, gaze_vector: np.ndarray, inner_corner_mm: np.ndarray
) -> None:
    """Fill `canvas` with the sclera, and draw the iris, the pupil, the caruncle and the corneal glint."""
    model = projection.face_model
    skin_bgr = np.array(model.skin_bgr)
    sclera_bgr = 140 + 0.33 * skin_bgr
    cv2.rectangle(canvas.image, (0, 0), canvas.image.shape[1::-1], sclera_bgr.tolist(), cv2.FILLED)

    horizontal_axis = np.cross((0, 1, 0), gaze_vector)
    horizontal_axis /= np.linalg.norm(horizontal_axis)
    unit_disk = UNIT_CIRCLE @ np.array([horizontal_axis, np.cross(gaze_vector, horizontal_axis)])
    eyeball_center = model.get_eyeball_center(eye_name)
    pupil_center = eyeball_center + IRIS_DEPTH_MM * gaze_vector
    iris_bgr = np.array(model.iris_bgr)
    disks = (
        (1, iris_bgr * 0.6),  # limbus
        (0.86, iris_bgr),
        (model.pupil_radius_mm / model.iris_radius_mm, iris_bgr * 0.1 + 8),
    )
    for relative_radius, color_bgr in disks:
        canvas.fill_polygon(pupil_center + unit_disk * relative_radius * model.iris_radius_mm, color_bgr)

    canvas.fill_polygon(create_ellipse(inner_corner_mm, 3, 3), skin_bgr * (0.7, 0.66, 0.88))
    glint_offset = np.array([1.6 * model.light_direction, -1.2, -5]) @ projection.rotation
    glint_center = eyeball_center + 5.5 * gaze_vector + glint_offset
    glint_intensity = 150 + 90 * abs(model.light_direction)
    canvas.fill_polygon(create_ellipse(glint_center, 0.55, 0.45), [glint_intensity] * 3)

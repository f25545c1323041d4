"""Render a simulated person as a webcam image. Shape literals are head coordinates in millimeters."""

import cv2
import numpy as np

from .canvas import Canvas, apply_light_map, create_cross_sections, create_ellipse, select_region
from .eye_renderer import draw_eye
from .face_model import EYE_SIGNS, FaceModel, FaceProjection

_BACKGROUND_WIDTH_PX = 160  # the background is drawn at low resolution and upscaled
_BACKGROUND_HEIGHT_PX = 120
_BACKGROUND_RECTANGLE_COUNT = 7
_GLASSES_RIM_WIDTH_MM = 1.6
_MIN_FACE_SIZE_PX = 8
_LIGHT_MAP_SCALE = 0.25


def render_background(size_wh: tuple[int, int], seed: int) -> np.ndarray:
    """Return a BGR image of a defocused wall with random rectangles that stand in for furniture."""
    rng = np.random.default_rng(seed)
    wall_bgr = rng.uniform(120, 200) + rng.uniform(-12, 12, 3)
    vertical_gradient = np.linspace(1.05, 0.75, _BACKGROUND_HEIGHT_PX)[:, None, None]
    background = (wall_bgr * vertical_gradient * np.ones((1, _BACKGROUND_WIDTH_PX, 1))).astype(np.uint8)
    rectangles_xywh = rng.integers((-10, 0, 12, 14), (150, 100, 36, 50), (_BACKGROUND_RECTANGLE_COUNT, 4))
    for x, y, width, height in rectangles_xywh.tolist():
        color_bgr = wall_bgr * rng.uniform(0.45, 1.1) + rng.uniform(-20, 20, 3)
        cv2.rectangle(background, (x, y), (x + width, y + height), color_bgr.tolist(), cv2.FILLED)
    return cv2.resize(cv2.GaussianBlur(background, (0, 0), 0.8), size_wh)


def draw_person(frame: np.ndarray, projection: FaceProjection) -> None:
    """Draw the person of `projection` in place onto `frame`, a BGR image of size `projection.size_wh`."""
    canvas = Canvas(frame, projection)
    _draw_hair(canvas, projection.face_model)
    _draw_body_and_ears(canvas, projection)
    _draw_face(frame, projection)
    for eye_name in EYE_SIGNS:
        draw_eye(frame, projection, eye_name)
    if projection.face_model.has_glasses:
        _draw_glasses(canvas, projection.face_model)


def _draw_hair(canvas: Canvas, model: FaceModel) -> None:
    half_width = model.face_half_width_mm
    sections = [
        (-108, 0.3 * half_width, 35, 95),
        (-98, 0.65 * half_width, 10, 125),
        (-78, 0.95 * half_width, -8, 145),
        (-45, half_width + 9, 5, 160),
        (model.hair_bottom_y_mm, half_width + 10, 50, 150),
    ]
    canvas.fill_polygon(create_cross_sections(sections), model.hair_bgr, convex_hull=True)


def _draw_body_and_ears(canvas: Canvas, projection: FaceProjection) -> None:
    model = projection.face_model
    skin_bgr = np.array(model.skin_bgr)
    shoulders = create_ellipse((0, model.chin_y_mm + 210, 70), 215, 170, 0.7)
    neck = create_ellipse((0, model.chin_y_mm - 5, 55), 0.66 * model.face_half_width_mm, 72, 0.7)
    # Right-multiplying by the rotation cancels it, because the body does not rotate with the head.
    canvas.fill_polygon(shoulders @ projection.rotation, model.shirt_bgr)
    canvas.fill_polygon(neck @ projection.rotation, skin_bgr * 0.72)
    for sign in (-1, 1):
        ear = create_ellipse((sign * (model.face_half_width_mm + 3), 18, 62), 9, 26)
        canvas.fill_polygon(ear, skin_bgr * 0.82)


def _draw_glasses(canvas: Canvas, model: FaceModel) -> None:
    rim_bgr = np.array(model.shirt_bgr) * 0.35
    for sign in (-1, 1):
        center_x = sign * (model.interocular_distance_mm / 2 + 2)
        rim = create_ellipse((center_x, 3, -26), 25, 17, 0.6)
        bridge = [(0, -5, -27), (center_x - sign * 24, -3, -26)]
        temple = [(center_x + sign * 25, -4, -26), (sign * model.face_half_width_mm, -2, 20)]
        canvas.draw_polyline(rim, rim_bgr, _GLASSES_RIM_WIDTH_MM, is_closed=True)
        canvas.draw_polyline(bridge, rim_bgr, _GLASSES_RIM_WIDTH_MM)
        canvas.draw_polyline(temple, rim_bgr, _GLASSES_RIM_WIDTH_MM)


def _draw_face(frame: np.ndarray, projection: FaceProjection) -> None:
    model = projection.face_model
    surface = _create_face_surface(model)
    region, origin_px = select_region(frame, projection, surface)
    if min(region.shape[:2]) < _MIN_FACE_SIZE_PX:
        return
    region_size_wh = region.shape[1::-1]
    face = Canvas(np.empty_like(region), projection, origin_px)
    cv2.rectangle(face.image, (0, 0), region_size_wh, model.skin_bgr, cv2.FILLED)
    _draw_mouth(face, model)
    _draw_brows_and_nose(face, model)
    light_map = _render_light_map(face.image, projection, origin_px)
    shaded_face = apply_light_map(face.image, cv2.resize(light_map, region_size_wh))
    mask = face.create_layer(0)
    mask.fill_polygon(surface, [255], convex_hull=True)
    region[:] = cv2.blur(cv2.copyTo(shaded_face, mask.image, region.copy()), (2, 2))


def _create_face_surface(model: FaceModel) -> np.ndarray:
    """Return (n, 3) points on the skin, from the hairline to the chin."""
    half_width = model.face_half_width_mm
    sections = [
        (-model.hairline_height_mm - 6, 0.45 * half_width, -10, 50),
        (-model.hairline_height_mm + 4, 0.78 * half_width, -14, 70),
        (-25, 0.96 * half_width, -20, 100),
        (18, half_width, -22, 110),
        (0.45 * model.chin_y_mm, 0.92 * half_width, -22, 100),
        (0.7 * model.chin_y_mm, 0.76 * half_width, -22, 80),
        (0.9 * model.chin_y_mm, 0.48 * half_width, -18, 50),
        (model.chin_y_mm, 0.2 * half_width, -14, 10),
    ]
    return create_cross_sections(sections)


def _draw_mouth(face: Canvas, model: FaceModel) -> None:
    skin_bgr = np.array(model.skin_bgr)
    landmarks = model.get_landmarks()
    right_corner = landmarks["right_mouth"]
    left_corner = landmarks["left_mouth"]
    mouth_y = left_corner[1]
    upper_lip = [(-7, mouth_y - 6, -25), (0, mouth_y - 4.5, -26), (7, mouth_y - 6, -25)]
    lower_lip = [(12, mouth_y + 8, -22), (0, mouth_y + 9.5, -24), (-12, mouth_y + 8, -22)]
    lip_line = [right_corner, (-10, mouth_y + 1, -22), (10, mouth_y + 1, -22), left_corner]
    face.fill_polygon([right_corner, *upper_lip, left_corner, *lower_lip], skin_bgr * (0.74, 0.66, 0.86))
    face.draw_polyline(lip_line, skin_bgr * 0.38, 1)


def _draw_brows_and_nose(face: Canvas, model: FaceModel) -> None:
    skin_bgr = np.array(model.skin_bgr)
    brow_bgr = 0.75 * np.array(model.hair_bgr) + 0.1 * skin_bgr
    eye_x = model.interocular_distance_mm / 2
    brow_y = -model.brow_height_mm
    nose_y = model.get_landmarks()["nose"][1]
    brow = [
        (eye_x - 19, brow_y + 3, -21),
        (eye_x - 6, brow_y, -20),
        (eye_x + 8, brow_y - 1, -15),
        (eye_x + 21, brow_y + 4, -5),
    ]
    nose_wing = [(14, nose_y - 7, -22), (18, nose_y + 1, -19), (14, nose_y + 7, -21)]
    for sign in (-1, 1):
        nostril = create_ellipse((sign * 8, nose_y + 6, -29), 4, 2)
        face.draw_polyline(np.multiply(brow, (sign, 1, 1)), brow_bgr, model.brow_width_mm)
        face.fill_polygon(nostril, skin_bgr * 0.4)
        face.draw_polyline(np.multiply(nose_wing, (sign, 1, 1)), skin_bgr * 0.72, 1.2)


def _render_light_map(face_image: np.ndarray, projection: FaceProjection, origin_px: np.ndarray) -> np.ndarray:
    """Return the illumination of `face_image`, at `_LIGHT_MAP_SCALE` times its resolution."""
    model = projection.face_model
    landmarks = model.get_landmarks()
    nose_y = landmarks["nose"][1]
    mouth_y = landmarks["left_mouth"][1]
    downscaled = cv2.resize(face_image[..., 0], None, fx=_LIGHT_MAP_SCALE, fy=_LIGHT_MAP_SCALE)
    light = Canvas(np.full_like(downscaled, 158), projection, origin_px, _LIGHT_MAP_SCALE)
    highlight_center = (10 * model.light_direction, 20, -10)
    light.fill_polygon(create_ellipse(highlight_center, 0.8 * model.face_half_width_mm, 0.9 * model.chin_y_mm), [205])
    light.image = light.blur_image(8)
    for sign in (-1, 1):
        eye_socket = create_ellipse((sign * (model.interocular_distance_mm / 2 - 2), -2, -10), 19, 11)
        nose_flank = [(sign * 8, 4, -18), (sign * 13, nose_y, -24)]
        light.fill_polygon(eye_socket, [170 + 10 * sign * model.light_direction])
        light.draw_polyline(nose_flank, [178 + 22 * sign * model.light_direction], 5)
    nose_ridge = [(0, -2, -23), (0, nose_y - 1, -42)]
    nose_shadow = create_ellipse((0, nose_y + 9, -28), 13, 3)
    lip_shadow = create_ellipse((0, mouth_y + 15, -18), 14, 3)
    light.draw_polyline(nose_ridge, [222], 6)
    light.fill_polygon(nose_shadow, [160])
    light.fill_polygon(lip_shadow, [172])
    return light.blur_image(2.5)

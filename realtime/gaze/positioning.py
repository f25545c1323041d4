"""End-user hints about head position and lighting."""

import math

import cv2

from ..eyes.landmarks import create_face_crop
from ..eyes.types import Face
from ..frames import Frame
from .types import Gaze

MIN_FACE_BRIGHTNESS = 40  # mean gray level
MIN_FRAME_BRIGHTNESS = 0.6 * MIN_FACE_BRIGHTNESS
MIN_INTEROCULAR_PX = 36
# The interocular distance in frame diagonals: the face is from about 90 cm to 20 cm away.
MIN_INTEROCULAR_DIAGONALS = 0.05
MAX_INTEROCULAR_DIAGONALS = 0.24
# The position of the eyes, as fractions of the frame's width and height.
MIN_X_FRACTION = 0.3
MAX_X_FRACTION = 0.7
MIN_Y_FRACTION = 0.18
MAX_Y_FRACTION = 0.7
MAX_YAW_DEG = 25
_BRIGHTNESS_SAMPLING_STRIDE = 4

_STATUS_MESSAGES = {
    "no_signal": "The camera stopped sending frames. Check its cable.",
    "no_face": "No face is in view. Sit in front of the camera.",
    "eyes_hidden": "The eyes are hidden. Face the screen, and keep hands and hair away from them.",
    "eyes_shut": "The eyes are shut. Keep them open, and blink as usual.",
}


def describe_tracking_failure(result: Gaze) -> str | None:
    """Return why the eyes could not be measured in `result`, with a remedy, or None if they were measured."""
    status = result.sample.status
    if status == "no_face" and cv2.mean(result.frame.grey)[0] < MIN_FRAME_BRIGHTNESS:
        return "The image is too dark. Uncover the lens, or turn on a light."
    return _STATUS_MESSAGES.get(status)


def measure_face_brightness(result: Gaze) -> float | None:
    """Return the mean gray level in the subject's face box, or None if no part of a face is in the frame."""
    if result.subject is None:
        return None
    x0, y0, x1, y1 = (max(0, round(edge)) for edge in result.subject.box)
    pixels = result.frame.grey[y0:y1:_BRIGHTNESS_SAMPLING_STRIDE, x0:x1:_BRIGHTNESS_SAMPLING_STRIDE]
    return float(pixels.mean()) if pixels.size else None


def get_positioning_hint(result: Gaze) -> str | None:
    """Return what the subject should change to be tracked well, or None if nothing needs to change."""
    hint = _check_face_position(result.subject, result.frame) if result.subject else None
    return hint or describe_tracking_failure(result)


def _check_face_position(face: Face, frame: Frame) -> str | None:
    """Return the hint for the first failed check. Left and right are the subject's own."""
    pose = face.track.pose
    width, height = frame.size_wh
    brightness = cv2.mean(create_face_crop(pose).extract_pixels(frame.grey))[0]
    interocular_diagonals = pose.interocular_px / math.hypot(width, height)
    is_too_small = interocular_diagonals < MIN_INTEROCULAR_DIAGONALS or pose.interocular_px < MIN_INTEROCULAR_PX
    visible_eye_count = sum(eye.is_visible for eye in face.eyes)
    checks = (
        (brightness < MIN_FACE_BRIGHTNESS, "Too dark. Put a light in front of you."),
        (is_too_small, "Too far away. Move closer."),
        (interocular_diagonals > MAX_INTEROCULAR_DIAGONALS, "Too close. Move back."),
        (pose.x < MIN_X_FRACTION * width, "Off center. Move to your left."),
        (pose.x > MAX_X_FRACTION * width, "Off center. Move to your right."),
        (pose.y < MIN_Y_FRACTION * height, "Off center. Sit lower, or tilt the camera up."),
        (pose.y > MAX_Y_FRACTION * height, "Off center. Sit higher, or tilt the camera down."),
        (abs(face.head_deg["yaw"] or 0) > MAX_YAW_DEG, "Turn your face toward the camera."),
        (visible_eye_count == 1, "An eye is covered. Uncover it, or start with one."),
    )
    return next((hint for has_failed, hint in checks if has_failed), None)

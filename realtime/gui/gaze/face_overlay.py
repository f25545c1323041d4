"""Drawing of faces, eyelids and pupils on a video view."""

import numpy as np

from ...gaze.types import Gaze
from .. import theme
from ..shapes import create_circle_path, create_corner_paths
from ..video_view import VideoView

_EYELID_CURVE_POSITIONS = np.linspace(0, 1, 7)[:, None]  # from the outer corner to the inner corner
_PUPIL_RADIUS_IOD = 0.035  # in interocular distances


def draw_faces(video_view: VideoView, result: Gaze) -> None:
    """Show the frame of `result`, with the subject in color and the other faces in gray."""
    subject = result.subject
    subject_paths = []
    pupil_paths = []
    if subject:
        visible_eyes = [eye for eye in subject.eyes if eye.is_visible]
        eyelid_paths = [path for eye in visible_eyes for path in _create_eyelid_paths(eye.points)]
        subject_paths = create_corner_paths(subject.box) + eyelid_paths
        pupil_radius = _PUPIL_RADIUS_IOD * subject.track.pose.interocular_px
        pupil_paths = [create_circle_path(eye.iris_center, pupil_radius) for eye in visible_eyes if eye.is_open]
    bystander_paths = [path for face in result.objects if face is not subject for path in create_corner_paths(face.box)]
    video_view.show_frame(result.frame, mirrored=result.frame.is_live)
    video_view.show_paths(theme.ACCENT, subject_paths)
    video_view.show_paths(theme.SECONDARY, pupil_paths)
    video_view.show_paths(theme.MUTED, bystander_paths)


def _create_eyelid_paths(eye_points: np.ndarray) -> list[np.ndarray]:
    """Return one parabola per eyelid, through both eye corners and the eyelid's landmark."""
    _, outer_corner, inner_corner, *eyelid_points = eye_points
    center = (outer_corner + inner_corner) / 2
    chord = outer_corner + _EYELID_CURVE_POSITIONS * (inner_corner - outer_corner)
    parabola = 4 * _EYELID_CURVE_POSITIONS * (1 - _EYELID_CURVE_POSITIONS)
    return [chord + parabola * (eyelid_point - center) for eyelid_point in eyelid_points]

"""Images of a simulated participant who fixates a screen position."""

import cv2
from eyecontact.realtime.simulation.face_model import FaceProjection

from support.gaze import FRAME_SIZE_WH, SCREEN_CENTER_PX, create_fixation_pose

TEST_POINTS_PX = [(200, 150), (1400, 200), SCREEN_CENTER_PX, (300, 750), (1300, 700)]


def render_fixation(participant, point_px=SCREEN_CENTER_PX, **pose_changes):
    return participant.render_frame(create_fixation_pose(point_px, **pose_changes))


def render_occluded_eyes(participant, pose, *eye_names, color=None):
    """Return an image in which each eye of `eye_names` is covered by a disk of `color`, by default the skin's."""
    image = participant.render_frame(pose)
    landmarks = FaceProjection(participant.face_model, pose, FRAME_SIZE_WH).project_landmarks()
    for eye_name in eye_names:
        center = landmarks[f"{eye_name}_pupil"].astype(int).tolist()
        cv2.circle(image, center, 27, color or participant.face_model.skin_bgr, -1)
    return image

"""The shipped face detector and face tracker, on rendered faces."""

import cv2
import numpy as np
from eyecontact.engines.profiling import profile_engines
from eyecontact.realtime import Frame, detect, track
from eyecontact.realtime.eyes.eye_estimator import open_eye_estimator
from eyecontact.realtime.simulation import FaceModel, ParticipantPose
from support.gaze import FRAME_SIZE_WH, SCREEN_CENTER_PX, create_fixation_pose
from support.media import InMemoryVideo


def test_face_tracker_recovers_from_jump(simulated_participant, profile):
    poses = [create_fixation_pose(SCREEN_CENTER_PX, head_mm=(x_mm, 25, 540)) for x_mm in (-70, -70, 70, 70)]
    samples = track(InMemoryVideo(map(simulated_participant.render_frame, poses)), profile)
    assert all(sample.valid for sample in samples)


def test_face_tracker_follows_subpixel_motion(simulated_participant):
    image = simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX))
    velocity_px = (0.05, -0.03)  # per frame
    offsets_px = np.outer(np.arange(40), velocity_px)
    images = [
        cv2.warpAffine(
            image, np.c_[np.eye(2), offset_px], FRAME_SIZE_WH, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        for offset_px in offsets_px
    ]
    poses = [result.objects[0].track.pose for result in detect("eyes", InMemoryVideo(images))]
    positions_px = np.array([(pose.x, pose.y) for pose in poses[5:]])  # after the new track has converged
    fitted_velocity_px, _ = np.polyfit(np.arange(len(positions_px)), positions_px, 1)
    np.testing.assert_allclose(fitted_velocity_px, velocity_px, rtol=0.15)
    assert (positions_px - offsets_px[5:]).std(axis=0).max() < 0.12
    assert np.diff(positions_px, axis=0).all()  # no frame repeats the previous position


def test_face_tracker_runs_detector_only_when_scene_changes(simulated_participant):
    pose = create_fixation_pose(SCREEN_CENTER_PX)
    one_face = simulated_participant.render_frame(pose)
    two_faces = simulated_participant.render_frame((FaceModel.from_seed(7), ParticipantPose((330, -150, 1100))), pose)
    with profile_engines() as timings, open_eye_estimator("cpu") as estimator:
        face_counts = [
            len(estimator(Frame.from_bgr("test", index, index / 30, image)).objects)
            for index, image in enumerate([one_face] * 70 + [two_faces] * 16)
        ]
    assert face_counts[69] == 1
    assert face_counts[-1] == 2  # half a second after the second face appears
    assert timings["face_detector"].run_count == 3  # at the start, after two static seconds, and for the second face

import pytest
from eyecontact.calibration import CalibrationError, ProfileError, Target, calibration_targets
from eyecontact.realtime import calibrate, detect, track, track_frames
from support.gaze import FRAME_SIZE_WH, SCREEN, SCREEN_CENTER_PX, create_fixation_pose
from support.media import InMemoryVideo, create_noise_image


def test_detect_requires_model_for_objects():
    with pytest.raises(ValueError, match="requires `model`"):
        detect("objects", InMemoryVideo([]))


def test_detect_rejects_model_for_shipped_kind(tmp_path):
    with pytest.raises(ValueError, match="takes no `model`"):
        detect("hands", InMemoryVideo([]), model=tmp_path)


def test_detect_and_track_measure_identical_faces(simulated_participant, profile):
    poses = [create_fixation_pose(SCREEN_CENTER_PX, yaw_deg=yaw_deg) for yaw_deg in (0, 0, 0, 1, 8)]
    video = InMemoryVideo(list(map(simulated_participant.render_frame, poses)))
    for faces, gaze in zip(detect("eyes", video), track_frames(video, profile), strict=True):
        assert faces.to_json() == gaze.to_json()
        assert faces.objects[0].gaze == gaze.subject.gaze


def test_track_rejects_profile_of_other_aspect_ratio(profile):
    with pytest.raises(ProfileError, match="another aspect ratio"):
        list(track(InMemoryVideo([create_noise_image(0, (1280, 720))]), profile))


def test_calibrate_reports_covered_lens():
    targets = dict(enumerate(map(Target, calibration_targets(4, SCREEN))))
    dark_images = [create_noise_image(seed, FRAME_SIZE_WH) // 40 for seed in range(4)]
    with pytest.raises(CalibrationError, match=r"only 0 of the 4 dots.*Uncover the lens"):
        calibrate(InMemoryVideo(dark_images), targets, SCREEN)

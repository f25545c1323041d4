import dataclasses

import pytest
from eyecontact.calibration import ProfileError, Screen
from eyecontact.calibration.profile_checks import check_screen, check_setup


@pytest.fixture
def profile(profile):
    return dataclasses.replace(profile, setup=dataclasses.replace(profile.setup, camera="Built in"))


def test_check_setup_accepts_scaled_frames_from_unnamed_camera(profile):
    check_setup(profile, dataclasses.replace(profile.setup, frame_size_wh=(1280, 960), camera=None))


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"models": {"eye_net": "0"}}, "other eye models"),
        ({"method": "hough"}, "the method network, not hough"),
        ({"frame_size_wh": (1280, 720)}, "another aspect ratio"),
        ({"camera": "Other"}, "Use that camera"),
    ],
)
def test_check_setup_rejects_incompatible_setup(profile, changes, expected_message):
    with pytest.raises(ProfileError, match=expected_message):
        check_setup(profile, dataclasses.replace(profile.setup, **changes))


def test_check_screen_rejects_other_size(profile):
    with pytest.raises(ProfileError, match="1600x900, not 2560x1440"):
        check_screen(profile, Screen((2560, 1440)))

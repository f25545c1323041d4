"""`eyecontact bench`."""

import re
from dataclasses import replace

import cv2
import pytest
from eyecontact.calibration import save_profile
from eyecontact.engines import Model
from support.cli import run_cli, run_cli_expecting_error
from support.gaze import SCREEN_CENTER_PX, create_fixation_pose
from support.media import create_noise_image, write_image, write_video

PITH_DIRECTORY = Model.from_shipped("pith").directory


def run_bench(*args):
    return run_cli("bench", *args, "--seconds", 0.1).stdout


@pytest.fixture
def face_image(simulated_participant):
    return simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX))


@pytest.fixture
def video_path(face_image, tmp_path):
    return write_video(tmp_path / "a.mp4", [face_image] * 2)


def test_bench_lists_every_stage_of_every_kind():
    tables = re.split(r"(?m)^(?=\w)", run_bench("--size", "480x360"))[1:]
    assert [table.split(":")[0] for table in tables] == ["dogs", "eyes", "gaze", "hands", "pith"]
    assert "at 480x360; something found in 100%" in tables[1]
    stage_names = re.findall(r"(?m)^  ([a-z_ ]+?) +[(\d]", tables[2])
    assert stage_names == ["read", "face_detector", "face_tracker", "eye_net", "before and after", "write"]


def test_bench_runs_detector_on_every_repetition_of_image(face_image, tmp_path):
    image_path = write_image(tmp_path / "a.png", face_image)
    assert "face_detector (CPU, 1.00 runs)" in run_bench(image_path, "--kind", "eyes")


def test_bench_times_gaze_with_given_profile(video_path, profile_path):
    assert run_bench(video_path, "--kind", "gaze", "--profile", profile_path).startswith("gaze:")


def test_bench_infers_kind_from_model(video_path):
    assert run_bench(video_path, "--model", PITH_DIRECTORY).startswith("objects:")


def test_bench_opens_camera_at_size_of_profile(fake_cameras, profile, profile_path):
    save_profile(replace(profile, setup=replace(profile.setup, frame_size_wh=(320, 180))), profile_path)
    device = fake_cameras.add_device(create_image=lambda read_count: create_noise_image(read_count, (320, 180)))
    assert run_bench(0, "--kind", "gaze", "--profile", profile_path).startswith("gaze:")
    assert device.properties[cv2.CAP_PROP_FRAME_WIDTH] == 320


@pytest.mark.parametrize(
    ("args", "expected_message"),
    [
        (("--kind", "objects"), "--model"),
        (("--kind", "keypoints", "--kind", "objects", "--model", PITH_DIRECTORY), "is not a keypoint model"),
        (("--profile", "a"), "SOURCE"),
        ((__file__, "--size", "320x240"), "no effect"),
        ((__file__, "--kind", "eyes", "--profile", "a"), "only for"),
    ],
)
def test_bench_rejects_conflicting_options(args, expected_message):
    assert expected_message in run_cli_expecting_error("bench", *args)

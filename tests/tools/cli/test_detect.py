import json

import pytest
from eyecontact.realtime.dogs.landmarks import POINT_NAMES
from support.cli import run_cli, run_cli_expecting_error


def run_detect(*args):
    return [json.loads(line) for line in run_cli("detect", *args).stdout.splitlines()]


def test_detect_prints_one_json_line_per_frame(gaze_video_path):
    results = run_detect("eyes", gaze_video_path)
    frame_keys = [(result["source"], result["frame"], result["time_s"]) for result in results]
    assert frame_keys == [(str(gaze_video_path), index, index / 25) for index in range(5)]
    assert [[face["eyes_open"] for face in result["objects"]] for result in results] == [[True]] * 3 + [[False], []]
    face = results[0]["objects"][0]
    assert face["box"][0] < face["points"]["right_pupil"][0] < face["points"]["left_pupil"][0] < face["box"][2]


def test_detect_with_hough_method_reports_no_head_pose(gaze_video_path):
    assert '"yaw": null' in run_cli("detect", "eyes", gaze_video_path, "--method", "hough").stdout


@pytest.mark.parametrize("landmarks", ["network", "cascade"])
def test_detect_dogs_reports_five_landmarks(dog_video_path, landmarks):
    first, *_, last = run_detect("dogs", dog_video_path, "--landmarks", landmarks)
    assert not all(dog["facing"] for dog in first["objects"])
    assert [list(dog["points"]) for dog in last["objects"]] == [list(POINT_NAMES)] * 2


@pytest.mark.parametrize(
    ("kind", "args", "expected_message"),
    [
        ("dogs", ("--method", "hough"), "--method is only for eyes"),
        ("eyes", ("--tolerance", 0.3), "--tolerance is only for dogs"),
        ("hands", ("--model", "model"), "--model is only for objects and keypoints"),
        ("objects", (), "Objects need --model"),
    ],
)
def test_detect_rejects_options_that_do_not_match_kind(tmp_path, kind, args, expected_message):
    assert expected_message in run_cli_expecting_error("detect", kind, tmp_path, *args)

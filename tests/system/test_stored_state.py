"""What one command stores for the next to use."""

from pathlib import Path

import cv2
from eyecontact.calibration import ProfileStore
from support.cli import run_cli, run_cli_expecting_error
from support.commands import CALIBRATE, TRACK_KEYPOINTS
from support.media import write_image


def test_poor_calibration_does_not_become_last_used_profile(prepare_command, caplog):
    run_cli(*prepare_command(f"{CALIBRATE} good"))
    write_image(Path("targets/4.png"), cv2.imread("targets/0.png"))
    targets_path = Path("targets.csv")
    targets_path.write_text(targets_path.read_text().replace("x,y", "x,y,role") + "4,800,450,validation\n")
    run_cli(*CALIBRATE.split(), "poor")
    assert "That is poor" in caplog.text
    assert ProfileStore().get_last_used_path().stem == "good"
    assert [path.stem for path in ProfileStore().list_paths()] == ["good", "poor"]


def test_calibrate_rejects_images_of_two_aspect_ratios(prepare_command):
    args = prepare_command(f"{CALIBRATE} mixed")
    write_image(Path("targets/3.png"), cv2.imread("targets/3.png")[60:-60])
    assert "differ in aspect ratio" in run_cli_expecting_error(*args)


def test_measure_defaults_to_min_score_of_tracking(prepare_command):
    run_cli(*prepare_command(f"{TRACK_KEYPOINTS} walk.mp4 --min-score 0.2"))
    table_path = Path("tracks/walk.csv")
    lines = table_path.read_text().splitlines()
    low_likelihood_rows = [row.rpartition(",")[0] + ",0.3" for row in lines[3:]]
    table_path.write_text("\n".join([*lines[:3], *low_likelihood_rows]))
    expected = Path("tracks/walk.measures.csv").read_text()
    assert run_cli("keypoints", "measure", table_path).stdout == expected
    assert run_cli("keypoints", "measure", table_path, "--min-score", 0.5).stdout != expected

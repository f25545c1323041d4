import csv
import json
import math

from eyecontact.calibration import Participant, save_profile
from support.cli import run_cli, run_cli_expecting_error
from support.gaze import FRAME_SIZE_WH, SCREEN, SCREEN_CENTER_PX
from support.media import create_noise_image, write_image


def test_calibrated_profile_becomes_default_for_track(calibration_args, gaze_video_path, tmp_path):
    assert "left out in turn" in run_cli("calibrate", *calibration_args, "--profile", "lab").stdout
    assert run_cli("profiles").stdout.startswith("* lab")

    recording_path = tmp_path / "gaze.csv"
    assert run_cli("track", gaze_video_path, "--headless", "--out", recording_path).exit_code == 0

    rows = list(csv.DictReader(recording_path.read_text().splitlines()))
    assert [(row["frame"], row["valid"]) for row in rows] == list(zip("01234", "11100", strict=True))
    assert math.dist((float(rows[0]["x"]), float(rows[0]["y"])), SCREEN_CENTER_PX) < 0.08 * SCREEN.diagonal_px
    assert [(row["x"], row["y"], row["status"]) for row in rows[3:]] == [("", "", "eyes_shut"), ("", "", "no_face")]
    metadata = json.loads((tmp_path / "gaze.csv.json").read_text())
    assert metadata["version"] == 1
    assert metadata["screen"]["size_px"] == [1600, 900]
    assert metadata["profile"]["name"] == "lab"
    assert run_cli("track", gaze_video_path, "--headless").stdout == recording_path.read_text()


def test_calibrate_saves_trainer_that_track_can_override(calibration_args, gaze_video_path, tmp_path):
    def run_track(profile_file_name, *args):
        return run_cli("track", gaze_video_path, "--headless", "--profile", tmp_path / profile_file_name, *args).stdout

    for trainer in ("lm", "br"):
        run_cli("calibrate", *calibration_args, "--profile", tmp_path / f"{trainer}.json", "--trainer", trainer)
    br_output = run_track("br.json")
    assert run_track("lm.json") != br_output
    assert run_track("lm.json", "--trainer", "br") == br_output


def run_failing_calibration(calibration_args, profile_path):
    """Assert that the calibration fails without changing the profile, and return its message."""
    original_content = profile_path.read_bytes()
    message = run_cli_expecting_error("calibrate", *calibration_args, "--profile", profile_path)
    assert profile_path.read_bytes() == original_content
    return message


def test_calibrate_rejects_dark_frames(calibration_args, profile_path, tmp_path):
    for index in range(4):
        write_image(tmp_path / f"dots/{index}.png", create_noise_image(index, FRAME_SIZE_WH) // 40)
    assert "too dark" in run_failing_calibration(calibration_args, profile_path)


def test_calibrate_rejects_targets_beyond_last_frame(calibration_args, profile_path, tmp_path):
    (tmp_path / "dots/3.png").unlink()
    assert "go up to frame 3" in run_failing_calibration(calibration_args, profile_path)


def test_calibrate_rejects_swapped_targets(calibration_args, profile_path, tmp_path):
    header, first_row, second_row, *other_rows = (tmp_path / "dots.csv").read_text().splitlines()
    (tmp_path / "dots.csv").write_text("\n".join([header, f"0{second_row[1:]}", f"1{first_row[1:]}", *other_rows]))
    assert "did not follow" in run_failing_calibration(calibration_args, profile_path)


def add_misplaced_validation_target(directory):
    """Add a validation target at the screen's center, whose frame shows a fixation of the first target."""
    _, *rows = (directory / "dots.csv").read_text().splitlines()
    (directory / "dots.csv").write_text("\n".join(["frame,x,y,role", *rows, "4,800,450,validation"]))
    (directory / "dots/4.png").write_bytes((directory / "dots/0.png").read_bytes())


def test_calibrate_keeps_better_profile_after_poor_validation(calibration_args, profile_path, tmp_path):
    add_misplaced_validation_target(tmp_path)
    assert "is poor" in run_failing_calibration(calibration_args, profile_path)


def test_calibrate_keeps_better_participant_profile_with_other_name(calibration_args, profile, tmp_path):
    add_misplaced_validation_target(tmp_path)
    study_directory = tmp_path / "study"
    profile_path = Participant.from_name("p01", study_directory).profile_path
    save_profile(profile, profile_path)
    original_content = profile_path.read_bytes()
    args = ("--participant", "p01", "--study", study_directory)
    assert "is poor" in run_cli_expecting_error("calibrate", *calibration_args, *args)
    assert profile_path.read_bytes() == original_content


def test_calibrate_rejects_unreadable_frame(calibration_args, profile_path, tmp_path):
    add_misplaced_validation_target(tmp_path)
    (tmp_path / "dots/1.png").write_text("damaged")
    assert "may not match their targets" in run_failing_calibration(calibration_args, profile_path)


def test_calibrate_rejects_live_option_with_targets(calibration_args, tmp_path):
    message = run_cli_expecting_error("calibrate", *calibration_args, "--profile", "lab", "--save-video", tmp_path)
    assert "--save-video has no effect" in message


def test_calibrate_rejects_recording_without_targets(gaze_video_path):
    assert "is a recording" in run_cli_expecting_error("calibrate", gaze_video_path)


def test_calibrate_requires_screen_with_targets(calibration_args):
    assert "--screen" in run_cli_expecting_error("calibrate", *calibration_args[:3], "--profile", "lab")

import csv
import math

import pytest
from eyecontact.calibration import save_profile
from support.cli import run_cli, run_cli_expecting_error
from support.gaze import SCREEN, SCREEN_CENTER_PX, add_drift, create_fixation_pose
from support.media import write_video


@pytest.fixture
def drift_args(simulated_participant, profile, profile_path, tmp_path):
    """A video of a fixation of the screen's center, and `--profile` with a profile that has drifted."""
    images = [simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX)) for _ in range(15)]
    save_profile(add_drift(profile), profile_path)
    return write_video(tmp_path / "fixation.mp4", images), "--profile", profile_path


def test_drift_corrects_profile_from_recording(drift_args):
    assert "Corrected a drift" in run_cli("drift", *drift_args, "--at", "800,450").stdout
    row = next(csv.DictReader(run_cli("track", *drift_args, "--headless").stdout.splitlines()))
    assert math.dist((float(row["x"]), float(row["y"])), SCREEN_CENTER_PX) < 0.04 * SCREEN.diagonal_px


@pytest.mark.parametrize(("args", "expected_message"), [((), "with --at"), (("--at", "1600,900"), "too far for drift")])
def test_drift_keeps_profile_without_plausible_target(drift_args, profile_path, args, expected_message):
    original_content = profile_path.read_bytes()
    assert expected_message in run_cli_expecting_error("drift", *drift_args, *args)
    assert profile_path.read_bytes() == original_content

import csv

import numpy as np
from eyecontact.tools.keypoints.arena import Arena
from eyecontact.tools.keypoints.motion_metrics import compute_motion_metrics
from eyecontact.tools.keypoints.predictions import PredictionRow
from hypothesis import given
from hypothesis import strategies as st
from support.cli import run_cli, run_cli_expecting_error

DEEPLABCUT_PREDICTIONS = "scorer;D;D;D\nbodyparts;a;a;a\ncoords;x;y;likelihood\n0;0;0;1\n1;3;4;0,9\n2;500;4;0,1\n"


@given(st.integers(0, 99))
def test_motion_metrics_ignore_jitter_of_stationary_keypoint(seed):
    positions = np.random.default_rng(seed).uniform(99.5, 100.5, (200, 2))
    rows = (PredictionRow(index, index / 30, False, np.array([[x, y, 1]])) for index, (x, y) in enumerate(positions))
    assert compute_motion_metrics(["a"], rows, Arena(), 0.5).keypoints["a"].distance_px == 0


def test_measure_requires_frame_rate_for_deeplabcut_predictions(tmp_path):
    path = tmp_path / "predictions.csv"
    path.write_text(DEEPLABCUT_PREDICTIONS)
    assert "--fps" in run_cli_expecting_error("keypoints", "measure", path)


def test_measure_computes_speed_from_given_frame_rate(tmp_path):
    path = tmp_path / "predictions.csv"
    path.write_text(DEEPLABCUT_PREDICTIONS)
    (row,) = csv.DictReader(run_cli("keypoints", "measure", path, "--fps", 10).stdout.splitlines())
    assert row["point"] == "a"
    assert row["speed_px_s"] == "50.0"

import csv

import numpy as np
import pytest
from support.cli import run_cli
from support.synthetic_recordings import write_recording
from support.synthetic_study import LEFT_PX


def test_pymovements_reads_export(recording_path, tmp_path):
    import pymovements

    run_cli("export", recording_path, "--out", tmp_path / "export", "--format", "pymovements")
    gaze = pymovements.gaze.from_csv(
        tmp_path / "export/p01/gaze.csv",
        pymovements.Experiment(1600, 900, 34.4, 19.4, 52, "upper left", 30),
        time_column="time",
        time_unit="ms",
        pixel_columns=["x", "y"],
        trial_columns="number",
    )
    gaze.pix2deg()
    last_trial_samples = gaze.samples.filter(gaze.samples["trial"] == "last")
    assert len(gaze.samples) == 135
    assert len(last_trial_samples) == 30
    assert np.mean(last_trial_samples["pixel"].to_list(), axis=0) == pytest.approx(LEFT_PX, abs=5)


def test_pymovements_export_escapes_formulas_but_not_numbers(tmp_path):
    marker_rows = "0,start,'+,\n1,start,=RUN(1),\n2,start,=A1+1,@a.png\n3,start,-1.5,\n"
    path = write_recording(tmp_path / "gaze.csv", [(4, LEFT_PX)], marker_rows)
    run_cli("export", path, "--out", tmp_path / "export", "--format", "pymovements")
    rows = list(csv.DictReader((tmp_path / "export/p01/gaze.csv").read_text().splitlines()))
    assert {row["trial"] for row in rows} == {"'+", "'=RUN(1)", "'=A1+1", "-1.5"}
    assert {row["stimulus"] for row in rows} == {"", "'@a.png"}

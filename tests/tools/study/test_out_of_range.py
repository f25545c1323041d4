"""Samples that were recorded with the head outside the profile's calibrated range."""

import csv
import gzip
import json

import pytest
from support.cli import run_cli
from support.synthetic_recordings import write_recording
from support.synthetic_study import LEFT_PX, RIGHT_PX, ParsedReport

EXPECTED_FLAGS = ["1"] * 30 + ["0"] * 15 + [""] * 15


@pytest.fixture
def recording_path(tmp_path):
    path = write_recording(tmp_path / "gaze.csv", [(1, LEFT_PX), (0.5, RIGHT_PX), (0.5, None)])
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:31]) + "".join(lines[31:]).replace(",1,0.70", ",0,0.70"))
    return path


def test_report_counts_and_shows_out_of_range_samples_as_lost(recording_path, tmp_path):
    run_cli("report", recording_path, "--out", tmp_path / "report.html")
    (row,) = csv.DictReader((tmp_path / "report.results.csv").read_text().splitlines())
    assert (row["data_loss_percent"], row["out_of_range_percent"], row["fixations"]) == ("50.0", "25.0", "1")
    assert "50% lost, 25% out of range" in ParsedReport(tmp_path).text


def test_report_overwrites_results_without_out_of_range_column(recording_path, tmp_path):
    args = ("report", recording_path, "--out", tmp_path / "report.html", "--overwrite")
    run_cli(*args)
    table_path = tmp_path / "report.results.csv"
    table_path.write_text(table_path.read_text().replace(",out_of_range_percent", ""))
    assert run_cli(*args).exit_code == 0


def test_bids_export_flags_out_of_range_samples(recording_path, tmp_path):
    run_cli("export", recording_path, "--out", tmp_path / "bids")
    columns = json.loads(next(tmp_path.rglob("*_physio.json")).read_text())["Columns"]
    text = gzip.decompress(next(tmp_path.rglob("*_physio.tsv.gz")).read_bytes()).decode().replace("n/a", "")
    rows = list(csv.DictReader(text.splitlines(), columns, delimiter="\t"))
    assert [row["in_range"] for row in rows] == EXPECTED_FLAGS
    assert sum(bool(row["x_coordinate"]) for row in rows) == 30


def test_pymovements_export_flags_out_of_range_samples(recording_path, tmp_path):
    run_cli("export", recording_path, "--out", tmp_path / "export", "--format", "pymovements")
    rows = list(csv.DictReader((tmp_path / "export/p01/gaze.csv").read_text().splitlines()))
    assert [row["in_range"] for row in rows] == EXPECTED_FLAGS
    assert sum(bool(row["x"]) for row in rows) == 30


def test_in_range_column_is_optional(tmp_path):
    path = tmp_path / "gaze.csv"
    path.write_text("time_s,valid,x,y,confidence\n0,1,5,5,0.9\n0.1,1,5,5,0.9\n")
    assert run_cli("report", path, "--out", tmp_path / "report.html", "--screen", "1600x900").exit_code == 0

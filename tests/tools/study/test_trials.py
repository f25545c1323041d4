import json

import pytest
from support.cli import run_cli_expecting_error
from support.synthetic_study import MARKER_ROWS, ParsedReport, run_report

NUMBERED_AREAS_CSV = "number,area,left,top,right,bottom\n1,first,0,0,9,9\n2,second,0,0,9,9\n"


@pytest.mark.parametrize("tail", [b"5,start,\xe7\x8a", b"5,start,x,,1,2,", b"\0" * 200_000], ids=len)
def test_truncated_event_tables_lose_only_last_row(recording_path, tmp_path, tail):
    expected_rows = run_report(tmp_path)
    markers_csv = f"time_s,event,text,stimulus,left,top,right,bottom\n{MARKER_ROWS}"
    recording_path.with_suffix(".markers.csv").write_bytes(markers_csv.encode() + tail)
    recording_path.with_suffix(".areas.csv").touch()
    assert run_report(tmp_path) == expected_rows


def set_has_markers(recording_path):
    metadata_path = recording_path.with_name("gaze.csv.json")
    metadata_path.write_text(json.dumps(json.loads(metadata_path.read_text()) | {"has_markers": True}))


def get_report_error(recording_path):
    return run_cli_expecting_error("report", recording_path, "--out", recording_path.with_name("report.html"))


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("time_s,event\n0,start\n1216.5,end", "line 3, time_s is 1216.5, far outside the samples"),
        ("time_s,event\n15,start\n120,end", "not milliseconds, frames"),
        ("time_s,event\n30.5,start\n32,end", "which span 0 to 5"),
        ("time_s,event\n1,end\n2,start\n3,end", "line 2, an end has no start"),
        ("time_s,event,trial\n1,start,a", "line 2, the column 'trial' is unknown"),
        ("time_s,event,duration\n1,start,2", "line 2, the column 'duration' is unknown"),
        ("time_s,event,number\n1,start,1\n2,start,1", "line 3, number is empty or repeated"),
    ],
)
def test_inconsistent_markers_are_rejected_by_line(recording_path, content, expected_message):
    recording_path.with_suffix(".markers.csv").write_text(content)
    assert expected_message in get_report_error(recording_path)


@pytest.mark.parametrize("content", [None, "", "time_s,event\n"])
def test_missing_markers_are_rejected_if_metadata_has_markers(recording_path, content):
    set_has_markers(recording_path)
    markers_path = recording_path.with_suffix(".markers.csv")
    markers_path.unlink()
    if content is not None:
        markers_path.write_text(content)
    assert "gaze.markers.csv is missing or empty" in get_report_error(recording_path)


def test_deleted_trial_is_rejected_if_areas_are_numbered(recording_path):
    recording_path.with_suffix(".areas.csv").write_text(NUMBERED_AREAS_CSV)
    recording_path.with_suffix(".markers.csv").write_text("time_s,event\n2,start\n3,end\n")
    assert "number is 2, but the number of starts in gaze.markers.csv is 1" in get_report_error(recording_path)


def test_number_column_preserves_areas_after_deleted_trial(recording_path, tmp_path):
    recording_path.with_suffix(".areas.csv").write_text(NUMBERED_AREAS_CSV)
    recording_path.with_suffix(".markers.csv").write_text("time_s,event,number\n2,start,2\n3,end,\n")
    rows = run_report(tmp_path)
    assert [(row["number"], row["area"]) for row in rows] == [("2", "(whole trial)"), ("2", "second"), ("2", "top")]


@pytest.mark.parametrize(
    ("rows", "expected_duration"),
    [("1.000125,start\n121.000125,end\n", "120.0"), ("30.000125,marker\n", "5.0"), ("1.000125,start\n", "4.0")],
    ids=["camera failure in a trial", "marker after an aborted calibration", "crash in a trial"],
)
def test_recorded_markers_may_outlast_samples(recording_path, tmp_path, rows, expected_duration):
    set_has_markers(recording_path)
    recording_path.with_suffix(".markers.csv").write_text(f"time_s,event\n{rows}")
    assert {row["duration_s"] for row in run_report(tmp_path)} == {expected_duration}


@pytest.mark.parametrize("rows", ["0.125,start\n1216.499,end\n", "1800000000.000125,start\n"])
def test_recorded_markers_converted_to_other_clock_are_rejected(recording_path, rows):
    set_has_markers(recording_path)
    recording_path.with_suffix(".markers.csv").write_text(f"time_s,event\n{rows}")
    assert "far outside the samples" in get_report_error(recording_path)


@pytest.mark.parametrize("rows", ["1,start\n2,end\n3,sta", "1,sta"])
def test_areas_of_truncated_start_give_warning(recording_path, tmp_path, rows):
    set_has_markers(recording_path)
    recording_path.with_suffix(".areas.csv").write_text(NUMBERED_AREAS_CSV)
    recording_path.with_suffix(".markers.csv").write_text(f"time_s,event\n{rows}")
    assert {row["number"] for row in run_report(tmp_path)} == {"1"}
    assert "No trial matches line 3 of gaze.areas.csv" in ParsedReport(tmp_path).text


def test_nested_trials_are_accepted(recording_path, tmp_path):
    recording_path.with_suffix(".markers.csv").write_text("time_s,event\n0,start\n1,start\n3,end\n4,end\n")
    assert {row["duration_s"] for row in run_report(tmp_path)} == {"1.0", "2.0"}


def test_markers_may_outlast_truncated_recording(recording_path, tmp_path):
    recording_path.write_text(recording_path.read_text() + "150,5.0")
    recording_path.with_suffix(".markers.csv").write_text("time_s,event\n0,start\n600,end\n")
    run_report(tmp_path)
    assert "Rows of gaze.markers.csv outside the samples" in ParsedReport(tmp_path).text

import pytest
from eyecontact.tools.study.recording_reader import find_recordings
from support.synthetic_recordings import write_recording
from support.synthetic_study import AREAS_CSV, FIXATIONS, MARKER_ROWS, ParsedReport, extract_metrics, run_report

SPREADSHEET_CONVERSIONS = {
    "semicolons": lambda text: text.replace(",", ";").replace(".", ",").replace(",png", ".png"),
    "tabs": lambda text: "\ufeff" + text.replace(",", "\t").replace("\n", "\r\n"),
    "title": lambda text: "Study 1,,\n\n" + text.replace("\n", ",\n,,\n"),
    "uppercase": lambda text: text.upper().partition("\n")[0] + "\n" + text.partition("\n")[2],
}


@pytest.mark.parametrize("dialect", SPREADSHEET_CONVERSIONS)
def test_spreadsheet_dialects_give_same_results(recording_path, tmp_path, dialect):
    expected_rows = run_report(tmp_path)
    for path in (recording_path, recording_path.with_suffix(".markers.csv"), tmp_path / "areas.csv"):
        path.write_bytes(SPREADSHEET_CONVERSIONS[dialect](path.read_text()).encode())
    assert run_report(tmp_path) == expected_rows


@pytest.mark.parametrize("last_row_length", [3, 12, 16, 21, 24, 30])
def test_truncated_recording_without_metadata_gives_partial_results(recording_path, tmp_path, last_row_length):
    expected = extract_metrics(run_report(tmp_path))
    text = recording_path.read_text()
    recording_path.write_text(text[: text.index("\n135,") + last_row_length] + "\0" * 9)
    recording_path.with_suffix(".markers.csv").write_text("time_s,event,text,stimulus\n" + MARKER_ROWS[:-8] + "5,e")
    recording_path.with_name("gaze.csv.json").unlink()
    actual = extract_metrics(run_report(tmp_path))
    assert actual["first", "face"] == expected["first", "face"]
    assert actual["last", "(whole trial)"][:2] == [pytest.approx(0.5, abs=0.04), 1]
    assert "gaze.csv.json, which has the screen and the validation, is missing" in ParsedReport(tmp_path).text


def test_invalid_metadata_is_reported_with_json_path(recording_path, tmp_path):
    metadata_path = recording_path.with_name("gaze.csv.json")
    metadata_path.write_text(metadata_path.read_text().replace("1600", '"wide"'))
    run_report(tmp_path)
    assert "$.screen.size_px[0]" in ParsedReport(tmp_path).text


def test_recordings_without_participant_are_named_by_path(tmp_path):
    for directory_name in ("a", "b"):
        write_recording(tmp_path / f"study/{directory_name}/gaze.csv", FIXATIONS).with_name("gaze.csv.json").unlink()
    (tmp_path / "areas.csv").write_text(AREAS_CSV)
    assert {(row["participant"], row["recording"]) for row in run_report(tmp_path)} == {
        ("a/gaze", "a/gaze.csv"),
        ("b/gaze", "b/gaze.csv"),
    }


@pytest.mark.parametrize("staged_name", ["gaze.incomplete.csv", "gaze.incomplete-2.csv"])
def test_search_skips_staged_recording_only_beside_original(recording_path, tmp_path, caplog, staged_name):
    staged_path = recording_path.copy(recording_path.with_name(staged_name))
    assert [file.path for file in find_recordings([tmp_path])] == [recording_path]
    assert f"{staged_name} is skipped" in caplog.text
    assert {file.path for file in find_recordings([tmp_path, staged_path])} == {recording_path, staged_path}
    recording_path.unlink()
    assert [file.path for file in find_recordings([tmp_path])] == [staged_path]

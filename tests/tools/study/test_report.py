import pytest
from support.cli import run_cli, run_cli_expecting_error
from support.synthetic_recordings import write_recording
from support.synthetic_study import FIXATIONS, ParsedReport, run_report


@pytest.fixture
def report(recording_path, tmp_path):
    run_report(tmp_path)
    return ParsedReport(tmp_path)


def test_report_draws_figures_and_stimuli_of_valid_trials(report):
    assert report.tags.count("figure") == 6
    assert report.tags.count("use") == 2


def test_report_references_no_external_resource(report):
    assert all(url.startswith(("#", "data:")) for url in report.urls)


def test_report_notes_missing_data(report):
    assert "no valid samples" in report.text
    assert "No image was found for dog.png" in report.text


def test_report_escapes_user_text(tmp_path):
    markup = "=<script>alert(1)</script>"
    (tmp_path / "areas.csv").write_text(f"area,left,top,right,bottom\n{markup},0,0,9,9\n")
    marker_rows = f"0,start,{markup},{markup}\n1,marker,{markup},\n"
    write_recording(tmp_path / "study/a.csv", FIXATIONS, marker_rows, participant=markup)
    row = run_report(tmp_path)[1]
    assert {row["participant"], row["trial"], row["area"]} == {f"'{markup}"}
    report = ParsedReport(tmp_path)
    assert "script" not in report.tags
    assert report.text.count(markup) >= 6


def test_report_skips_and_names_malformed_recording(recording_path, tmp_path):
    malformed_path = write_recording(tmp_path / "study/p02/gaze.csv", FIXATIONS)
    malformed_path.write_text(malformed_path.read_text().replace("\n9,0.300", "\n9,0.100"))
    message = run_cli_expecting_error("report", tmp_path / "study", "--out", tmp_path / "report.html")
    assert "line 11, time runs backwards" in message
    assert "first" in (tmp_path / "report.results.csv").read_text()


def test_report_requires_overwrite_to_replace_earlier_report(report, tmp_path):
    assert "--overwrite" in run_cli_expecting_error("report", tmp_path / "study", "--out", tmp_path / "report.html")


def test_report_never_replaces_recording(recording_path, tmp_path):
    args = ("report", tmp_path / "study", "--out", tmp_path / "report.html", "--overwrite", "--table", recording_path)
    assert "exists already" in run_cli_expecting_error(*args)


@pytest.mark.parametrize(
    ("command", "expected_message"),
    [
        ("report study --out r.html --table t.xlsx", "Name it t.csv"),
        ("report study --out r.html --table t.TSV", "Name it t.csv"),
        ("report study --out r.pdf", "Name it r.html"),
        ("export study --out bids.zip", "Remove .zip"),
    ],
)
def test_output_suffix_of_another_format_is_rejected(recording_path, tmp_path, monkeypatch, command, expected_message):
    monkeypatch.chdir(tmp_path)
    result = run_cli(*command.split())
    assert result.exit_code == 2
    assert expected_message in result.stderr
    assert not (tmp_path / command.split()[-1]).exists()

import pytest
from support.cli import run_cli, run_cli_expecting_error
from support.synthetic_recordings import write_recording
from support.synthetic_study import LEFT_PX, ParsedReport, run_report

MARKER_ROWS = "0,start,a,/x/happy/1.png\n1,start,b,C:\\x\\sad\\1.png\n"
HEADER = "area,left,top,right,bottom"
AREAS_CSV = "stimulus,area,left,top,right,bottom\nhappy/1,face,0,0,999,999\nsad/1.png,face,0,0,9,9\n"


@pytest.fixture
def recording_path(tmp_path):
    path = write_recording(tmp_path / "study/a.csv", [(2, LEFT_PX)], MARKER_ROWS)
    path.with_suffix(".areas.csv").write_text("number,area,left,top,right,bottom\n2,face,0,0,999,999\n")
    return path


def test_areas_replace_recorded_areas_of_matching_stimulus(recording_path, tmp_path):
    (tmp_path / "areas.csv").write_text(AREAS_CSV)
    assert [row["dwell_s"] for row in run_report(tmp_path) if row["area"] == "face"] == ["1.0", "0"]


@pytest.mark.parametrize(
    ("original", "replacement", "expected_message"),
    [("stimulus", "image", "line 2, the column 'image' is unknown"), (",999\n", ',"1,100"\n', "thousands")],
)
def test_ambiguous_area_file_is_rejected(recording_path, tmp_path, original, replacement, expected_message):
    (tmp_path / "areas.csv").write_text(AREAS_CSV.replace(original, replacement))
    args = ("report", recording_path, "--areas", tmp_path / "areas.csv", "--out", tmp_path / "report.html")
    assert expected_message in run_cli_expecting_error(*args)


@pytest.mark.parametrize("file_name", ["areas.csv", "study/a.areas.csv"])
@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("area;left;top;right;bottom\nlogo;1.000;450;1.400;750", "line 2, left is 1.000, which could have thousands"),
        (f"{HEADER}\nlogo,1.000,450,1.400,750", "line 2, logo is only 0.4 by 300 pixels"),
        (f"{HEADER}\nlogo,0.6,0.5,0.9,0.85", "line 2, logo is only 0.3 by 0.35 pixels"),
        (f"{HEADER}\nlogo,1600,0,1900,300", "line 2, logo is off the 1600x900 screen"),
        (f"{HEADER}\nlogo,0,110%,10%,120%", "line 2, logo is off the 1600x900 screen"),
        (f"{HEADER}\nlogo,-200,-100,200,100", "line 2, logo is off the 1600x900 screen"),
        (f"{HEADER}\nlogo,0,0,9,9\nTotal,0,0,9,9", "line 3, Total is the name of a summary row"),
        (f"{HEADER}\na,0,0,9,9\nb,9,9,20,20\nSumme,9,9,29,29", "line 4, Summe holds the sums"),
        (f"number,{HEADER}\n,Total,0.0,0.0,9.0,9.0", "line 2, Total is the name of a summary row"),
        (f"{HEADER},start_s\nlogo,0,0,9,9,1", "line 2, the column 'start_s' is unknown"),
        (f"{HEADER},trial,trial\nlogo,0,0,9,9,a,b", "two columns are called trial"),
        (f"{HEADER},number\nlogo,0,0,9,9,1.5", "line 2, number must be an integer"),
    ],
)
def test_implausible_area_is_rejected_by_line(recording_path, tmp_path, file_name, content, expected_message):
    (tmp_path / "areas.csv").write_text(HEADER)
    (tmp_path / file_name).write_text(content)
    args = ("report", recording_path, "--areas", tmp_path / "areas.csv", "--out", tmp_path / "report.html")
    assert expected_message in run_cli_expecting_error(*args)


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}\nlogo,20%,40%,30%,60%",
        "area;left;top;right;bottom\nlogo;20,5 %;400;450;60,000%",
        f"{HEADER},Notes,image\nlogo,-50,-50,500,1000,partly off the screen,",
    ],
)
def test_area_variants_contain_fixation(recording_path, tmp_path, content):
    (tmp_path / "areas.csv").write_text(content)
    assert [row["dwell_s"] for row in run_report(tmp_path) if row["area"] == "logo"] == ["1.0", "1.0"]


@pytest.mark.parametrize(
    ("row", "expected_name"),
    [("1,dot,5.0,5.0,6.0,6.0\n", "dot"), ("1,dot,0.0,0.0,99.0,1", "dot"), ("1,,0.1,0.1,0.9,0.9\n", "(unnamed)")],
)
def test_recorded_small_area_gives_warning(recording_path, tmp_path, row, expected_name):
    (tmp_path / "areas.csv").write_text(HEADER)
    recording_path.with_suffix(".areas.csv").write_text(f"number,{HEADER}\n{row}")
    assert run_report(tmp_path)[1]["area"] == expected_name
    assert f"area {expected_name} is only" in ParsedReport(tmp_path).text


def test_area_with_trial_name_may_equal_column_sums(recording_path, tmp_path):
    rows = "a,corner,0,0,800,450\nb,corner,0,0,800,450\nb,screen,0,0,1600,900\n"
    (tmp_path / "areas.csv").write_text(f"trial,{HEADER}\n{rows}")
    assert "screen" in {row["area"] for row in run_report(tmp_path)}


def test_percentage_requires_screen_size(recording_path, tmp_path):
    recording_path.with_name("a.csv.json").unlink()
    recording_path.with_suffix(".areas.csv").write_text(f"{HEADER}\nlogo,20%,40%,30%,60%\n")
    args = ("report", recording_path, "--out", tmp_path / "report.html")
    assert "line 2, a percentage needs the screen's size. Give --screen" in run_cli_expecting_error(*args)
    assert run_cli(*args, "--screen", "1600x900").exit_code == 0


def test_recorded_areas_may_be_off_screen_or_named_total(recording_path, tmp_path):
    (tmp_path / "areas.csv").write_text(HEADER)
    recording_path.with_suffix(".areas.csv").write_text(f"number,{HEADER}\n1,total,0.0,950.0,99.0,999.0\n")
    assert run_report(tmp_path)[1]["area"] == "total"
    assert "area total is off the 1600x900 screen" in ParsedReport(tmp_path).text

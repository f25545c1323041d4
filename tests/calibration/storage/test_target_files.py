import pytest
from eyecontact.calibration import CalibrationError, Target, read_targets
from eyecontact.calibration.storage.target_files import read_target_list, write_targets
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.gaze import SCREEN

VALID_CSV = "frame,x,y\n0,100,50.5\n1,1500,50\n2,1500,850\n5,100,850\n"
EXPECTED_TARGETS = {0: Target((100, 50.5)), 1: Target((1500, 50)), 2: Target((1500, 850)), 5: Target((100, 850))}
allow_shared_tmp_path = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def read_targets_from_text(tmp_path, text):
    (tmp_path / "targets.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_targets(tmp_path / "targets.csv", SCREEN)


@pytest.mark.parametrize(
    "text",
    [
        VALID_CSV,
        "\ufeff" + VALID_CSV.replace("\n", "\r\n"),
        VALID_CSV.replace(",", ";").replace(".", ","),
        VALID_CSV.replace(",", "\t"),
        VALID_CSV.replace(",", " , ").upper(),
        "Session 3, morning\n\n" + VALID_CSV.replace("\n", "\n,,\n\n"),
        VALID_CSV + "3,,\n# done\n",
        'note,y,x,frame\n"a, b",50.5,100,0\n,50,1500,1.0\n,850,1500,2\n,850,100,5',
    ],
    ids=["plain", "windows", "european", "tabs", "spaces-uppercase", "title-blanks", "no-dot", "other-columns"],
)
def test_read_targets_accepts_spreadsheet_dialects(tmp_path, text):
    assert read_targets_from_text(tmp_path, text) == EXPECTED_TARGETS


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "no header"),
        (VALID_CSV[10:], "no header"),
        (VALID_CSV[: VALID_CSV.index("5,100")], "3 different dots"),
        ("frame,x,y\n0,0.1,0.1\n1,0.9,0.1\n2,0.9,0.9\n3,0.1,0.9", "in pixels"),
        ("frame,x,y\n0,10,50\n1,500,50\n2,900,50\n3,1200,50", "one line"),
        (VALID_CSV + "6,1900,50", "line 6, the dot at 1900, 50 is off the 1600x900 screen"),
        (VALID_CSV + "6,left,50", "line 6, x is 'left'"),
        (VALID_CSV + "6,nan,50", "not a number"),
        (VALID_CSV + "6,100", "line 6, y is ''"),
        (VALID_CSV + "-1,100,50", "frame must be an integer from 0; got -1"),
        (VALID_CSV + "1,100,50", "frame 1 already has another dot"),
        (VALID_CSV + '6,"1,500",50', "thousands or decimals"),
        (VALID_CSV.replace(",", ";") + "6;1.500;50", "thousands or decimals"),
        (VALID_CSV + "#N/A,100,50", "line 6, frame is '#N/A'"),
        (VALID_CSV + "6,100,5,50,5", "more values than columns"),
        ("frame,x,y,role\n0,9,9,pursuit\n1,900,9,pursuit\n2,900,800,pursuit\n3,9,800,pursuit", "0 different dots"),
        (VALID_CSV.encode("utf-16"), "not UTF-8"),
    ],
)
def test_read_targets_reports_cause_of_invalid_file(tmp_path, text, expected_message):
    with pytest.raises(CalibrationError, match=expected_message):
        read_targets_from_text(tmp_path, text)


@allow_shared_tmp_path
@given(
    st.dictionaries(
        st.integers(10, 10**7),
        st.builds(
            Target, st.tuples(st.integers(0, 1600), st.integers(0, 900)), st.booleans(), st.just(False), st.just(False)
        ),
    )
)
def test_read_targets_restores_written_targets(tmp_path, extra_targets):
    extra_targets[7] = Target((5, 5), moving=True)
    extra_targets[8] = Target((1234.5, 67.8), pursuit=True)
    write_targets(EXPECTED_TARGETS | extra_targets, tmp_path / "targets.csv")
    assert read_targets(tmp_path / "targets.csv", SCREEN) == EXPECTED_TARGETS | extra_targets


@allow_shared_tmp_path
@given(st.text('0123456789,;."\n\t -exy#', max_size=40))
def test_read_targets_rejects_any_appended_text_or_keeps_earlier_rows(tmp_path, tail):
    try:
        targets = read_targets_from_text(tmp_path, VALID_CSV + tail)
    except CalibrationError:
        return
    assert EXPECTED_TARGETS.items() <= targets.items()


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n160,90\n1440,90\n432,270\n1440,810\n160,90\n",
        "My dots\nX;Y\n10%;10 %\n90,0%;90\n\n27%;30%\n90%;90%\n160,2;90\n",
    ],
)
def test_read_target_list_keeps_order_and_rounds_to_pixels(tmp_path, text):
    (tmp_path / "dots.csv").write_text(text)
    expected_positions_px = [(160, 90), (1440, 90), (432, 270), (1440, 810), (160, 90)]
    assert read_target_list(tmp_path / "dots.csv", SCREEN) == list(map(Target, expected_positions_px))


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("x,y\n0.1,0.1\n0.9,0.1\n0.9,0.9\n0.1,0.9", "in pixels, or as 10%"),
        ("x,y\n10%,10%\n110%,10%", "line 3, the dot at 1760, 90 is off"),
        ("10,10\n500,500", "no header line with the columns x and y"),
        ("x,y\n" + "5,5\n" * 201, "more than 200 dots"),
        ("x,y\n", "0 different dots"),
        ("x,y,role\n5,5,pursuit", "line 2, role is 'pursuit', which needs a position per frame"),
    ],
)
def test_read_target_list_reports_cause_of_invalid_file(tmp_path, text, expected_message):
    (tmp_path / "dots.csv").write_text(text)
    with pytest.raises(CalibrationError, match=expected_message):
        read_target_list(tmp_path / "dots.csv", SCREEN)


def test_read_targets_skips_comment_row_with_any_first_column(tmp_path):
    rows = [f"{'# ' * (frame == 1)}{frame},{frame},{100 + 300 * frame},{100 + 700 * (frame % 2)}" for frame in range(5)]
    assert sorted(read_targets_from_text(tmp_path, "\n".join(["trial,frame,x,y", *rows]))) == [0, 2, 3, 4]

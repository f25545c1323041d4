import csv
import io
import tracemalloc

import pytest
from eyecontact.engines.common.csv_files import format_csv_row, open_csv, unescape_formula
from eyecontact.engines.common.errors import DataFormatError
from eyecontact.engines.common.limits import MB
from eyecontact.engines.common.numbers import parse_number
from hypothesis import given
from hypothesis import strategies as st


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.csv"


def read_rows(path, content, **options):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    rows = []
    with open_csv(path, ("x", "y"), **options) as reader:
        for row in reader.iter_rows():
            parse_number(row.get("y", ""), "y")
            rows.append(row)
    return rows


@pytest.mark.parametrize("delimiter", ",;\t| ")
def test_open_csv_skips_titles_blank_rows_comments_and_repeated_headers(path, delimiter):
    content = "\ufeffTitle\r\nX,Y\r\n1,2\r\n\r\n##note\r\nx,y\r\n3,4".replace(",", delimiter)
    assert read_rows(path, content) == [{"x": "1", "y": "2"}, {"x": "3", "y": "4"}]


def test_open_csv_keeps_comment_like_name_in_text_column(path):
    rows = read_rows(path, "area,x,y\n# 1,2,3\n# a comment\n", text_columns=["area"])
    assert [row["area"] for row in rows] == ["# 1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "no header line with the columns x and y"),
        ("# a, x, y\n", "no header line"),
        ("x,y,x\n1,2,3\n", "two columns are called x"),
        ("Title\nx,y\n1,2,5\n", "on line 3, there are more values than columns"),
        ('x,y\n1,"2\n3,4\n', "never closed"),
        ("x,y\n1,2\n3,four\n", "on line 3, y is 'four'"),
        ("x,y\n1,2\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_open_csv_error_names_file_and_cause(path, content, message):
    with pytest.raises(DataFormatError, match=rf"(?s)table\.csv cannot be used: .*{message}"):
        read_rows(path, content)


def test_open_csv_reports_missing_file(path):
    with pytest.raises(DataFormatError, match="cannot be read"), open_csv(path, ["x"]):
        pass


def test_open_csv_enforces_max_bytes(path):
    with pytest.raises(DataFormatError, match="it is over"):
        read_rows(path, "x,y\n1,2\n", max_bytes=4)


@pytest.mark.parametrize("last_line", [b"3,", b'3,"4', b"3,\xc3"])
def test_open_csv_reports_truncated_last_row_to_callback(path, last_line):
    warnings = []
    assert len(read_rows(path, b"x,y\n1,2\n" + last_line, on_truncated_row=warnings.append)) == 1
    assert warnings == ["The last row of table.csv is cut short, and is left out."]


def test_open_csv_raises_for_invalid_terminated_last_row(path):
    with pytest.raises(DataFormatError, match="on line 3"):
        read_rows(path, "x,y\n1,2\n3,\n", on_truncated_row=print)


@pytest.mark.parametrize(("row", "message"), [("1,2", "line 3, it has a line of over"), ("1,b", "line 2, y is 'b'")])
def test_open_csv_rejects_file_with_long_line_in_bounded_memory(path, row, message):
    with path.open("wb") as file:
        file.write(f"x,y\n{row}\n".encode())
        file.truncate(200 * MB)
    tracemalloc.start()
    try:
        with pytest.raises(DataFormatError, match=message), open_csv(path, ["y"], on_truncated_row=print) as reader:
            [parse_number(row["y"], "y") for row in reader.iter_rows()]
        assert tracemalloc.get_traced_memory()[1] < 10 * MB
    finally:
        tracemalloc.stop()


def test_format_csv_row_escapes_formulas_but_not_numbers():
    assert format_csv_row(["=A1", "-1.5", -2, None]) == "'=A1,-1.5,-2,\n"


@given(st.lists(st.text("=+-@'\t\r\n\",a1. "), min_size=1))
def test_format_csv_row_round_trips_text(cells):
    (parsed_cells,) = csv.reader(io.StringIO(format_csv_row(cells), newline=""))
    assert list(map(unescape_formula, parsed_cells)) == cells

import csv

import pytest
from eyecontact.engines.common.errors import DataFormatError
from eyecontact.tools.keypoints.formats.deeplabcut_csv import read_label_table
from eyecontact.tools.keypoints.predictions import open_predictions

DELIMITERS = [",", ";", "\t", "|", " "]
LABEL_HEADER_ROWS = [["bodyparts", "head", "head"], ["coords", "x", "y"]]
PREDICTION_HEADER_ROWS = [["bodyparts", "head", "head", "head"], ["coords", "x", "y", "likelihood"]]
TWO_KEYPOINT_HEADER = "bodyparts,head,head,tail,tail\ncoords,x,y,x,y\n"


def write_table(directory, rows, delimiter):
    path = directory / "table.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def write_labels(directory, first_x, second_x, delimiter):
    return write_table(directory, [*LABEL_HEADER_ROWS, ["a.png", first_x, 7], ["b.png", second_x, 7]], delimiter)


@pytest.mark.parametrize("delimiter", DELIMITERS)
@pytest.mark.parametrize(
    ("first_x", "second_x"),
    [
        ("1,500", "97.5"),
        ("1,500", "1,234.5"),
        ("1,500", "9.125"),
        ("1,500", "97"),
        ("1,500", "12,500"),
        ("12,500", "97.5"),
        ("120,500", "97.5"),
        ("-1,500", "97.5"),
        ("1.500", "97,5"),
    ],
)
def test_read_label_table_rejects_possible_thousands_separator(tmp_path, first_x, second_x, delimiter):
    with pytest.raises(DataFormatError, match=f"line 3, the x of head is {first_x}, which could have thousands"):
        read_label_table(write_labels(tmp_path, first_x, second_x, delimiter))


@pytest.mark.parametrize("delimiter", DELIMITERS)
@pytest.mark.parametrize(
    ("first_x", "second_x"),
    [("1,500", "97,5"), ("1,500", "120,250"), ("1.500", "97.5"), ("1.500", "97"), ("1,5", "97.5")],
)
def test_read_label_table_accepts_decimal_separator_of_table(tmp_path, first_x, second_x, delimiter):
    table = read_label_table(write_labels(tmp_path, first_x, second_x, delimiter))
    assert table.points_by_image["a.png",] == {"head": (1.5, 7)}


def test_read_label_table_rejects_unquoted_thousands_that_shift_row_into_empty_cells(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(TWO_KEYPOINT_HEADER + "a.png,1,500,1,200,,\n")
    with pytest.raises(DataFormatError, match="If 1,500 is one number"):
        read_label_table(path)


def test_read_label_table_accepts_adjacent_integers_that_resemble_thousands(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(TWO_KEYPOINT_HEADER + "a.png,1,500,,,\n")
    assert read_label_table(path).points_by_image["a.png",] == {"head": (1, 500)}


@pytest.mark.parametrize("delimiter", DELIMITERS)
def test_open_predictions_rejects_comma_if_likelihood_has_decimal_point(tmp_path, delimiter):
    path = write_table(tmp_path, [*PREDICTION_HEADER_ROWS, [0, "1,500", 7, "0.900"]], delimiter)
    with pytest.raises(DataFormatError, match="x of head is 1,500"), open_predictions(path, 30) as (_, rows):
        list(rows)


@pytest.mark.parametrize("delimiter", DELIMITERS)
def test_open_predictions_accepts_comma_if_likelihood_has_decimal_comma(tmp_path, delimiter):
    path = write_table(tmp_path, [*PREDICTION_HEADER_ROWS, [0, "1,500", 7, "0,900"]], delimiter)
    with open_predictions(path, 30) as (_, rows):
        assert next(rows).points.tolist() == [[1.5, 7, 0.9]]


def test_read_label_table_ignores_likelihood_columns(tmp_path):
    path = write_table(tmp_path, [*PREDICTION_HEADER_ROWS, ["a.png", 5, 7, 0.2], ["b.png", 6, 8, ""]], ",")
    assert read_label_table(path).points_by_image == {("a.png",): {"head": (5, 7)}, ("b.png",): {"head": (6, 8)}}


def test_read_label_table_rejects_predictions_for_video_frames(tmp_path):
    path = write_table(tmp_path, [*PREDICTION_HEADER_ROWS, [0, 5, 7, 0.2]], ",")
    with pytest.raises(DataFormatError, match="a model's predictions"):
        read_label_table(path)

"""A study with one known recording, and helpers that run `eyecontact report` on it."""

import csv
from html.parser import HTMLParser
from typing import override

from support.cli import run_cli
from support.media import create_noise_image, write_image
from support.synthetic_recordings import write_recording

LEFT_PX = (400, 450)
RIGHT_PX = (1200, 450)
FIXATIONS = [(1, (800, 100)), (1, RIGHT_PX), (0.5, LEFT_PX), (0.2, None), (0.3, LEFT_PX), (1, None), (1, LEFT_PX)]
MARKER_ROWS = "0.5,start,first,cat.png\n1.5,marker,key,\n3,start,shut,cat.png\n4,start,last,dog.png\n5,end,,\n"
AREAS_CSV = (
    "stimulus,area,left,top,right,bottom\ncat,face,300,350,500.5,550\nCAT.png,tail,0,800,99,899\n,top,0,0,1600,200\n"
)
_METRIC_COLUMNS = ("dwell_s", "fixations", "first_fixation_s", "data_loss_percent")


def write_study(directory):
    """Write `study/` and `areas.csv` into `directory`, and return the path of the recording."""
    write_image(directory / "study/p01/cat.png", create_noise_image(0))
    (directory / "areas.csv").write_text(AREAS_CSV)
    return write_recording(directory / "study/p01/gaze.csv", FIXATIONS, MARKER_ROWS)


def run_report(directory):
    """Write `report.html` for `study/` and `areas.csv` in `directory`, and return the rows of the results file."""
    input_args = (directory / "study", "--areas", directory / "areas.csv")
    assert run_cli("report", *input_args, "--out", directory / "report.html", "--overwrite").exit_code == 0
    with (directory / "report.results.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def extract_metrics(rows):
    """Return the rounded `_METRIC_COLUMNS` of the result `rows` by (trial, area). An empty cell stays empty."""
    return {
        (row["trial"], row["area"]): [row[column] and round(float(row[column]), 2) for column in _METRIC_COLUMNS]
        for row in rows
    }


class ParsedReport(HTMLParser):
    """The tags, URLs and text of `report.html` in `directory`."""

    def __init__(self, directory):
        super().__init__()
        self.tags = []
        self.urls = []
        self.text = ""
        self.feed((directory / "report.html").read_text("utf-8"))

    @override
    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.urls += [value for name, value in attrs if name in ("href", "src")]

    @override
    def handle_data(self, data):
        self.text += data

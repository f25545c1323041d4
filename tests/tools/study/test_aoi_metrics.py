import pytest
from support.synthetic_study import extract_metrics, run_report

DATA_LOSS_INDEX = 3
CLOCK_RESOLUTION_S = 0.0156


def test_area_metrics_match_known_fixations(recording_path, tmp_path):
    assert extract_metrics(run_report(tmp_path)) == {
        ("first", "(whole trial)"): [2.3, 4, 0, 8],
        ("first", "top"): [0.5, 1, 0, 8],
        ("first", "face"): [0.8, 2, 1.5, 8],
        ("first", "tail"): [0, 0, "", 8],
        **{("shut", area): ["", "", "", 100] for area in ("(whole trial)", "top", "face", "tail")},
        ("last", "(whole trial)"): [1, 1, 0, 0],
        ("last", "top"): [0, 0, "", 0],
    }


def test_data_loss_includes_dropped_frames(recording_path, tmp_path):
    lines = recording_path.read_text().splitlines(keepends=True)
    recording_path.write_text("".join(lines[:126] + lines[141:]))
    assert extract_metrics(run_report(tmp_path))["last", "top"][DATA_LOSS_INDEX] == pytest.approx(50, abs=2)


def test_data_loss_ignores_frames_that_arrive_in_bursts(recording_path, tmp_path):
    header, *rows = (line.split(",") for line in recording_path.read_text().splitlines(keepends=True))
    for row in rows:
        row[1] = f"{int(row[0]) / 30 // CLOCK_RESOLUTION_S * CLOCK_RESOLUTION_S:.3f}"
    recording_path.write_text("".join(map(",".join, [header, *rows])))
    assert extract_metrics(run_report(tmp_path))["last", "top"][DATA_LOSS_INDEX] == 0

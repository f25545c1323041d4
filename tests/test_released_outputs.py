"""Recordings, studies, keypoint projects, tracks and settings that version 0.4.0 wrote."""

import csv
import json
from pathlib import Path

import pytest
from eyecontact.realtime.pointer.settings import load_settings, save_settings
from support.cli import run_cli
from support.released import RELEASED_DIRECTORY

pytestmark = pytest.mark.usefixtures("released_files")


def run_command(command):
    result = run_cli(*command.split())
    assert result.exit_code == 0, result.stderr
    return result


def read_json(path):
    return json.loads(Path(path).read_bytes())


def read_columns(path, *column_names, delimiter=","):
    rows = csv.DictReader(Path(path).read_text("utf-8-sig").splitlines(), delimiter=delimiter)
    return [tuple(row[name] for name in column_names) for row in rows]


def test_profiles_lists_last_used_profile():
    output = run_command("profiles").stdout
    assert output.startswith("* demo")
    assert "1600x900" in output
    assert "64 px (3.5%" in output


def test_report_computes_trial_metrics_of_study():
    run_command("report study --out study.html")
    assert read_columns("study.results.csv", "participant", "trial", "duration_s", "area", "dwell_s", "fixations") == [
        ("p01", "left", "1.216", "(whole trial)", "1.205", "1"),
        ("p01", "left", "1.216", "disc", "1.205", "1"),
        ("p01", "right", "1.201", "(whole trial)", "1.193", "1"),
        ("p01", "right", "1.201", "disc", "0", "0"),
    ]


def test_export_keeps_trial_onsets_of_study():
    run_command("export study --out bids")
    (events_path,) = Path("bids").rglob("*_events.tsv")
    events = read_columns(events_path, "onset", "trial_type", delimiter="\t")
    assert events == [("7.115417", "left"), ("10.95226", "right")]


@pytest.mark.parametrize(
    ("directory", "participant"),
    [("recording", "demo"), ("earlier/0.1.0", "old"), ("earlier/0.2.0", "old"), ("earlier/0.3.0", "old")],
)
def test_report_reads_recording(directory, participant):
    run_command(f"report {directory}/gaze.csv --out gaze.html")
    assert read_columns("gaze.results.csv", "participant", "duration_s", "fixations") == [(participant, "0.667", "2")]


def test_pointer_settings_are_unchanged_when_saved_again(caplog):
    save_settings(load_settings(Path("home/pointer.json")), Path("saved.json"))
    assert read_json("saved.json") == read_json("home/pointer.json")
    assert not caplog.records


def test_detect_eyes_keeps_keys_and_pupil_positions():
    actual = json.loads(run_command("detect eyes videos/look.mp4").stdout.splitlines()[0])
    expected = json.loads(Path("eyes.jsonl").read_text("utf-8").splitlines()[0])
    assert list(actual) == list(expected)
    assert list(actual["objects"][0]) == list(expected["objects"][0])
    for name, position in expected["objects"][0]["points"].items():
        assert actual["objects"][0]["points"][name] == pytest.approx(position, abs=1)


def test_batch_skips_completed_video(caplog):
    run_command("batch gaze videos --out batch --profile home/profiles/demo.json")
    assert "1, 1 of them earlier" in caplog.text
    assert read_json("batch/batch.json") == read_json(RELEASED_DIRECTORY / "batch/batch.json")


def test_project_keeps_annotations_when_frame_is_added():
    expected = read_json("project/project.json")
    run_command("keypoints add project --frames 1")
    actual = read_json("project/project.json")
    assert len(actual["frames"]) == len(expected["frames"]) + 1
    assert all(frame in actual["frames"] for frame in expected["frames"])
    for key in ("format", "version", "points", "skeleton", "pairs"):
        assert actual[key] == expected[key]
    assert actual["footage"][0]["fingerprint"] == expected["footage"][0]["fingerprint"]


@pytest.mark.parametrize(
    ("format_name", "label_path"),
    [("coco", "keypoints.json"), ("deeplabcut", "labeled-data/walk/CollectedData_eyecontact.csv")],
)
def test_project_export_is_unchanged(format_name, label_path):
    run_command(f"keypoints export project --out exported --format {format_name}")
    assert Path("exported", label_path).read_text() == Path(f"project-{format_name}", label_path).read_text()


@pytest.mark.parametrize("export_path", ["project-coco/keypoints.json", "project-deeplabcut"])
def test_exported_project_is_imported(export_path):
    run_command(f"keypoints import {export_path} imported")
    head_positions = sorted(frame["marks"]["head"] for frame in read_json("imported/project.json")["frames"])
    assert head_positions == [[97, 120], [137, 120], [172, 120]]


def test_keypoint_evaluation_reads_project_and_model():
    metrics = json.loads(run_command("keypoints evaluate project --model spots-model --json").stdout)
    assert metrics["labelled"] == 7
    assert metrics["mean_px"] == pytest.approx(0.087, abs=0.001)


def test_tracks_and_arena_give_same_measures():
    result = run_command("keypoints measure tracks/walk.csv --arena arena.json")
    assert result.stdout == Path("tracks/walk.measures.csv").read_text()


def test_tracking_job_hash_is_unchanged():
    """A directory of videos is resumed by comparing this metadata."""
    run_command("keypoints track walk.mp4 --model spots-model --arena arena.json --out new-tracks")
    assert read_json("new-tracks/walk.json") == read_json("tracks/walk.json")

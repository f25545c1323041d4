import csv
import gzip
import json
import subprocess
from importlib.resources import files

import pytest
from deno import find_deno_bin
from support.cli import run_cli, run_cli_expecting_error
from support.synthetic_recordings import write_recording
from support.synthetic_study import FIXATIONS


@pytest.fixture
def dataset_directory(recording_path, tmp_path):
    marker_rows = '1,marker,"=a\t""b""\nc",\n'
    for directory_name, participant in (("b", "p-01"), ("c", "Bjørn 犬"), ("d", "p01")):
        write_recording(tmp_path / f"study/{directory_name}/gaze.csv", FIXATIONS, marker_rows, participant)
    assert run_cli("export", tmp_path / "study", "--out", tmp_path / "bids", "--task", "free viewing").exit_code == 0
    return tmp_path / "bids"


def test_bids_export_passes_validator(dataset_directory, tmp_path):
    validator_path = files("bids_validator_deno") / "bids-validator.js"
    permissions = ("--allow-read", "--allow-env", "--deny-net")
    process = subprocess.run(
        [find_deno_bin(), "run", *permissions, validator_path, dataset_directory, "--json"],
        capture_output=True,
        text=True,
        env={"DENO_NO_UPDATE_CHECK": "1", "HOME": str(tmp_path)},
    )
    result = json.loads(process.stdout)
    assert [issue for issue in result["issues"]["issues"] if issue["severity"] == "error"] == []
    assert sorted(result["summary"]["subjects"]) == ["Bjrn", "p01", "p01x2"]


def test_bids_export_marks_invalid_samples_as_missing(dataset_directory):
    path = dataset_directory / "sub-p01x2/beh/sub-p01x2_task-freeviewing_run-2_recording-eye1_physio.tsv.gz"
    content = gzip.decompress(path.read_bytes())
    assert content.count(b"\n") == 150
    assert content.count(b"n/a\tn/a") == 36


def test_bids_export_writes_nothing_without_screen_geometry(recording_path, tmp_path):
    write_recording(tmp_path / "study/b/gaze.csv", FIXATIONS)  # this one is exported before the failure
    recording_path.with_name("gaze.csv.json").unlink()
    assert "--screen-mm" in run_cli_expecting_error("export", tmp_path / "study", "--out", tmp_path / "bids")
    assert not (tmp_path / "bids").exists()


def test_bids_export_preserves_text(tmp_path):
    marker_rows = '0,start,\'+,@a.png\n1,marker,"\'=key ""a""",\n'
    path = write_recording(tmp_path / "gaze.csv", FIXATIONS, marker_rows, participant="-p")
    run_cli("export", path, "--out", tmp_path / "bids")
    assert next(tmp_path.rglob("*_events.tsv")).read_text().endswith("\t+\t@a.png\n")
    assert (tmp_path / "bids/participants.tsv").read_text().endswith("\t-p\n")
    lines = gzip.decompress(next(tmp_path.rglob("*_physioevents.tsv.gz")).read_bytes()).decode().splitlines()
    assert '=key "a"' in [cells[-1] for cells in csv.reader(lines, delimiter="\t")]

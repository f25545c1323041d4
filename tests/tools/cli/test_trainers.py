import pytest
from support.cli import run_cli, run_cli_expecting_error


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_trainers_prints_table_and_writes_plot_under_unused_name(calibration_args, tmp_path):
    run_cli("trainers", *calibration_args)
    lines = run_cli("trainers", *calibration_args).stdout.splitlines()
    assert [line.split()[:2] for line in lines[1:4]] == [["4", "lm"], ["4", "br"], ["4", "scg"]]
    assert "left out in turn" in lines[5]
    assert (tmp_path / "trainers-2.png").read_bytes().startswith(b"\x89PNG")


def test_trainers_rejects_existing_plot(calibration_args, tmp_path):
    (tmp_path / "trainers.png").touch()
    assert "already exists" in run_cli_expecting_error("trainers", *calibration_args, "--plot", "trainers.png")


def test_trainers_rejects_plot_with_unsupported_suffix(calibration_args):
    assert "must end in" in run_cli_expecting_error("trainers", *calibration_args, "--plot", "dots.csv", "--overwrite")

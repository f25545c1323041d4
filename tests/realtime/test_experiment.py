"""`Experiment`, and the study workflow around it."""

import csv
import dataclasses
import itertools
import json
import os
import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from eyecontact import realtime
from eyecontact.calibration import CalibrationError, Participant, ProfileError, ProfileStore, Target
from eyecontact.realtime import Experiment, OutputError
from eyecontact.realtime.gaze.procedure import state_machine
from eyecontact.realtime.simulation import SimulatedCamera
from support.cli import run_cli, run_cli_expecting_error
from support.gaze import SCREEN, SCREEN_CENTER_PX
from support.gaze_frames import render_fixation
from support.media import create_noise_image, write_image, write_video

REPOSITORY_ROOT = Path(__file__).parents[2]
LSL_LOOPBACK_CONFIG = """[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
AddressesOverride = {127.0.0.1}
[lab]
KnownPeers = {127.0.0.1}
SessionID = eyecontact-tests
"""


@pytest.fixture
def camera(simulated_participant):
    return SimulatedCamera(simulated_participant)


@pytest.fixture
def participant(profile, tmp_path):
    """A calibrated participant whose name needs escaping in both a file name and a spreadsheet."""
    calibrated_participant = Participant.from_name("=p 1", tmp_path / "study")
    calibrated_participant.save(dataclasses.replace(profile, name="=p 1"))
    return calibrated_participant


@pytest.fixture
def create_experiment(participant, camera):
    return partial(Experiment, participant.name, study=participant.directory.parent, source=camera)


@pytest.fixture
def track_args(participant, simulated_participant, profile_path, tmp_path):
    """The arguments of a headless `track` up to `--participant`, while another profile is the last one used."""
    ProfileStore().set_last_used_path(profile_path)
    video_path = write_video(tmp_path / "clip.mp4", [render_fixation(simulated_participant)] * 3)
    return "track", video_path, "--headless", "--study", participant.directory.parent, "--participant"


def read_csv_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_documented_example_produces_report(camera, tmp_path, monkeypatch, capsys):
    def draw_target(x, y):
        camera.target = Target((x, y))

    def present_stimulus(_image):
        for point_px in ((200, 200), (800, 500)):
            draw_target(*point_px)
            time.sleep(0.9)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(realtime, "Experiment", partial(Experiment, source=camera))
    write_image(tmp_path / "cat.png", create_noise_image(0))
    (example,) = re.findall(r"```python\n(.*?)```", (REPOSITORY_ROOT / "docs/studies.md").read_text("utf-8"), re.DOTALL)
    exec(example, {"draw_dot": draw_target, "present": present_stimulus})
    assert "at the given distance of 520 mm" in capsys.readouterr().out
    assert Participant.from_name("p01", "study").load().validation.mean.accuracy_deg < 2.5
    assert ProfileStore().get_last_used_path() is None

    assert run_cli("report", "study", "--out", "report.html").exit_code == 0
    face_rows = [row for row in read_csv_rows(tmp_path / "report.results.csv") if row["area"] == "face"]
    assert [(row["participant"], row["stimulus"]) for row in face_rows] == [("p01", "cat.png"), ("p01", "dog.png")]
    assert all(0.3 < float(row["dwell_s"]) < 1.5 for row in face_rows)
    assert all(text in (tmp_path / "report.html").read_text("utf-8") for text in ("Validation of", "key pressed"))


def test_mark_requires_recording(create_experiment):
    with create_experiment(SCREEN) as experiment, pytest.raises(OutputError, match=r"record\(\)"):
        experiment.mark("early")


def test_mark_returns_time_on_sample_clock(create_experiment):
    with create_experiment(SCREEN) as experiment:
        path = experiment.record()
        frame = experiment._session.latest_result.frame
        earliest_timestamp = time.perf_counter()
        time_s = experiment.mark("now")
        latest_timestamp = time.perf_counter()
    assert earliest_timestamp - 0.001 <= time_s - frame.time_s + frame.captured_at <= latest_timestamp + 0.001
    (row,) = read_csv_rows(path.with_suffix(".markers.csv"))
    assert float(row["time_s"]) == time_s


def test_mark_escapes_formulas_and_keeps_line_breaks(create_experiment):
    with create_experiment(SCREEN) as experiment:
        path = experiment.record()
        experiment.mark('=1,"a"\r\nb\rc')
        experiment.mark("a\rb")
    assert [row["text"] for row in read_csv_rows(path.with_suffix(".markers.csv"))] == ['\'=1,"a"\r\nb\rc', "a\rb"]


def test_record_writes_to_participant_directory(create_experiment, participant):
    with create_experiment(SCREEN) as experiment:
        path = experiment.record()
    assert path.parent == participant.directory
    assert path.name.startswith("%3Dp%201-")


def test_failed_calibration_keeps_profile(create_experiment, participant, camera):
    original_content = participant.profile_path.read_bytes()
    camera.target = Target(SCREEN_CENTER_PX)
    with create_experiment(SCREEN) as experiment:
        with pytest.raises(CalibrationError):
            experiment.calibrate(lambda x, y: None, 4, dot_s=0.4)
        assert experiment.record().exists()
    assert participant.profile_path.read_bytes() == original_content


def test_profile_of_other_screen_size_is_not_used(create_experiment):
    larger_screen = dataclasses.replace(SCREEN, size_mm=(530, 300))
    with create_experiment(larger_screen) as experiment, pytest.raises(ProfileError):
        experiment.record()


def test_calibrate_draws_pursuit_target(camera, tmp_path, monkeypatch):
    monkeypatch.setattr(state_machine, "PURSUIT_INSTRUCTION_S", 0.4)
    monkeypatch.setattr(state_machine, "PURSUIT_DURATION_S", 2)
    positions = []

    def draw_target(x, y):
        camera.target = Target((x, y))
        positions.append((x, y))

    def is_above_center(position):
        return position[0] == SCREEN_CENTER_PX[0] and position[1] < SCREEN_CENTER_PX[1]

    with Experiment("p01", SCREEN, study=tmp_path, source=camera) as experiment:
        profile = experiment.calibrate(draw_target, 4, dot_s=1.2, pursuit=True)
    # The shortened path continues while the profile is fitted, so only its first, upward segment is predictable.
    first_segment = next(group for is_above, group in itertools.groupby(positions, is_above_center) if is_above)
    y_positions = [y for _, y in first_segment]
    assert y_positions == sorted(y_positions, reverse=True)
    assert len(set(y_positions)) > 20
    assert profile.pursuit is not None


def test_track_command_requires_own_profile_of_participant(track_args):
    assert "p02 has no profile" in run_cli_expecting_error(*track_args, "p02")


def test_track_command_rejects_participant_with_profile(track_args, participant, profile_path):
    assert "cannot go with" in run_cli_expecting_error(*track_args, participant.name, "--profile", profile_path)


def test_track_command_records_to_participant_directory(track_args, participant):
    assert run_cli(*track_args, participant.name).exit_code == 0
    (path,) = participant.directory.glob("*.csv")
    assert all(0.5 < float(row["confidence"]) < 1 and row["blink"] == "0" for row in read_csv_rows(path))
    metadata = json.loads(path.with_name(f"{path.name}.json").read_text())
    assert metadata["participant"] == participant.name
    assert len(metadata["validations"]) == 1


def test_lsl_inlet_receives_gaze_and_markers_without_qt(participant, tmp_path):
    config_path = tmp_path / "lsl_api.cfg"
    config_path.write_text(LSL_LOOPBACK_CONFIG)
    script = f"""
import json, sys, pylsl
from eyecontact.calibration import Screen, Target
from eyecontact.realtime import Experiment
from eyecontact.realtime.simulation import SimulatedCamera, SimulatedParticipant

camera = SimulatedCamera(SimulatedParticipant({SCREEN!r}, size_wh=(640, 480)))
camera.target = Target({SCREEN_CENTER_PX})
study = {str(participant.directory.parent)!r}
with Experiment({participant.name!r}, {SCREEN!r}, study=study, source=camera, lsl=True) as experiment:
    path = experiment.record()
    gaze_inlet = pylsl.StreamInlet(pylsl.resolve_byprop("type", "Gaze", timeout=30)[0])
    marker_inlet = pylsl.StreamInlet(pylsl.resolve_byprop("type", "Markers", timeout=30)[0])
    gaze_inlet.open_stream(30)
    marker_inlet.open_stream(30)
    marker_time_s = experiment.mark("go 犬")
    marker, marker_timestamp = marker_inlet.pull_sample(30)
    samples = [gaze_inlet.pull_sample(30) for _ in range(8)]
    labels = gaze_inlet.info(30).get_channel_labels()
assert not any(name.startswith("PySide") for name in sys.modules)
print(json.dumps([str(path), labels, samples, marker, marker_timestamp - marker_time_s]))
"""
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"LSLAPICFG": str(config_path)})
    path, labels, samples, marker, clock_origin = json.loads(output)
    rows_by_frame = {int(row["frame"]): row for row in read_csv_rows(Path(path))}
    assert marker == ["go 犬"]
    for values, timestamp in samples:
        sample = dict(zip(labels, values, strict=True))
        row = rows_by_frame[sample["frame"]]
        assert sample["x"] == pytest.approx(float(row["x"] or "nan"), abs=0.06, nan_ok=True)
        assert timestamp - clock_origin == pytest.approx(float(row["time_s"]), abs=0.0011)

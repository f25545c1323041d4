import csv
from contextlib import closing

import pytest
from eyecontact.engines.common.json_files import load_json
from eyecontact.realtime import Recording, track_frames
from eyecontact.realtime.gaze.recording_metadata import RecordingMetadata
from eyecontact.realtime.simulation import SimulatedCamera
from support.gaze import SCREEN


@pytest.fixture
def live_result(simulated_participant, profile):
    with closing(track_frames(SimulatedCamera(simulated_participant), profile)) as results:
        return next(results)


def write_recording(path, result, marker=None):
    with Recording(path, overwrite=True, participant="p01") as recording:
        recording.write(result)
        if marker:
            recording.mark(marker)
    return recording


def test_overwrite_removes_markers_of_replaced_recording(live_result, tmp_path):
    write_recording(tmp_path / "a.csv", live_result, "old")
    assert (tmp_path / "a.markers.csv").exists()
    write_recording(tmp_path / "a.csv", live_result)
    assert list(tmp_path.glob("*.markers.csv")) == []


def test_overwrite_keeps_markers_written_by_user(live_result, tmp_path):
    markers_path = tmp_path / "b.markers.csv"
    markers_path.write_text("time_s,event\n")
    for _ in range(2):
        write_recording(tmp_path / "b.csv", live_result)
    assert list(tmp_path.glob("*.markers.csv")) == [markers_path]


@pytest.mark.parametrize("box", [(10, 0, 5, 20), (0, 0, float("inf"), 20), (0, 0, 20)])
def test_start_trial_rejects_invalid_box(tmp_path, box):
    with pytest.raises(ValueError, match=r"\(left, top, right, bottom\)"):
        Recording(tmp_path / "gaze.csv").start_trial("trial", areas={"face": box})


def test_metadata_round_trip(live_result, profile, tmp_path):
    metadata = load_json(write_recording(tmp_path / "gaze.csv", live_result, "go").metadata_path, RecordingMetadata)
    assert metadata.participant == "p01"
    assert metadata.has_markers
    assert metadata.screen.to_screen() == SCREEN
    assert metadata.quality.to_quality() == profile.quality
    assert metadata.profile.models == profile.setup.models
    assert [validation.frame for validation in metadata.validations] == [live_result.frame.index]


def test_start_events_have_trial_numbers(live_result, tmp_path):
    with Recording(tmp_path / "gaze.csv") as recording:
        recording.write(live_result)
        for box in (None, (0, 0, 9, 9)):
            recording.start_trial("trial", box=box)
            recording.end_trial()
    rows = csv.DictReader((tmp_path / "gaze.markers.csv").read_text().splitlines())
    assert [row["number"] for row in rows] == ["1", "", "2", ""]

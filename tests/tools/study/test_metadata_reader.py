import json

import pytest
from eyecontact.engines.common.errors import DataFormatError, NewerVersionError
from eyecontact.tools.study import metadata_reader
from eyecontact.tools.study.recording_reader import read_recording
from eyecontact.tools.study.types import RecordingFile


def read_with_metadata(recording_path, **changes):
    """Replace the keys in `changes` in the metadata of `recording_path`, and return the recording."""
    metadata_path = recording_path.with_name(f"{recording_path.name}.json")
    metadata_path.write_text(json.dumps(json.loads(metadata_path.read_text()) | changes))
    return read_recording(RecordingFile(recording_path, recording_path.name))


@pytest.mark.parametrize(
    "changes",
    [
        {"source": 0},
        {"frame_size_wh": "1280x720"},
        {"has_markers": "yes"},
        {"drift_corrections": None},
        {"started": 2027},
        {"profile": {"name": "p01", "models": []}},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_wrong_type_outside_measurements_is_ignored(recording_path, changes):
    recording = read_with_metadata(recording_path, **changes)
    assert recording.participant == "p01"
    assert recording.screen.size_px == (1600, 900)
    assert recording.warnings == []


def test_invalid_screen_retains_participant(recording_path):
    recording = read_with_metadata(recording_path, screen="wide")
    assert recording.participant == "p01"
    assert recording.screen is None
    assert "$.screen" in recording.warnings[0]


@pytest.mark.parametrize("key", ["validations", "validation"])
def test_invalid_validation_retains_participant_and_screen(recording_path, key):
    recording = read_with_metadata(recording_path, **{key: "good"})
    assert recording.participant == "p01"
    assert recording.screen.size_px == (1600, 900)
    assert f"$.{key}" in recording.warnings[0]


def test_numeric_participant_is_converted_to_text(recording_path):
    assert read_with_metadata(recording_path, participant=7).participant == "7"


def test_newer_version_fails_recording(recording_path):
    with pytest.raises(NewerVersionError):
        read_with_metadata(recording_path, version=2)


def test_oversized_file_fails_recording(recording_path, monkeypatch):
    monkeypatch.setattr(metadata_reader, "MAX_DOCUMENT_BYTES", 10)
    with pytest.raises(DataFormatError, match=r"gaze\.csv\.json cannot be used: it is over"):
        read_with_metadata(recording_path)

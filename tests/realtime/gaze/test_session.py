"""The rules of `GazeSession` for when a recording starts, pauses and ends."""

import dataclasses
from contextlib import closing

import pytest
from eyecontact.realtime import Recording
from eyecontact.realtime.gaze.config import TrackerConfig
from eyecontact.realtime.gaze.procedure.config import ProcedurePlan
from eyecontact.realtime.gaze.procedure.state_machine import CalibrationProcedure
from eyecontact.realtime.gaze.session import GazeSession
from support.gaze_frames import render_fixation
from support.media import InMemoryVideo

FRAME_COUNT = 60  # more than the pipeline's queues hold, so that some frames follow each profile change


@pytest.fixture
def recording(tmp_path):
    return Recording(tmp_path / "gaze.csv")


@pytest.fixture
def saved_recordings():
    return []


@pytest.fixture
def session(simulated_participant, recording, saved_recordings):
    config = TrackerConfig(source=InMemoryVideo([render_fixation(simulated_participant)] * FRAME_COUNT))
    return GazeSession(config, recording=recording, on_recording_saved=saved_recordings.append)


@pytest.fixture
def results(session):
    with closing(session.iter_results()) as generator:
        yield generator


def test_iter_results_records_every_frame(session, results, profile, recording, saved_recordings):
    session.set_profile(profile)
    assert len(list(results)) == FRAME_COUNT
    assert recording.row_count == FRAME_COUNT
    assert saved_recordings == [recording]


def test_recording_is_pending_until_there_is_a_profile(session, results, profile, recording):
    next(results)
    assert not recording.path.exists()
    session.set_profile(profile)
    calibrated_count = sum(result.profile is profile for result in results)
    assert recording.row_count == calibrated_count > 0


def test_set_profile_ends_recording(session, results, profile, recording, saved_recordings):
    session.set_profile(profile)
    next(results)
    session.set_profile(dataclasses.replace(profile))
    assert saved_recordings == [recording]
    list(results)
    assert recording.row_count == 1


def test_update_profile_continues_recording(session, results, profile, recording):
    session.set_profile(profile)
    next(results)
    updated_profile = dataclasses.replace(profile)
    session.update_profile(updated_profile)
    updated_count = sum(result.profile is updated_profile for result in results)
    assert recording.row_count == 1 + updated_count > 1


def test_recording_pauses_during_procedure(session, results, profile, recording):
    session.set_profile(profile)
    next(results)
    session.start_procedure(CalibrationProcedure(session.tracker, ProcedurePlan.create_drift_correction(profile)))
    next(results)
    assert recording.row_count == 1
    session.stop_procedure()
    list(results)
    assert recording.row_count > 1


def test_stop_recording_cancels_pending_recording(session, results, profile, recording):
    session.stop_recording()
    session.set_profile(profile)
    next(results)
    assert not recording.path.exists()

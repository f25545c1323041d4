"""The pursuit step through the real models, with a simulated participant."""

import dataclasses
import json

import numpy as np
import pytest
from eyecontact.calibration import CalibrationError, ProfileError, fit_profile, load_profile, save_profile
from eyecontact.calibration.evaluation.cross_validation import compute_mean_error_px, compute_mean_gaze
from eyecontact.calibration.profile_fitting import refit_profile
from eyecontact.calibration.pursuit.segments import PursuitFrame
from eyecontact.calibration.pursuit_refinement import refine_with_pursuit
from eyecontact.calibration.target_patterns import build_target_sequence
from eyecontact.realtime import calibrate
from eyecontact.realtime.simulation import SimulatedParticipant, SimulatedRecording
from eyecontact.realtime.simulation.accuracy import expand_to_frames, measure_accuracy
from support.gaze import FRAME_SIZE_WH, SCREEN
from support.gaze_frames import render_fixation
from support.media import write_image

TRUE_LAG_S = 0.22


@pytest.fixture(scope="module")
def calibration():
    """A profile from 4 targets and a pursuit, and the pursuit's frames."""
    participant = SimulatedParticipant(SCREEN, size_wh=FRAME_SIZE_WH)
    participant.pursuit_lag_s = TRUE_LAG_S
    targets = expand_to_frames(build_target_sequence(4, SCREEN, pursuit=True), SCREEN)
    frames = []

    def store_frame(result):
        target = targets[result.frame.index]
        if target.pursuit:
            frames.append(PursuitFrame(result.frame.time_s, target.position_px, result.features))

    profile = calibrate(
        SimulatedRecording(participant, targets), dict(enumerate(targets)), SCREEN, on_frame=store_frame
    )
    return profile, frames


@pytest.fixture(scope="module")
def pursuit_profile(calibration):
    return calibration[0]


@pytest.fixture(scope="module")
def frames(calibration):
    return calibration[1]


@pytest.fixture(scope="module")
def static_profile(pursuit_profile):
    return fit_profile("static", pursuit_profile.dots, SCREEN, pursuit_profile.setup)


def replace_rows(frames, rows):
    return [frame._replace(row=row) for frame, row in zip(frames, rows, strict=True)]


def assert_same_gaze_model(actual, expected):
    rows = np.vstack([dot.rows for dot in expected.dots])
    np.testing.assert_array_equal(actual.gaze_model(rows), expected.gaze_model(rows))


def test_estimated_lag_is_near_true_lag(pursuit_profile):
    assert pursuit_profile.pursuit.lag_s == pytest.approx(TRUE_LAG_S, abs=0.04)


def test_pursuit_adds_25_to_40_segments(pursuit_profile):
    assert 25 <= len(pursuit_profile.pursuit.segments) <= 40


def test_pursuit_does_not_raise_error(simulated_participant, pursuit_profile, static_profile):
    assert (
        measure_accuracy(simulated_participant, pursuit_profile).error_deg
        <= measure_accuracy(simulated_participant, static_profile).error_deg
    )


def test_quality_is_measured_on_validation_targets(pursuit_profile):
    dots = [dot for dot in pursuit_profile.dots if dot.validation]
    expected_px = compute_mean_error_px(dots, [compute_mean_gaze(dot, pursuit_profile.gaze_model) for dot in dots])
    assert (pursuit_profile.quality.dots, pursuit_profile.quality.error_px) == (4, pytest.approx(expected_px))


def test_quality_without_validation_targets_is_not_training_error(static_profile, frames):
    dots = [dot for dot in static_profile.dots if not dot.validation]
    refined = refine_with_pursuit(fit_profile("x", dots, SCREEN, static_profile.setup), dots, frames)
    assert (refined.pursuit.status, refined.quality.dots) == ("used", 4)
    assert refined.quality.error_px > compute_mean_error_px(
        dots, [compute_mean_gaze(dot, refined.gaze_model) for dot in dots]
    )


def test_validation_targets_do_not_affect_refinement(pursuit_profile, static_profile, frames):
    dots = [dataclasses.replace(dot, target_px=(5, 5)) if dot.validation else dot for dot in static_profile.dots]
    refined = refine_with_pursuit(dataclasses.replace(static_profile, dots=dots), dots, frames)
    assert_same_gaze_model(refined, pursuit_profile)


@pytest.mark.parametrize(
    ("corrupt_rows", "status"),
    [
        (lambda rows: [rows[0]] * len(rows), "not_followed"),
        (lambda rows: rows[::-1], "not_followed"),
        (lambda rows: rows[:120] + [rows[120]] * (len(rows) - 120), "not_followed"),
        (lambda rows: [None] * len(rows), "eyes_not_visible"),
        (lambda rows: rows[:100] + [None] * (len(rows) - 100), "eyes_not_visible"),
    ],
    ids=["fixation", "reversed", "stopped", "closed", "mostly-closed"],
)
def test_missed_pursuit_leaves_profile_unchanged(static_profile, frames, corrupt_rows, status):
    corrupted = replace_rows(frames, corrupt_rows([frame.row for frame in frames]))
    refined = refine_with_pursuit(static_profile, static_profile.dots, corrupted)
    assert (refined.pursuit.status, refined.pursuit.lag_s, refined.pursuit.segments) == (status, None, ())
    assert (refined.gaze_model, refined.quality) == (static_profile.gaze_model, static_profile.quality)


@pytest.mark.parametrize("offset_px", [60, 150])
def test_pursuit_inconsistent_with_static_targets_is_rejected(static_profile, frames, offset_px):
    shifted = [frame._replace(target_px=(frame.target_px[0], frame.target_px[1] + offset_px)) for frame in frames]
    refined = refine_with_pursuit(static_profile, static_profile.dots, shifted)
    assert (refined.pursuit.status, refined.gaze_model) == ("inconsistent", static_profile.gaze_model)


def test_pursuit_that_raises_held_out_error_is_rejected(profile, frames):
    stretched = [frame._replace(target_px=(1.3 * frame.target_px[0] - 240, frame.target_px[1])) for frame in frames]
    refined = refine_with_pursuit(profile, profile.dots, stretched)
    assert (refined.pursuit.status, refined.gaze_model) == ("no_improvement", profile.gaze_model)


def test_look_away_removes_only_its_segments(static_profile, frames):
    rows = [frame.row for frame in frames]
    rows[130:220] = [rows[0]] * 90
    pursuit = refine_with_pursuit(static_profile, static_profile.dots, replace_rows(frames, rows)).pursuit
    assert pursuit.lag_s == pytest.approx(TRUE_LAG_S, abs=0.04)
    assert 25 <= len(pursuit.segments) <= 29
    assert not any((segment.rows == rows[0]).all(axis=1).any() for segment in pursuit.segments)


@pytest.mark.parametrize("refit", [False, True])
def test_profile_file_restores_pursuit(pursuit_profile, tmp_path, refit):
    save_profile(pursuit_profile, tmp_path / "p.json")
    document = json.loads((tmp_path / "p.json").read_text())
    document["mapping"]["name"] += "-outdated" * refit
    (tmp_path / "p.json").write_text(json.dumps(document))
    loaded = load_profile(tmp_path / "p.json")
    assert (str(loaded.pursuit), loaded.conditions) == (str(pursuit_profile.pursuit), pursuit_profile.conditions)
    assert_same_gaze_model(loaded, pursuit_profile)


def test_refit_with_other_optimizer_keeps_segments(pursuit_profile):
    assert_same_gaze_model(refit_profile(refit_profile(pursuit_profile, "lm"), "br"), pursuit_profile)


def test_profile_file_without_pursuit_keys_loads(profile_path):
    document = json.loads(profile_path.read_text())
    del document["pursuit"], document["conditions"]
    profile_path.write_text(json.dumps(document))
    loaded = load_profile(profile_path)
    assert (loaded.pursuit, loaded.conditions) == (None, None)


@pytest.mark.parametrize(
    ("section", "key", "value"),
    [
        ("pursuit", "status", "great"),
        ("pursuit", "segments", []),
        ("pursuit", "lag_s", "slow"),
        ("conditions", "face_brightness", 300),
    ],
)
def test_profile_file_with_invalid_value_is_rejected(pursuit_profile, tmp_path, section, key, value):
    save_profile(pursuit_profile, tmp_path / "p.json")
    document = json.loads((tmp_path / "p.json").read_text())
    document[section][key] = value
    (tmp_path / "p.json").write_text(json.dumps(document))
    with pytest.raises(ProfileError, match="damaged"):
        load_profile(tmp_path / "p.json")


def test_pursuit_in_image_directory_is_rejected(simulated_participant, tmp_path):
    targets = build_target_sequence(4, SCREEN, pursuit=True)
    for index, target in enumerate(targets):
        write_image(tmp_path / f"images/{index}.png", render_fixation(simulated_participant, target.position_px))
    with pytest.raises(CalibrationError, match="Frame 4 has the role 'pursuit', but it is an image"):
        calibrate(tmp_path / "images", dict(enumerate(targets)), SCREEN)

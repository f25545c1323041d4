import ETDQualitizer
import numpy as np
import pytest
from eyecontact.calibration import Screen, Validation
from eyecontact.calibration.evaluation.data_quality import ValidationSamples
from eyecontact.calibration.storage.schemas import ValidationSchema
from eyecontact.engines.common.json_files import convert_json, encode_json, parse_json, to_builtins
from hypothesis import given
from hypothesis import strategies as st

SCREEN = Screen((1920, 1080), (530, 300), distance_mm=600)
CENTER_PX = (960, 540)
PARTIAL_VALIDATION = Validation(
    created="",
    screen=SCREEN,
    distance_estimated=False,
    samples=(
        ValidationSamples((9, 9), np.arange(3.0), np.full((3, 2), np.nan)),
        ValidationSamples(CENTER_PX, np.arange(2.0), np.zeros((2, 2))),
    ),
)


@given(st.integers(0, 999))
def test_saved_validation_has_metrics_of_etdqualitizer(seed):
    rng = np.random.default_rng(seed)
    target_px = rng.uniform(0, SCREEN.size_px)
    times_s = np.cumsum(rng.choice([0.033, 0.034, 0.067], 60))
    is_invalid = rng.random((60, 1)) < 0.2
    gaze_px = np.where(is_invalid, np.nan, target_px + rng.normal(0, 80, 2) + rng.normal(0, 25, (60, 2)))
    validation = Validation("", SCREEN, False, (ValidationSamples(tuple(target_px), times_s, gaze_px),))
    content = encode_json(ValidationSchema.from_validation(validation), allow_nan=False)

    configuration = ETDQualitizer.ScreenConfiguration(530, 300, 1920, 1080, 600)
    reference = ETDQualitizer.DataQuality(*(gaze_px - CENTER_PX).T, times_s, "pixels", configuration)
    expected = (
        reference.accuracy(*configuration.pix_to_deg(*(target_px - CENTER_PX)))[0],
        reference.precision_RMS_S2S()[0],
        reference.precision_STD()[0],
        reference.data_loss_from_invalid(),
        reference.effective_frequency(),
    )
    assert convert_json(parse_json(content), ValidationSchema).to_validation().mean == pytest.approx(expected, rel=1e-9)


def test_target_without_gaze_is_saved_with_null_accuracy():
    assert to_builtins(ValidationSchema.from_validation(PARTIAL_VALIDATION))["dots"][0]["accuracy_deg"] is None


def test_target_without_gaze_counts_toward_data_loss_but_not_accuracy():
    assert PARTIAL_VALIDATION.mean.accuracy_deg == PARTIAL_VALIDATION.by_dot[1].accuracy_deg
    assert PARTIAL_VALIDATION.mean.data_loss_percent == 50


def test_validation_prints_dash_for_missing_metric():
    assert str(PARTIAL_VALIDATION).splitlines()[1].split() == ["9,", "9", "-", "-", "-", "100.00", "0.00"]

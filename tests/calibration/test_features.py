import numpy as np
import pytest
from eyecontact.calibration.features import FIELD_NAMES, EyeFeatures, FeatureBatch, build_feature_row

INDEX_ROW = np.arange(len(FIELD_NAMES), dtype=float)


def find_indices(*field_names):
    return [FIELD_NAMES.index(field_name) for field_name in field_names]


def create_index_features(eye_name):
    """Return the features of one eye in `INDEX_ROW`."""
    return EyeFeatures(
        gaze=find_indices(f"{eye_name}_gaze_x", f"{eye_name}_gaze_y"),
        pupil=find_indices(f"{eye_name}_pupil_x", f"{eye_name}_pupil_y"),
        eyelids=find_indices(f"{eye_name}_upper_lid", f"{eye_name}_lower_lid"),
        inverse_std=find_indices(f"{eye_name}_sureness_x", f"{eye_name}_sureness_y"),
        embedding=find_indices(*(f"{eye_name}_inner_{index}" for index in range(16))),
    )


def test_build_feature_row_orders_values_as_field_names():
    row = build_feature_row(
        right_eye=create_index_features("right"),
        left_eye=create_index_features("left"),
        facing=find_indices("facing_x", "facing_y"),
        roll_rad=FIELD_NAMES.index("roll"),
        head_position=find_indices("head_x", "head_y", "span"),
        binocular_gaze=find_indices("both_gaze_x", "both_gaze_y"),
        binocular_inverse_std=find_indices("both_sureness_x", "both_sureness_y"),
    )
    np.testing.assert_array_equal(row, INDEX_ROW)


@pytest.mark.parametrize(
    ("get_view", "field_names"),
    [
        (lambda features: features.facing, ["facing_x", "facing_y"]),
        (lambda features: features.roll_rad, ["roll"]),
        (lambda features: features.head_position, ["head_x", "head_y", "span"]),
        (lambda features: features.interocular_distance, ["span"]),
        (lambda features: features.get_gaze(0), ["both_gaze_x", "both_gaze_y"]),
        (lambda features: features.get_inverse_std(2), ["left_sureness_x", "left_sureness_y"]),
        (lambda features: features.get_pupil(0), ["right_pupil_x", "right_pupil_y"]),
        (lambda features: features.get_embedding(1), [f"left_inner_{index}" for index in range(16)]),
    ],
)
def test_feature_batch_selects_same_fields_for_one_row_and_several(get_view, field_names):
    expected = find_indices(*field_names)
    assert np.ravel(get_view(FeatureBatch(INDEX_ROW))).tolist() == expected
    assert get_view(FeatureBatch(np.tile(INDEX_ROW, (3, 1)))).reshape(3, -1).tolist() == [expected] * 3


def test_feature_batch_writes_through_to_rows():
    row = np.zeros(len(FIELD_NAMES))
    features = FeatureBatch(row)
    features.facing[:] = 1
    features.roll_rad = 1
    assert np.flatnonzero(row).tolist() == find_indices("facing_x", "facing_y", "roll")

"""Migration of the feature rows of earlier profile versions. Each version only appended columns."""

import numpy as np

from ..features import BINOCULAR_INDEX, FIELD_NAMES, MONOCULAR_INDICES, FeatureBatch
from .profile_schema import PROFILE_VERSION

# By profile version.
FIELD_COUNTS = {1: FIELD_NAMES.index("right_sureness_x"), 2: FIELD_NAMES.index("both_gaze_x"), 3: len(FIELD_NAMES)}
_VERSION_1_INVERSE_STD = 25


def _append_zero_columns(rows: np.ndarray, field_count: int) -> np.ndarray:
    return np.pad(rows, ((0, 0), (0, field_count - rows.shape[1])))


def _migrate_version_1_to_2(rows: np.ndarray) -> np.ndarray:
    """Append the monocular inverse standard deviations and zero embeddings. Version 1 frames all have both eyes."""
    features = FeatureBatch(_append_zero_columns(rows, FIELD_COUNTS[2]))
    for estimate_index in MONOCULAR_INDICES:
        features.get_inverse_std(estimate_index)[:] = _VERSION_1_INVERSE_STD
    return features.rows


def _migrate_version_2_to_3(rows: np.ndarray) -> np.ndarray:
    """Append the binocular estimate, as the mean of the monocular ones."""
    features = FeatureBatch(_append_zero_columns(rows, FIELD_COUNTS[3]))
    features.get_gaze(BINOCULAR_INDEX)[:] = np.mean([features.get_gaze(index) for index in MONOCULAR_INDICES], axis=0)
    inverse_std = np.hypot(*(features.get_inverse_std(index) for index in MONOCULAR_INDICES))
    has_both_eyes = features.eye_visibility.all(axis=0)
    features.get_inverse_std(BINOCULAR_INDEX)[:] = inverse_std * has_both_eyes[:, None]
    return features.rows


_MIGRATIONS = {1: _migrate_version_1_to_2, 2: _migrate_version_2_to_3}  # by source version


def migrate_rows(rows: np.ndarray, version: int) -> np.ndarray:
    """Return `rows` (n, FIELD_COUNTS[version]) with the columns of the current version. Stored values are unchanged."""
    for source_version in range(version, PROFILE_VERSION):
        rows = _MIGRATIONS[source_version](rows)
    return rows

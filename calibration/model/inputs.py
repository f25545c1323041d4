"""The inputs of the calibration network, computed from feature rows."""

from pathlib import Path

import msgspec
import numpy as np

from ...engines.common.json_files import convert_json, read_json
from ..features import EMBEDDING_SIZE, ESTIMATE_NAMES, EYE_NAMES, FIELD_NAMES, FeatureBatch, rotate_directions

# The network receives each input divided by its scale. The names are keys in prior.json and geometric_gaze.json.
_NAMED_INPUT_SCALES = {
    "gaze_x": 0.2,
    "gaze_y": 0.15,
    "facing_x": 0.1,
    "facing_y": 0.1,
    "pupil_x": 0.03,
    "pupil_y": 0.015,
    "upper_lid": 0.02,
    "lower_lid": 0.01,
    "roll": 0.1,
    "head_x": 0.1,
    "head_y": 0.1,
    "log_span": 0.1,
}
NAMED_INPUTS = tuple(_NAMED_INPUT_SCALES)
EMBEDDING_INPUT_COUNT = len(EYE_NAMES) * EMBEDDING_SIZE  # these follow the named inputs
INPUT_COUNT = len(NAMED_INPUTS) + EMBEDDING_INPUT_COUNT
INPUT_SCALES = np.array([*_NAMED_INPUT_SCALES.values(), *[1] * EMBEDDING_INPUT_COUNT])

_GAZE_INPUTS = slice(0, NAMED_INPUTS.index("facing_x"))
_DIRECTION_INPUTS = slice(0, NAMED_INPUTS.index("pupil_x"))
_LOG_INTEROCULAR_DISTANCE_INPUT = NAMED_INPUTS.index("log_span")


class GeometricGazeSchema(msgspec.Struct, frozen=True):
    """The content of geometric_gaze.json: a linear gaze estimate from the pupil, the eyelids and the head.

    `tools.training.gaze_prior` fits it. Each axis maps names in `NAMED_INPUTS` to weights.
    """

    x: dict[str, float]
    y: dict[str, float]


_GEOMETRIC_GAZE_PATH = Path(__file__).with_name("geometric_gaze.json")
GEOMETRIC_GAZE_DOCUMENT = read_json(_GEOMETRIC_GAZE_PATH)


def _list_source_fields(input_name: str, estimate_name: str, eye_names: tuple[str, ...]) -> list[str]:
    """Return the names of the fields whose mean is the input `input_name`."""
    if input_name.startswith("gaze"):
        return [f"{estimate_name}_{input_name}"]
    field_name = input_name.removeprefix("log_")
    if field_name in FIELD_NAMES:
        return [field_name]
    return [f"{eye_name}_{input_name}" for eye_name in eye_names]


def _build_selection_matrix(estimate_name: str) -> np.ndarray:
    """Return the matrix (fields, inputs) that selects an estimate's inputs. A monocular one ignores the other eye."""
    eye_names = EYE_NAMES if estimate_name == "both" else (estimate_name,)
    selection = np.zeros((len(FIELD_NAMES), INPUT_COUNT))
    for input_index, input_name in enumerate(NAMED_INPUTS):
        field_names = _list_source_fields(input_name, estimate_name, eye_names)
        field_indices = [FIELD_NAMES.index(field_name) for field_name in field_names]
        selection[field_indices, input_index] = 1 / len(field_names)
    for eye_index in map(EYE_NAMES.index, eye_names):
        first_input_index = len(NAMED_INPUTS) + eye_index * EMBEDDING_SIZE
        embedding_weights = selection.T[first_input_index : first_input_index + EMBEDDING_SIZE]
        np.fill_diagonal(FeatureBatch(embedding_weights).get_embedding(eye_index), 1)
    return selection


def _build_blend_matrix(geometric_gaze: GeometricGazeSchema) -> np.ndarray:
    """Return the weights (inputs, 2) of the mean of the eye network's gaze and the geometric one."""
    weights = np.zeros((INPUT_COUNT, 2))
    for axis, axis_weights in enumerate((geometric_gaze.x, geometric_gaze.y)):
        for input_name, weight in axis_weights.items():
            weights[NAMED_INPUTS.index(input_name), axis] = weight
    return (weights + np.eye(INPUT_COUNT, 2)) / 2


_SELECTION_MATRICES = tuple(map(_build_selection_matrix, ESTIMATE_NAMES))
_BLEND_MATRIX = _build_blend_matrix(convert_json(GEOMETRIC_GAZE_DOCUMENT, GeometricGazeSchema, _GEOMETRIC_GAZE_PATH))


def select_inputs(rows: np.ndarray, estimate_index: int) -> np.ndarray:
    """Return the measured inputs (..., inputs) for `rows` (..., fields). Directions are on the head's axes."""
    inputs = rows @ _SELECTION_MATRICES[estimate_index]
    inputs[..., _DIRECTION_INPUTS] = rotate_directions(inputs[..., _DIRECTION_INPUTS], -FeatureBatch(rows).roll_rad)
    inputs.T[_LOG_INTEROCULAR_DISTANCE_INPUT] = np.log(inputs.T[_LOG_INTEROCULAR_DISTANCE_INPUT])
    return inputs


def compute_inputs(rows: np.ndarray, estimate_index: int) -> np.ndarray:
    """Return the result of `select_inputs`, with the gaze averaged with the geometric estimate.

    The two make different errors on a new person, so their mean is more accurate than either.
    """
    inputs = select_inputs(rows, estimate_index)
    inputs[..., _GAZE_INPUTS] = inputs @ _BLEND_MATRIX
    return inputs
